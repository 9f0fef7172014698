"""The two charts. Each is empty if no run for it has counted."""

from dataclasses import replace
from statistics import median

from . import svg
from .figures import CPU, P99, Figure, measured, number
from .plan import LONG_S, SECTIONS, Trial
from .results import Contender, Outcome, Results

CONTENDER_COLOURS = {
    Contender.WORLDRING: svg.BLUE, Contender.FLOOR: svg.GREEN, Contender.COLYSEUS: svg.ORANGE,
}
LINE_COLOURS = {
    "towns": svg.BLUE, "field": svg.GREEN, "crowd": svg.PURPLE, "towns, --send-hz 10": svg.PINK,
}
TOP = 70
GRID_WIDTH = 0.3


def cpu(results: Results) -> str:
    left, bar_span, bar_pitch, group_gap = 190, 430, 20, 14
    drawing = svg.Drawing(
        "Server CPU per player",
        "Microseconds per player-second, median and range. Shorter is better. "
        "≥ marks a saturated server.")
    groups = _cpu_groups(results)
    if not groups:
        return ""
    longest = max(max(figure.samples) for bars in groups for _, figure in bars)
    y = TOP
    for bars in groups:
        first = bars[0][0]
        drawing.text(left - 10, y + bar_pitch * len(bars) / 2 + 3,
                     f"{first.workload} {first.players:,}, {first.steer}", "end")
        for trial, figure in bars:
            value, colour = figure.value or 0, CONTENDER_COLOURS[trial.contender]
            width = bar_span * value / longest
            drawing.bar(left, y, width, bar_pitch - 3, colour)
            low, high = (left + bar_span * end(figure.samples) / longest for end in (min, max))
            if len(figure.samples) > 1:
                drawing.whisker(low, high, y + (bar_pitch - 3) / 2)
            amount = replace(figure, samples=(value,)).text()
            drawing.text(high + 6, y + 13, f"{amount} {trial.contender}", colour=colour)
            y += bar_pitch
        y += group_gap
    return drawing.finish(y + 10)


def p99(results: Results) -> str:
    left, right, top, bottom = 60, svg.WIDTH - 30, TOP + 25, 340
    drawing = svg.Drawing(
        "Worldring's p99 latency against players",
        "From an input being due until another player has decoded it. One core, natural steering.")
    lines = _p99_lines(results)
    if not lines:
        return ""
    xs = svg.ticks(max(players for line in lines.values() for players, _, _ in line))
    ys = svg.ticks(max(100, *(ms for line in lines.values() for _, ms, _ in line)))

    def place(players: float, ms: float) -> tuple[float, float]:
        return left + (right - left) * players / xs[-1], bottom - (bottom - top) * ms / ys[-1]

    for ms in ys:
        drawing.line([place(0, ms), place(xs[-1], ms)], svg.INK, GRID_WIDTH)
        drawing.text(left - 8, place(0, ms)[1] + 4, f"{number(ms)} ms", "end")
    for players in xs:
        drawing.text(place(players, 0)[0], bottom + 20, number(players), "middle")
    drawing.text((left + right) / 2, bottom + 42, "Players", "middle")
    for index, (name, line) in enumerate(lines.items()):
        colour = LINE_COLOURS[name]
        drawing.line([place(players, ms) for players, ms, _ in line], colour)
        for players, ms, short in line:
            drawing.dot(*place(players, ms), colour, hollow=short)
        drawing.dot(left + 90 * index, TOP - 4, colour)
        drawing.text(left + 90 * index + 10, TOP, name, colour=colour)
    drawing.dot(right - 130, TOP - 4, svg.INK, hollow=True)
    drawing.text(right - 120, TOP, f"runs of under {LONG_S} s")
    return drawing.finish(bottom + 55)


def _cpu_groups(results: Results) -> list[list[tuple[Trial, Figure]]]:
    groups = [
        [(trial, measured(results.runs(section.name, trial.label), CPU)) for trial in series.trials]
        for section in SECTIONS if section.name == "floor" or section.needs_peer
        for series in section.series
    ]
    return [bars for bars in groups if all(figure.value for _, figure in bars)]


def _p99_lines(results: Results) -> dict[str, list[tuple[int, float, bool]]]:
    """Pools the plain runs of every section into players, p99, and whether any run was short."""
    samples: dict[str, dict[int, list[float]]] = {name: {} for name in LINE_COLOURS}
    short = set()
    for section in SECTIONS:
        for trial in dict.fromkeys(section.trials):
            name = ", ".join(filter(None, (trial.workload, " ".join(trial.options))))
            ours = trial.contender is Contender.WORLDRING
            if not ours or trial.steer != "natural" or name not in samples:
                continue
            for run in results.runs(section.name, trial.label):
                ms = run.number(P99)
                if run.outcome is Outcome.COUNTED and ms is not None:
                    samples[name].setdefault(trial.players, []).append(ms)
                    if (run.number("seconds") or 0) < LONG_S:
                        short.add((name, trial.players))
    return {name: [(n, median(line[n]), (name, n) in short) for n in sorted(line)]
            for name, line in samples.items() if line}
