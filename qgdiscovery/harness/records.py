"""What a run log holds: a header, then one record for each episode. No field is for a key."""

from typing import Any, Literal, get_args

from msgspec import Struct

FORMAT = 1

Api = Literal["responses", "chat"]
Ending = Literal["submitted", "no_call", "cut_off", "step_limit", "time_limit", "fault"]
ENDINGS: tuple[Ending, ...] = get_args(Ending)
#: The status of a call that the harness did not pass on to the environment.
NOT_RUN = "not_run"


class Settings(Struct, frozen=True, kw_only=True):
    """Everything but the tasks that can change a score. A run resumes only with the same ones."""

    model: str
    model_url: str
    api: Api
    reasoning_effort: str | None
    temperature: float | None
    max_steps: int
    max_output_tokens: int
    samples: int
    #: "hosted", "local", or a server's URL.
    environment: str
    workspace_mode: str
    #: The SHA-256 of each pack given to a local server.
    packs: tuple[str, ...] = ()


class TaskInfo(Struct, frozen=True):
    id: str
    family: str
    catalog: str
    workflow: str
    level: int
    split: str


class ToolInfo(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]


class Header(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    version: str
    started: str
    settings: Settings
    tasks: list[TaskInfo]
    tools: list[ToolInfo]


class Call(Struct, omit_defaults=True):
    id: str
    name: str
    #: JSON text, as the model wrote it.
    arguments: str
    status: str = NOT_RUN
    result: str = ""
    evidence: dict[str, Any] | None = None
    evidence_sha256: str = ""


class Turn(Struct, omit_defaults=True):
    """One reply of the model, and what came of it."""

    text: str = ""
    reasoning: str = ""
    calls: list[Call] = []
    #: What the harness said to a reply that had no call.
    reminder: str = ""


class Outcome(Struct):
    """An episode without its transcript: small enough to keep for a whole run."""

    task_id: str
    sample: int
    ending: Ending
    reward: float = 0.0
    complete: bool = False
    probes: int = 0
    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    #: The cause of a cut-off or a fault.
    detail: str = ""

    @property
    def key(self) -> tuple[str, int]:
        return self.task_id, self.sample

    @property
    def scored(self) -> bool:
        return self.ending != "fault"


class Transcript(Outcome):
    prompt: str = ""
    turns: list[Turn] = []
