import pytest

from qgdiscovery import computing
from qgdiscovery.episode import Episode
from qgdiscovery.tools import TOOLS
from qgdiscovery.workspace.disabled import MemoryWorkspace
from tests.core.examples import STAR


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
async def test_a_null_argument_is_an_omitted_one(tool):
    nulls = dict.fromkeys(tool.required + tool.optional)
    result = await Episode(STAR).apply(tool.name, nulls)
    assert result == await Episode(STAR).apply(tool.name, {})
    if tool.name not in ("inspect_problem", "submit_certificate"):
        assert result.status in ("invalid", "inapplicable")


async def test_a_name_that_is_not_a_string_is_no_tool():
    assert (await Episode(STAR).apply(["bash"])).status == "invalid"


async def test_read_marks_each_of_its_cuts():
    workspace = MemoryWorkspace({"a": b"1234567\n" * 200_000, "b": b"x" * 65_536})

    def read(path, **lines):
        return computing.read(workspace, {"path": path, **lines})

    assert await read("b") == "x" * 65_536
    assert (await read("a")).startswith("1234567\n" * 8192 + "\n[cut at 65,536 bytes")
    assert await read("a", offset=131_070, limit=2) == "1234567\n" * 2
    assert "first 1,048,576 bytes" in await read("a", offset=131_070, limit=3)
