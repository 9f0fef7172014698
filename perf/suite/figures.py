"""From runs to figures: medians, ratios of pairs, and bounds."""

from dataclasses import dataclass
from enum import Flag, auto
from statistics import median

from .counting import CORRUPTION_FIELDS
from .results import Contender, Outcome, Run

CPU = "server_cpu_us_per_player_s"
BYTES = "bytes_per_player_s"
P99 = "latency_p99_ms"
RAMP = "ramp_players"
WALKING = "walking_share"


class Doubt(Flag):
    """Where the truth may lie, beyond noise. An upper bound MAY_BE_LOWER."""

    NONE = 0
    MAY_BE_LOWER = auto()
    MAY_BE_HIGHER = auto()


@dataclass(frozen=True)
class Figure:
    samples: tuple[float, ...] = ()
    doubt: Doubt = Doubt.NONE
    why_none: str = ""
    # Worldring itself failed, as opposed to the bots or a rival.
    failed: bool = False
    # Worldring's runs that did not hold, and so gave no sample.
    unheld: int = 0

    @property
    def value(self) -> float | None:
        return median(self.samples) if self.samples else None

    def text(self, unit: str = "") -> str:
        if self.value is None:
            return self.why_none
        sign = {Doubt.NONE: "", Doubt.MAY_BE_LOWER: "≤ ", Doubt.MAY_BE_HIGHER: "≥ "}
        text = f"{sign.get(self.doubt, '≈ ')}{number(self.value)}{unit}"
        if len(self.samples) == 1:
            return text
        low, high = number(min(self.samples)), number(max(self.samples))
        return f"{text} ({low} to {high}, n={len(self.samples)})"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def measured(runs: list[Run], name: str) -> Figure:
    good = _by_pair(runs, name)
    if not good or _wrong(runs):
        return _absent(runs)
    bounded = any(_lower_bound(run, name) for run, _ in good.values())
    return Figure(tuple(value for _, value in good.values()),
                  Doubt.MAY_BE_HIGHER if bounded else Doubt.NONE, unheld=_unheld(runs))


def ratio(above: list[Run], below: list[Run], name: str, below_name: str = "") -> Figure:
    """One sample for each pair in which both sides counted."""
    tops, bottoms = _by_pair(above, name), _by_pair(below, below_name or name)
    samples, doubt = [], Doubt.NONE
    for pair in sorted(tops.keys() & bottoms.keys()):
        (top_run, top), (bottom_run, bottom) = tops[pair], bottoms[pair]
        if bottom == 0:
            continue
        samples.append(top / bottom)
        if _lower_bound(top_run, name):
            doubt |= Doubt.MAY_BE_HIGHER
        if _lower_bound(bottom_run, name):
            doubt |= Doubt.MAY_BE_LOWER
    if _wrong(above + below):
        return _absent(above + below)
    if not samples:
        return _absent(below if tops else above or below)
    return Figure(tuple(samples), doubt, unheld=_unheld(above if above is below else above + below))


def _unheld(runs: list[Run]) -> int:
    return sum(run.contender is Contender.WORLDRING and run.outcome is Outcome.NOT_HELD
               for run in runs)


def _by_pair(runs: list[Run], name: str) -> dict[int, tuple[Run, float]]:
    found = {}
    for run in runs:
        saturated = name == CPU and run.outcome is Outcome.SATURATED
        value = run.number("saturated_cpu_us_per_player_s" if saturated else name)
        if run.outcome.usable and value is not None:
            found[run.pair] = (run, value)
    return found


def _lower_bound(run: Run, name: str) -> bool:
    if name == RAMP:
        return run.report.get("ramp_limit") != "server"
    return run.outcome is Outcome.SATURATED and name in (CPU, BYTES)


def _wrong(runs: list[Run]) -> bool:
    """Slowness may be the machine's fault, but no retry excuses a wrong view or a lost item."""
    return any(run.contender is Contender.WORLDRING and run.report.get(name)
               for run in runs for name in CORRUPTION_FIELDS)


def _absent(runs: list[Run]) -> Figure:
    if _wrong(runs):
        return Figure(why_none=f"{Contender.WORLDRING}: {Outcome.ERRORS}", failed=True)
    if not runs:
        return Figure(why_none="not run")
    last = runs[-1]
    if last.outcome.usable:
        return Figure(why_none="not reported")
    ours = last.contender is Contender.WORLDRING
    return Figure(why_none=f"{last.contender}: {last.outcome}",
                  failed=ours and last.outcome not in (Outcome.BOTS_LIMITED, Outcome.NO_REPORT))
