"""The results file: raw runs, and where they came from. Every figure is derived from it."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, get_origin

FORMAT = 1

Report = dict[str, Any]


class SuiteError(Exception):
    """Wrong usage, with a message that is enough for the user."""


class Contender(StrEnum):
    WORLDRING = "Worldring"
    FLOOR = "I/O floor"
    COLYSEUS = "Colyseus"
    MICRO = "micro"


class Outcome(StrEnum):
    COUNTED = "counted"
    SATURATED = "the peer saturated"
    NOT_HELD = "did not hold"
    BOUND_UNMET = "no step of the ramp met the p99 bound"
    ERRORS = "found errors"
    BOTS_LIMITED = "the bots were the limit"
    NO_REPORT = "gave no report"

    @property
    def usable(self) -> bool:
        """A saturated peer still bounds its cost from below."""
        return self in (Outcome.COUNTED, Outcome.SATURATED)


@dataclass
class Run:
    label: str
    contender: Contender
    pair: int
    attempt: int
    arguments: list[str]
    exit_status: int
    elapsed_s: float
    outcome: Outcome
    report: Report
    # Why it did not count, in the program's own words.
    reason: str = ""

    def number(self, name: str) -> float | None:
        value = self.report.get(name)
        return float(value) if isinstance(value, (int, float)) else None


@dataclass
class Record:
    """One section's runs. A file may join sections that were run at different commits."""

    commit: str
    dirty: bool
    date: str
    quick: bool = False
    finished: bool = False
    note: str = ""
    runs: list[Run] = field(default_factory=list)

    @property
    def counted(self) -> bool:
        return any(run.outcome.usable for run in self.runs)


@dataclass
class Results:
    machine: dict[str, str]
    sections: dict[str, Record] = field(default_factory=dict)

    def runs(self, section: str, label: str) -> list[Run]:
        record = self.sections.get(section)
        return [run for run in record.runs if run.label == label] if record else []

    def save(self, path: Path) -> None:
        """Replaces the file in one step, so that an interruption leaves a valid one."""
        draft = path.with_name(path.name + ".new")
        draft.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n")
        draft.replace(path)


def load(path: Path) -> Results:
    try:
        data = json.loads(path.read_text())
        if data["format"] != FORMAT:
            raise SuiteError(f"{path} has format {data['format']}, and this suite reads {FORMAT}")
        sections = {name: _record(fields) for name, fields in data["sections"].items()}
        results = Results(data["machine"], sections)
        _check_types(results)
        return results
    except OSError as error:
        raise SuiteError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise SuiteError(f"{path} is not a results file: it lacks {error}") from error
    except (AttributeError, RecursionError, TypeError, ValueError) as error:
        raise SuiteError(f"{path} is not a results file: {error}") from error


def _record(fields: dict[str, Any]) -> Record:
    record = Record(**fields)
    record.runs = [Run(**run) for run in fields["runs"]]
    for run in record.runs:
        run.contender, run.outcome = Contender(run.contender), Outcome(run.outcome)
        _check_types(run)
        for case in run.report.get("micro", []):
            case.update(name=str(case["name"]), entities=int(case["entities"] or 0),
                        ns_per_op=float(case["ns_per_op"]))
    _check_types(record)
    return record


def _check_types(value: Run | Record | Results) -> None:
    for name, kind in type(value).__annotations__.items():
        wanted = (int, float) if kind is float else get_origin(kind) or kind
        if not isinstance(getattr(value, name), wanted):
            raise TypeError(f"'{name}' has the wrong type")
