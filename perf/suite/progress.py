"""The progress display: a line for each step, on standard error."""

import sys

from .plan import Trial
from .results import Run

COMPLAINT_LINES = 5
# As if this much had already run exactly as expected, so that one slow step moves the guess little.
PRIOR_S = 60.0


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(max(round(seconds), 0), 60))


class Progress:
    def __init__(self, trials: list[Trial]) -> None:
        self._steps = len(trials)
        self._step = 0
        self._left_s = sum(trial.expected_s for trial in trials)
        self._expected_s = self._spent_s = PRIOR_S

    def begin(self, section: str, trial: Trial) -> None:
        left = clock(self._left_s * self._spent_s / self._expected_s)
        name = section if section == trial.label else f"{section}: {trial.label}"
        print(f"[{self._step + 1:3}/{self._steps}, {left:>5} left] {name:<34}",
              end="", file=sys.stderr, flush=True)

    def end(self, trial: Trial, run: Run, complaint: str) -> None:
        self._expected_s += trial.expected_s
        self._spent_s += run.elapsed_s
        shown = (("server_cpu_us_per_player_s", "CPU {:.0f} us"),
                 ("latency_p99_ms", "p99 {:.0f} ms"), ("ramp_players", "{:.0f} players"))
        figures = [form.format(run.report[name]) for name, form in shown if run.number(name)]
        print("", ", ".join([run.outcome, *figures]), file=sys.stderr)
        if not run.outcome.usable:
            for line in complaint.splitlines()[-COMPLAINT_LINES:]:
                print(f"    {line}", file=sys.stderr)

    def advance(self, trial: Trial) -> None:
        self._step += 1
        self._left_s -= trial.expected_s
