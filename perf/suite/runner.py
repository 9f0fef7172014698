"""Carries out a plan, and saves after every run."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import programs
from .counting import judge
from .plan import SWEEP, Section, Series, Trial
from .progress import Progress
from .results import Contender, Record, Run, SuiteError

EXIT_USAGE = 2
ATTEMPTS = 2
# Keeping a rival's better runs can only count against Worldring.
RIVAL_ATTEMPTS = 4
# A series ends once one of its trials has run this often and never counted.
HOPELESS_RUNS = 2 * ATTEMPTS


@dataclass
class Runner:
    progress: Progress
    save: Callable[[], None]
    execute: Callable[[list[str], float], programs.Exit] = programs.execute

    def run(self, section: Section, record: Record) -> None:
        self.save()
        for series in section.series:
            for pair, trial in series.steps():
                lacks_traffic = trial.contender is Contender.FLOOR and not _traffic(record)
                if not lacks_traffic and not _hopeless(series, record):
                    self._step(section, record, pair, trial)
                self.progress.advance(trial)
        record.finished = True
        self.save()

    def _step(self, section: Section, record: Record, pair: int, trial: Trial) -> None:
        rival = trial.contender in (Contender.FLOOR, Contender.COLYSEUS)
        for attempt in range(RIVAL_ATTEMPTS if rival else ATTEMPTS):
            self.progress.begin(section.name, trial)
            started = time.monotonic()
            with tempfile.TemporaryDirectory(prefix="worldring-suite-") as scratch:
                words = programs.command(trial, _traffic(record), Path(scratch))
                end = self.execute(words, trial.expected_s)
            if section.name == SWEEP and end.status == EXIT_USAGE:
                raise SuiteError(end.complaint.partition("\n")[0])
            run = Run(trial.label, trial.contender, pair, attempt, programs.publishable(words),
                      end.status, round(time.monotonic() - started, 1),
                      judge(trial.contender, end.status, end.report), end.report)
            if end.status and not run.outcome.usable:
                run.reason = programs.reason(words, end.complaint)
            record.runs.append(run)
            self.save()
            self.progress.end(trial, run, end.complaint)
            if run.outcome.usable:
                return


def _traffic(record: Record) -> Run | None:
    """Worldring's latest steady run."""
    return next((run for run in reversed(record.runs)
                 if run.contender is Contender.WORLDRING and run.outcome.usable
                 and "--ramp" not in run.arguments), None)


def _hopeless(series: Series, record: Record) -> bool:
    for trial in series.trials:
        runs = [run for run in record.runs if run.label == trial.label]
        if len(runs) >= HOPELESS_RUNS and not any(run.outcome.usable for run in runs):
            return True
    return False
