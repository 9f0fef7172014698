"""What changed between two results files."""

from dataclasses import dataclass

from . import further, markdown, targets
from .results import Results
from .rows import Better, Row

NOISE_PERCENT = 25


@dataclass(frozen=True)
class Change:
    old: Row
    new: Row
    regressed: bool

    @property
    def amount(self) -> str:
        before, after = self.old.figure.value, self.new.figure.value
        return f"{after / before - 1:+.0%}" if before and after is not None else ""


def changes(old: Results, new: Results, noise_percent: float) -> list[Change]:
    """Of the measures that had a figure, in the sections that both files have."""
    after = {(row.section, row.measure): row for row in _rows(new)}
    return [
        Change(row, later, _regressed(row, later, noise_percent / 100))
        for row in _rows(old)
        if row.figure.samples and row.section in new.sections
        and (later := after.get((row.section, row.measure)))
    ]


def table(found: list[Change]) -> str:
    return markdown.table(("Section", "Measure", "Old", "New", "Change", ""), (
        (change.old.section, change.old.measure, change.old.figure.text(change.old.unit),
         change.new.figure.text(change.new.unit), change.amount,
         "REGRESSION" if change.regressed else "")
        for change in found))


def _rows(results: Results) -> list[Row]:
    return targets.rows(results) + further.rows(results)


def _regressed(old: Row, new: Row, noise: float) -> bool:
    before, after = old.figure.value, new.figure.value
    if before is None or after is None:
        return new.figure.failed
    if old.better is Better.NEITHER:
        return False
    worsening = after - before if old.better is Better.LOWER else before - after
    return worsening > max(noise * abs(before), old.slack)
