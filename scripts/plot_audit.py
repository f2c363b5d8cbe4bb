"""Plot an audit: `qgdiscovery audit --json | python scripts/plot_audit.py audit.png`."""

import json
import sys
from itertools import groupby

import matplotlib.pyplot as plt

from qgdiscovery.authoring.audit.report import MAX_ZERO_EFFORT

if __name__ == "__main__":
    groups = json.load(sys.stdin)["groups"]
    generated = [group for group in groups if group["catalog"] in ("generated", "search")]
    figure, (solver, cheap, size) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
    for number, (family, same) in enumerate(groupby(generated, lambda group: group["family"])):
        rows = list(same)
        levels, style = [row["level"] for row in rows], {"color": f"C{number}", "marker": "o"}
        best = [max(row["zero_effort"].values()) for row in rows]
        cheap.plot(levels, best, label=family, **style)
        if rows[0]["catalog"] == "search":
            solver.plot(levels, [row["solver"] for row in rows], **style)
        else:
            size.plot(levels, [row["mean_reference_bytes"] for row in rows], **style)
    solver.set(title="Search: the public solver", ylabel="mean reward", ylim=(0, 1.05))
    cheap.set(title="All: the best zero-effort policy", ylabel="mean reward")
    cheap.axhline(MAX_ZERO_EFFORT, color="grey", linestyle="--", label="threshold")
    size.set(title="Staged: size of the reference", ylabel="bytes", yscale="log")
    for axes in solver, cheap, size:
        axes.set(xlabel="level", xticks=[1, 2, 3, 4])
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(sys.argv[1], dpi=100)
