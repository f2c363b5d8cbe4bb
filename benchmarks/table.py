"""One row of the benchmark's table, and the table."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    """Our cost and the baseline's, in milliseconds, from the same run."""

    path: str
    against: str
    ours_ms: float
    baseline_ms: float
    #: The least acceptable baseline / ours. A goal of "at most 3 times the cost" is 1 / 3.
    goal: float

    @property
    def speedup(self) -> float:
        return self.baseline_ms / self.ours_ms


def print_table(ratios: Iterable[Ratio]) -> None:
    """Print Markdown, a row as each is measured."""
    print("| path | against | ours (ms) | baseline (ms) | baseline / ours | goal | met |")
    print("|---|---|---|---|---|---|---|")
    for ratio in ratios:
        print(
            f"| {ratio.path} | {ratio.against} | {ratio.ours_ms:.4g} | {ratio.baseline_ms:.4g} "
            f"| {ratio.speedup:.2f} | {ratio.goal:.2g} "
            f"| {'yes' if ratio.speedup >= ratio.goal else 'NO'} |",
            flush=True,
        )
