"""`serve`."""

import os
from typing import Annotated

import typer
from typer import Option

from qgdiscovery.commands.options import Packs, load_registry
from qgdiscovery.defaults import RewardMode
from qgdiscovery.server.settings import Settings
from qgdiscovery.workspace import BackendName, SandboxOptions

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8080,
    workspace: Annotated[
        BackendName,
        Option(envvar="QGDISCOVERY_WORKSPACE", help="Where the agent's commands run."),
    ] = "auto",
    reward_mode: Annotated[
        RewardMode,
        Option(
            envvar="QGDISCOVERY_REWARD_MODE",
            help="Use cumulative for a trainer that reads only the last reward.",
        ),
    ] = Settings.reward_mode,
    pack: Packs = None,
    sandbox_image: Annotated[
        str | None,
        Option(envvar="QGDISCOVERY_SANDBOX_IMAGE", help="The image for docker or openreward."),
    ] = None,
    max_sandboxes: Annotated[
        int | None, Option(min=1, help="The most sandboxes at once; past it, calls wait.")
    ] = None,
    time_limit: Annotated[
        float, Option(min=0.1, help="Seconds that an episode may last.")
    ] = Settings.time_limit,
    idle_timeout: Annotated[
        float, Option(min=0.1, help="Seconds without a request before a session is dropped.")
    ] = Settings.idle_timeout,
    max_episodes: Annotated[
        int, Option(min=1, help="The most open episodes.")
    ] = Settings.max_episodes,
    until_eof: Annotated[bool, Option("--until-eof", hidden=True)] = False,
) -> None:
    """Run the server.

    If QGDISCOVERY_API_KEY is set, clients must send it as their OpenReward API key.
    """
    from qgdiscovery.server import run

    api_key = os.environ.get("QGDISCOVERY_API_KEY", "").strip()
    run.serve(
        load_registry(pack),
        (host, port),
        workspace,
        SandboxOptions(image=sandbox_image, max_sandboxes=max_sandboxes),
        Settings(reward_mode, time_limit, idle_timeout, max_episodes, api_key, until_eof),
    )
