"""Check a deployment with no model. Takes the options of `qgdiscovery smoke`."""

from qgdiscovery.cli import main

if __name__ == "__main__":
    main("smoke")
