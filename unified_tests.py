"""The whole suite in tests/, as one target: `python -m pytest unified_tests.py`."""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main([__file__, *sys.argv[1:]]))
