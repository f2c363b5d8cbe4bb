"""Evaluate a model on the environment. Takes the options of `qgdiscovery eval`."""

from qgdiscovery.cli import main

__test__ = False  # Despite its name, this is a script, with nothing for pytest.

if __name__ == "__main__":
    main("eval")
