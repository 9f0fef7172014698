"""Whether a run counts."""

from .results import Contender, Outcome, Report

CORRUPTION_FIELDS = ("view_errors", "lost", "duplicated", "arrivals_failed", "transition_errors")
# A peer that missed its schedule with less of a CPU than this was disturbed, and is run again.
SATURATED_CPU_SHARE = 0.9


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
    if report.get("ramp_players") == 0:
        return Outcome.BOUND_UNMET
    # It is null for a server that the benchmark did not start.
    if report.get("held") is False:
        bounded = (contender is Contender.COLYSEUS and not report.get("disconnects")
                   and report.get("server_cpu_share", 0) >= SATURATED_CPU_SHARE)
        return Outcome.SATURATED if bounded else Outcome.NOT_HELD
    return Outcome.COUNTED if exit_status == 0 else Outcome.ERRORS
