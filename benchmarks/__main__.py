"""Run the benchmarks named on the command line, or all of them."""

import argparse
import importlib
import os

from benchmarks import fresh
from benchmarks.table import print_table

NAMES = ("server", "verifiers", "commands", "sandbox", "interference", "memory")

if __name__ == "__main__":
    os.environ["OPENREWARD_API_URL"] = os.environ["OPENREWARD_SESSION_URL"] = "http://127.0.0.1:9"
    os.environ["OPENREWARD_DISABLE_UPDATE_CHECK"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no benchmark is named {min(unknown)}")
    print(f"QGDISCOVERY_BENCH_SEED={fresh.SEED}\n")
    modules = [importlib.import_module(f"benchmarks.{name}") for name in names]
    print_table(ratio for module in modules for ratio in module.measure())
