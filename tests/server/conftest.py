import pytest

from qgdiscovery.harness.client import connect
from qgdiscovery.harness.local import local_server
from tests.server.example_server import COMMAND


@pytest.fixture(scope="session")
def server():
    with local_server(command=COMMAND) as running:
        yield running


@pytest.fixture
async def environment(server):
    async with connect(server.url) as found:
        yield found
