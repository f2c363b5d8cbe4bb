"""Start the server on 127.0.0.1:8080. Takes the options of `qgdiscovery serve`."""

from qgdiscovery.cli import main

if __name__ == "__main__":
    main("serve")
