"""What changed between two results files."""

import re
from dataclasses import dataclass, replace

from . import further, markdown, targets
from .figures import Figure
from .results import Record, Results
from .rows import Better, Row, Verdict

NOISE_PERCENT = 25
GONE = Figure(why_none="gone")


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
    """Of the measures that had a figure, in the sections that both files ran alike."""
    after = {(row.section, row.measure): row for row in _rows(new)}
    alike = new.sections.keys() - _unlike(old, new)
    pairs = [(row, after.get((row.section, row.measure), replace(row, figure=GONE)))
             for row in _rows(old) if row.figure.samples and row.section in alike]
    return [Change(row, later, _regressed(row, later, noise_percent / 100)) for row, later in pairs]


def caveats(old: Results, new: Results) -> list[str]:
    sections = {
        "not compared, because the new file lacks them":
            [name for name in old.sections if name not in new.sections],
        "not compared, because they ran with different arguments": _unlike(old, new),
        "--quick in only one file, so expect differences":
            [name for name, record in old.sections.items()
             if record.quick != new.sections.get(name, record).quick],
    }
    lines = [f"{why}: {', '.join(names)}" for why, names in sections.items() if names]
    if old.machine != new.machine:
        lines += ["these are from different machines, kernels or compilers: trust only the ratios"]
    return lines


def table(found: list[Change]) -> str:
    return markdown.table(("Section", "Measure", "Old", "New", "Change", ""), (
        (change.old.section, change.old.measure, change.old.figure.text(change.old.unit),
         change.new.figure.text(change.new.unit), change.amount,
         "REGRESSION" if change.regressed else "")
        for change in found))


def _unlike(old: Results, new: Results) -> list[str]:
    def differ(one: Record, other: Record) -> bool:
        # The floor's traffic is measured and not chosen, and --quick has a caveat of its own.
        ignored = r" --floor-frame-\S+ \S+"
        if one.quick != other.quick:
            ignored += r"| --seconds \d+| --quick"
        before, after = ({run.label: re.sub(ignored, "", " ".join(map(str, run.arguments)))
                          for run in record.runs} for record in (one, other))
        return any(before[label] != after[label] for label in before.keys() & after.keys())

    return [name for name, record in old.sections.items()
            if differ(record, new.sections.get(name, record))]


def _rows(results: Results) -> list[Row]:
    return targets.rows(results) + further.rows(results)


def _regressed(old: Row, new: Row, noise: float) -> bool:
    before, after = old.figure.value, new.figure.value
    if before is None or after is None:
        return new.figure.failed
    if old.verdict is Verdict.MET and new.verdict is Verdict.MISSED:
        return True
    if old.better is Better.NEITHER:
        return False
    worsening = after - before if old.better is Better.LOWER else before - after
    return worsening > max(noise * abs(before), old.slack)
