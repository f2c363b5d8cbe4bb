"""The sandbox's Docker image. `python -m qgdiscovery.workspace.image` builds it and names it."""

import hashlib
import io
import logging
from importlib import resources

import docker
from docker.errors import ImageNotFound

#: Made by scripts/local_base.sh where there is no registry.
LOCAL_BASE = "qgdiscovery-base:local"

log = logging.getLogger(__name__)


def ensure_image(client: docker.DockerClient, name: str | None = None) -> str:
    """The name of an image that the engine has: `name`, pulled if need be, or else our own."""
    if name is not None:
        if not _exists(client, name):
            log.warning("Pulling the sandbox image %s.", name)
            client.images.pull(name)
        return name
    recipe = resources.files("qgdiscovery.workspace").joinpath("sandbox.Dockerfile").read_bytes()
    name = f"qgdiscovery-sandbox:{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not _exists(client, name):
        log.warning("Building the sandbox image %s. This happens once, and takes minutes.", name)
        base = {"BASE_IMAGE": LOCAL_BASE} if _exists(client, LOCAL_BASE) else {}
        client.images.build(
            fileobj=io.BytesIO(recipe), tag=name, buildargs=base, rm=True, forcerm=True
        )
    return name


def _exists(client: docker.DockerClient, name: str) -> bool:
    try:
        client.images.get(name)
    except ImageNotFound:
        return False
    return True


if __name__ == "__main__":
    print(ensure_image(docker.from_env()))
