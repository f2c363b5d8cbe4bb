"""QGDiscovery: exactly verified tasks motivated by quantum gravity."""

__version__ = "1.0.0"
