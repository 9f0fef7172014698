"""results.md."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from . import charts, further, targets
from .figures import WALKING, number
from .plan import SWEEP
from .results import Outcome, Results
from .rows import Better, Row, Verdict

LEGEND = """\
Brackets give the range and the number of runs or pairs behind a median. `≤` and `≥` mark a bound:
a peer that saturated would have cost more had it kept up, and a ramp that the bots ended could have
gone on. `≈` marks a ratio of two bounds. A verdict is provisional after `--quick`, or for a ratio
of fewer than 7 pairs."""
CONNECTED = """\
With `--connect`, the machine and the commit are the bots', not the server's. Whether the server's
steps were on time went unchecked."""
WALLS = """\
Walls stopped the bots for some of the time. One that stands gives the others nothing to be sent, so
players who keep moving would cost more. `--steer always` walks more."""
WALKING_MIN = 0.95


def table(heads: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, ["---"] * len(heads), *lines))


def targets_table(results: Results, rows: list[Row]) -> str:
    return table(("Measure", "Target", "Figure", "Verdict"), (
        (row.measure, _target(row), row.figure.text(row.unit), _verdict(results, row))
        for row in rows))


def further_table(rows: list[Row]) -> str:
    return table(("Section", "Measure", "Figure"), (
        (row.section, row.measure, row.figure.text(row.unit) + row.remark) for row in rows))


def summary(results: Results) -> str:
    if rows := _targets_run(results):
        return targets_table(results, rows)
    return "\n\n".join([*_sweep_notes(results), further_table(further.rows(results))])


def document(results: Results) -> str:
    parts = [
        "# Benchmark results",
        "\n".join(f"- {name}: {value}" for name, value in results.machine.items()),
        "\n".join(_origins(results)), *_sweep_notes(results),
    ]
    if rows := _targets_run(results):
        parts += ["## Targets", targets_table(results, rows), LEGEND]
    if charts.cpu(results):
        parts += ["![CPU per player](cpu.svg)"]
    if charts.p99(results):
        parts += ["![p99 against players](p99.svg)"]
    if others := further.rows(results):
        parts += ["## Further figures" if rows else "## Figures", further_table(others)]
    parts += ["## Runs that did not count in full", "\n".join(_losses(results)) or "None."]
    return "\n\n".join(parts) + "\n"


def _targets_run(results: Results) -> list[Row]:
    return [row for row in targets.rows(results) if row.section in results.sections]


def _sweep_notes(results: Results) -> list[str]:
    runs = results.sections[SWEEP].runs if SWEEP in results.sections else []
    if not runs:
        return []
    words = re.sub(r" --cores \d+| --json", "", " ".join(map(str, runs[0].arguments)))
    notes = [f"The sweep ran `{words}`. Brackets give the range and the number of runs."]
    if "--connect" in runs[0].arguments:
        notes.append(CONNECTED)
    if any(share < WALKING_MIN for run in runs if (share := run.number(WALKING)) is not None):
        notes.append(WALLS)
    return notes


def _target(row: Row) -> str:
    if not row.target:
        return "0"
    bound = "at most" if row.better is Better.LOWER else "at least"
    return f"{bound} {number(row.target)}{row.unit}"


def _verdict(results: Results, row: Row) -> str:
    if row.verdict is Verdict.NOT_MEASURED:
        return row.verdict
    record = results.sections.get(row.section)
    provisional = (record and record.quick) or 0 < len(row.figure.samples) < row.samples_wanted
    word = f"**{row.verdict}**" if row.verdict is Verdict.MISSED else str(row.verdict)
    if row.figure.unheld:
        word += f", but {row.figure.unheld} more did not hold"
    return f"{word} (provisional)" if provisional else word


def _origins(results: Results) -> list[str]:
    origins: dict[str, list[str]] = {}
    for name, record in results.sections.items():
        changes = " with uncommitted changes" if record.dirty else ""
        quick = ", `--quick`" if record.quick else ""
        origins.setdefault(f"`{record.commit}`{changes}, {record.date}{quick}", []).append(name)
    return [f"Commit {origin}: {', '.join(names)}." for origin, names in origins.items()]


def _losses(results: Results) -> list[str]:
    lines = []
    for name, record in results.sections.items():
        if not record.finished:
            lines.append(f"- {name}: {record.note or 'interrupted'}")
        lost = Counter((run.label, run.outcome, run.reason and f": {run.reason}")
                       for run in record.runs if run.outcome is not Outcome.COUNTED)
        lines += [f"- {name}, {label}: {outcome} ({count} of {len(results.runs(name, label))}){why}"
                  for (label, outcome, why), count in lost.items()]
    return lines
