"""The manual's examples run, and its links and tables match the product."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from qgdiscovery import families
from qgdiscovery.harness.local import local_server
from qgdiscovery.packs import parse_pack
from qgdiscovery.tools import TOOLS
from tests.support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def python(*arguments, **options):
    return subprocess.check_output([sys.executable, *arguments], text=True, **options)


def test_the_readme_example_prints_what_the_readme_shows():
    with local_server("--workspace", "disabled") as server:
        addresses = {"OPENREWARD_API_URL": server.url, "OPENREWARD_SESSION_URL": server.url}
        printed = python("-c", blocks("README.md", "python")[0], env=os.environ | addresses)
    shown = [part.strip() for part in blocks("README.md", "text")[0].split("...")]
    assert re.search(".*".join(map(re.escape, shown)), printed, re.DOTALL)


def test_the_in_process_example_runs():
    printed = python("-c", blocks("docs/episodes.md", "python")[0])
    assert re.search(r"^(ok|refused) \[", printed, re.MULTILINE)


def test_the_example_pack_loads():
    assert parse_pack(blocks("docs/formats.md", "json")[1].encode(), "mine")[0].id == "mine_1"


def test_a_family_is_added_with_the_two_files_shown(tmp_path):
    package = shutil.copytree(ROOT / "qgdiscovery", tmp_path / "qgdiscovery")
    verifier, author = blocks("docs/adding-a-family.md", "python")
    (package / "families/factoring.py").write_text(verifier)
    (package / "authoring/families/factoring.py").write_text(author)
    python("-m", "qgdiscovery", "build-data", "factoring", "--output", "data", cwd=package.parent)
    shutil.copy(tmp_path / "data/factoring.json", package / "data")
    report = python("-m", "qgdiscovery", "audit", "--family", "factoring", cwd=package.parent)
    assert report.count("| factoring | generated |") == 4


def test_every_family_and_tool_is_listed():
    assert all(f"[`{name}`]" in (ROOT / "README.md").read_text() for name in families.names())
    assert all(f"| `{name}` |" in (ROOT / "docs/episodes.md").read_text() for name in TOOLS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
