"""A row of the results table, and its verdict."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from .figures import Doubt, Figure


class Better(Enum):
    LOWER = auto()
    NEITHER = auto()
    HIGHER = auto()


class Verdict(StrEnum):
    MET = "met"
    MISSED = "missed"
    NOT_MEASURED = "not measured"


@dataclass(frozen=True)
class Row:
    section: str
    measure: str
    figure: Figure
    unit: str = ""
    target: float | None = None
    better: Better = Better.LOWER
    samples_wanted: int = 1
    # A change this small is never a regression, however near zero the figure is.
    slack: float = 0
    remark: str = ""

    @property
    def verdict(self) -> Verdict:
        value = self.figure.value
        if value is None or self.target is None:
            return Verdict.MISSED if self.figure.failed else Verdict.NOT_MEASURED
        met = value <= self.target if self.better is Better.LOWER else value >= self.target
        target_is_above = met == (self.better is Better.LOWER)
        if (Doubt.MAY_BE_HIGHER if target_is_above else Doubt.MAY_BE_LOWER) in self.figure.doubt:
            return Verdict.NOT_MEASURED
        return Verdict.MET if met else Verdict.MISSED
