"""Whether a run counts."""

from .results import Contender, Outcome, Report

CORRUPTION_FIELDS = ("view_errors", "lost", "duplicated")


def judge(contender: Contender, exit_status: int, report: Report) -> Outcome:
    if not report:
        return Outcome.NO_REPORT
    if any(report.get(name) for name in CORRUPTION_FIELDS):
        return Outcome.ERRORS
    # A ramp is meant to end at a limit, and says which.
    if report.get("ramp_players"):
        return Outcome.COUNTED
    if report.get("bots_limited"):
        return Outcome.BOTS_LIMITED
    # It is null for a server that the benchmark did not start.
    if report.get("held") is False:
        bounded = contender is Contender.COLYSEUS and report.get("saturated_cpu_us_per_player_s")
        return Outcome.SATURATED if bounded else Outcome.NOT_HELD
    return Outcome.COUNTED if exit_status == 0 else Outcome.ERRORS
