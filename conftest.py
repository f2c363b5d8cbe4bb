"""Let `pytest unified_tests.py` stand for the folder tests/, with its fixtures and reports."""

from pathlib import Path


def pytest_configure(config):
    suite = str(config.rootpath / "tests")
    config.args = [suite if Path(arg).name == "unified_tests.py" else arg for arg in config.args]
