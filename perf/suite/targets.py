"""The measures that have a target."""

from dataclasses import replace

from .figures import BYTES, CPU, P99, RAMP, Figure, measured, ratio
from .plan import (BUDGET_BYTES, CROWD_PLAYERS, PAIRS, PEER_PLAYERS, TRANSPORT_PLAYERS, TRANSPORTS,
                   USUAL_PORTAL_S, ZONED_PLAYERS, portals_label, rival_label, single_label)
from .results import Contender, Results
from .rows import Better, Row

MEMORY_FILESYSTEMS = ("tmpfs", "ramfs")
LEVEL_HEAP = 1.1


def rows(results: Results) -> list[Row]:
    def alone(section: str, measure: str, name: str, unit: str, target: float,
              better: Better = Better.LOWER) -> Row:
        figure = measured(results.runs(section, section), name)
        if section == "loot" and results.machine.get("filesystem") in MEMORY_FILESYSTEMS:
            figure = Figure(why_none="TMPDIR is not on a disk")
        return Row(section, measure, figure, unit, target, better)

    def peer(workload: str, what: str, name: str, target: float) -> Row:
        section = f"peer-{workload}"
        measure = f"`{workload}` {PEER_PLAYERS[workload]:,}, `always`: {what} against Colyseus"
        figure = versus(results, section, workload, Contender.COLYSEUS, name)
        return Row(section, measure, figure, "x", target, samples_wanted=PAIRS)

    def growth(workload: str) -> Row:
        small, large = (results.runs("growth", f"{workload} {n}") for n in (500, 5000))
        return Row("growth", f"`{workload}`, `natural`: CPU per player at 5,000 against 500",
                   ratio(large, small, CPU), "x", 1.1, samples_wanted=PAIRS)

    churn = results.runs("churn", "churn")
    return [
        Row("floor", "`towns` 3,000, `always`: CPU against the floor",
            versus(results, "floor", "towns", Contender.FLOOR, CPU), "x", 1.2,
            samples_wanted=PAIRS),
        peer("towns", "CPU", CPU, 0.5),
        peer("field", "CPU", CPU, 0.4),
        peer("crowd", "CPU", CPU, 0.6),
        peer("crowd", "bytes", BYTES, 0.5),
        alone("towns-6000", "`towns` 6,000, `natural`: p99", P99, " ms", 100),
        Row("ramp", "`towns`, `natural`: most players at a p99 of 100 ms, against the floor",
            versus(results, "ramp", "ramp", Contender.FLOOR, RAMP), "x", 0.8, Better.HIGHER,
            samples_wanted=PAIRS),
        alone("towns-10000", "`towns` 10,000, `natural`, `--send-hz 10`: p99", P99, " ms", 200),
        alone("crowd-3000", "`crowd` 3,000, `natural`: p99", P99, " ms", 100),
        alone("towns-6000", "RSS at 6,000 players", "rss_mib", " MiB", 256),
        Row("memory", "RSS per player added from 1,000 to 6,000", _rss_slope(results), " KiB", 12),
        Row("churn", "Live heap apart from RocksDB's, after churn against before",
            ratio(churn, churn, "heap_mib_end", "heap_mib_start"), "x", LEVEL_HEAP),
        growth("towns"),
        growth("field"),
        alone("loot", "`loot` 1,000: confirmed moves", "moves_per_s", "/s", 10000, Better.HIGHER),
        alone("loot", "`loot`: confirmation p99", "confirm_p99_ms", " ms", 150),
        alone("loot", "`loot`: items lost, after a restart", "lost", "", 0),
        alone("loot", "`loot`: items duplicated, after a restart", "duplicated", "", 0),
        alone("hunt", "`hunt` 2,000: creatures awake, in a run that held", "creatures_awake", "",
              10000, Better.HIGHER),
        alone("hunt", "`hunt`: script calls", "script_calls_per_s", "/s", 20000, Better.HIGHER),
        alone("login-storm", "`login-storm`: time for 5,000 logins", "arrival_seconds", " s", 5),
        alone("login-storm", "`login-storm`: logins failed", "arrivals_failed", "", 0),
        alone("login-storm", "`login-storm`: p99 of the 1,000 inside", "storm_p99_ms", " ms", 100),
        alone("stampede", "`stampede`: p99 of a town on the same core", P99, " ms", 100),
        alone("stampede", "`stampede`: the same, while they arrive", "storm_p99_ms", " ms", 100),
        Row("cluster", "`cluster` 2,000: handoff p99",
            measured(results.runs("cluster", portals_label(USUAL_PORTAL_S)), "handoff_p99_ms"),
            " ms", 150),
        Row("cluster", "`cluster` 2,000: CPU of the pool's servers against one process",
            versus_single(results, USUAL_PORTAL_S), "x", 1.25, samples_wanted=PAIRS),
        *_zones(results),
        alone("budget", f"`crowd` {CROWD_PLAYERS:,}, `always`, with a budget: most bytes to one "
              "client", "client_bytes_per_s_max", "/s", BUDGET_BYTES),
        alone("budget", "`crowd` with a budget: view errors", "view_errors", "", 0),
        alone("budget", "`crowd` with a budget: p99 of a town on the same core", "town_p99_ms",
              " ms", 100),
        replace(transport(results, "ws"), target=1.25, samples_wanted=PAIRS),
    ]


def transport(results: Results, label: str) -> Row:
    figure = ratio(results.runs("transports", label), results.runs("transports", "tcp"), CPU)
    return Row("transports", f"`towns` {TRANSPORT_PLAYERS:,}, `natural`: CPU with "
               f"{TRANSPORTS[label]} against raw TCP on io_uring", figure, "x")


def _zones(results: Results) -> list[Row]:
    cut, whole = results.runs("zones", "cut"), results.runs("zones", "whole")
    return [
        Row("zones", f"`field` {ZONED_PLAYERS:,} on two cores: CPU in two zones against uncut",
            ratio(cut, whole, CPU), "x", 1.25, samples_wanted=PAIRS),
        Row("zones", "`field` in two zones: the busier core's share of the work",
            measured(cut, "busiest_core_share"), "", 0.6),
        Row("zones", "`field` in two zones: crossings", measured(cut, "crossings"), "", 1,
            Better.HIGHER),
        Row("zones", "`field` in two zones: view errors", measured(cut, "view_errors"), "", 0),
    ]


def versus_single(results: Results, portal_s: int, name: str = CPU) -> Figure:
    label = portals_label(portal_s)
    return ratio(results.runs("cluster", label), results.runs("cluster", single_label(label)),
                 name, CPU)


def versus(results: Results, section: str, label: str, rival: Contender, name: str) -> Figure:
    theirs = results.runs(section, rival_label(label, rival))
    return ratio(results.runs(section, label), theirs, name)


def _rss_slope(results: Results) -> Figure:
    small = measured(results.runs("memory", "memory"), "rss_mib")
    large = measured(results.runs("towns-6000", "towns-6000"), "rss_mib")
    if small.value is None:
        return small
    if large.value is None:
        return large
    return replace(large, samples=((large.value - small.value) * 1024 / (6000 - 1000),))
