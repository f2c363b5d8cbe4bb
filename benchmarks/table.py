"""One row of the benchmark's table, and the table."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    """Our cost and the baseline's, from the same run."""

    path: str
    against: str
    ours: float
    baseline: float
    #: The least acceptable baseline / ours. A goal of "at most 3 times the cost" is 1 / 3.
    goal: float
    unit: str = "ms"

    @property
    def speedup(self) -> float:
        return self.baseline / self.ours


def print_table(ratios: Iterable[Ratio]) -> None:
    """Print Markdown, a row as each is measured."""
    print("| path | against | ours | baseline | baseline / ours | goal | met |")
    print("|---|---|---|---|---|---|---|")
    for ratio in ratios:
        print(
            f"| {ratio.path} | {ratio.against} "
            f"| {_figure(ratio.ours)} {ratio.unit} | {_figure(ratio.baseline)} {ratio.unit} "
            f"| {ratio.speedup:.2f} | {ratio.goal:.2g} "
            f"| {'yes' if ratio.speedup >= ratio.goal else 'NO'} |",
            flush=True,
        )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
