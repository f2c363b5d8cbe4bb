import pytest

from qgdiscovery.workspace.image import LOCAL_BASE
from tests.deploy.engine import docker, succeeds, unique_name
from tests.support import ROOT


@pytest.fixture(scope="session")
def build():
    """Builds a folder's Dockerfile, on the local base if there is one."""
    if not succeeds("docker", "version"):
        pytest.skip("no Docker engine answers")
    has_base = succeeds("docker", "image", "inspect", LOCAL_BASE)
    options = ["--build-arg", f"BASE_IMAGE={LOCAL_BASE}"] if has_base else []
    images = []

    def build(folder):
        name = unique_name()
        docker("build", "--force-rm", "--tag", name, *options, folder)
        images.append(name)
        return name

    yield build
    for name in reversed(images):
        docker("rmi", name)


@pytest.fixture(scope="session")
def server_image(build):
    return build(ROOT)


@pytest.fixture(scope="session")
def router_image(build):
    return build(ROOT / "deploy" / "router")


@pytest.fixture(autouse=True)
def no_real_key(monkeypatch):
    monkeypatch.delenv("OPENREWARD_API_KEY", raising=False)
