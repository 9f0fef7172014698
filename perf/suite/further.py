"""The measures that have no target."""

from collections.abc import Iterator

from .figures import BYTES, CPU, P99, RAMP, WALKING, Figure, measured, ratio
from .plan import BUSY_PORTAL_S, PEER_PLAYERS, SWEEP, USUAL_PORTAL_S, portals_label
from .results import Contender, Results
from .rows import Better, Row
from .targets import transport, versus, versus_single

POSTGRES_CPU = "postgres_cpu_us_per_player_s"

# A field of a report: its name for readers, its unit, and which way is better.
FIELDS = {
    CPU: ("CPU per player-second", " µs", Better.LOWER),
    BYTES: ("bytes per player-second", "", Better.LOWER),
    P99: ("p99", " ms", Better.LOWER),
    RAMP: ("most players", "", Better.HIGHER),
    WALKING: ("share of the time spent walking", "", Better.NEITHER),
    "rss_mib": ("RSS", " MiB", Better.LOWER),
    "socket_mib": ("socket memory", " MiB", Better.NEITHER),
    "heap_mib_start": ("live heap before", " MiB", Better.LOWER),
    "heap_mib_end": ("live heap after", " MiB", Better.LOWER),
    "store_mib_start": ("RocksDB's memory before", " MiB", Better.NEITHER),
    "store_mib_end": ("RocksDB's memory after", " MiB", Better.NEITHER),
    "mail_per_player_s": ("messages between shards per player-second", "", Better.LOWER),
    "confirm_p50_ms": ("confirmation p50", " ms", Better.LOWER),
    "moves_refused": ("moves refused", "", Better.LOWER),
    "casts_per_s": ("players' casts", "/s", Better.NEITHER),
    "hits_per_s": ("hits", "/s", Better.NEITHER),
    "kills_per_s": ("kills", "/s", Better.NEITHER),
    "arrival_seconds": ("time to arrive", " s", Better.LOWER),
    "stalled": ("stopped reading", "", Better.NEITHER),
    "stalled_dropped": ("of those, dropped", "", Better.NEITHER),
    "instances": ("instances", "", Better.NEITHER),
    "transitions": ("portals used", "", Better.NEITHER),
    "handovers": ("sockets that changed core", "", Better.NEITHER),
    "transition_p99_ms": ("portal p99", " ms", Better.LOWER),
    "sector_reads": ("sector reads", "", Better.NEITHER),
    "sector_reads_shared": ("reads saved by sharing", "", Better.NEITHER),
    "sector_evictions": ("sectors evicted", "", Better.NEITHER),
    "load_p50_ms": ("load p50", " ms", Better.LOWER),
    "load_p99_ms": ("load p99", " ms", Better.LOWER),
    "handoff_p50_ms": ("handoff p50", " ms", Better.LOWER),
    "handoff_p99_ms": ("handoff p99", " ms", Better.LOWER),
    "commits_per_s": ("commits", "/s", Better.NEITHER),
    "transactions_per_s": ("transactions", "/s", Better.NEITHER),
    POSTGRES_CPU: ("PostgreSQL's CPU per player-second", " µs", Better.LOWER),
    "postgres_cpu_share": ("CPUs that PostgreSQL used", "", Better.LOWER),
    "nats_cpu_us_per_player_s": ("NATS's CPU per player-second", " µs", Better.LOWER),
    "confirm_p99_ms": ("confirmation p99", " ms", Better.LOWER),
    "across_p99_ms": ("p99 over a border", " ms", Better.LOWER),
    "clients_thinned": ("clients in a slower tier", "", Better.NEITHER),
    "town_p50_ms": ("the town's p50", " ms", Better.LOWER),
}

# The fields shown for each label of a section.
SHOWN = {
    "floor": (CPU,),
    "peer-towns": (CPU, P99, "rss_mib"),
    "peer-field": (CPU,),
    "peer-crowd": (CPU, BYTES),
    "peer-natural": (CPU,),
    "towns-6000": (CPU, BYTES, "socket_mib"),
    "towns-10000": (CPU, "rss_mib", "socket_mib"),
    "crowd-3000": (CPU, BYTES, "rss_mib"),
    "memory": ("rss_mib", "socket_mib"),
    "churn": ("heap_mib_start", "heap_mib_end", "store_mib_start", "store_mib_end"),
    "growth": (CPU,),
    "ramp": (RAMP,),
    "loot": ("confirm_p50_ms", "moves_refused"),
    "hunt": (CPU, BYTES, P99, "rss_mib", "casts_per_s", "hits_per_s", "kills_per_s"),
    "stampede": ("arrival_seconds", "stalled", "stalled_dropped"),
    "cores": (CPU, "mail_per_player_s"),
    "zones": (CPU, BYTES, P99, "across_p99_ms", "mail_per_player_s"),
    "transports": (CPU, BYTES, P99, "rss_mib"),
    "budget": (CPU, BYTES, P99, "clients_thinned", "town_p50_ms"),
    "dungeons": ("instances", "transitions", "handovers", "transition_p99_ms", CPU),
    "explore": ("sector_reads", "sector_reads_shared", "sector_evictions", "load_p50_ms",
                "load_p99_ms"),
    "cluster": (CPU, POSTGRES_CPU, "nats_cpu_us_per_player_s", "handoff_p50_ms", "handoff_p99_ms",
                "commits_per_s", "transactions_per_s"),
    "cluster-loot": ("commits_per_s", "transactions_per_s", "confirm_p50_ms", "confirm_p99_ms",
                     "moves_refused", "postgres_cpu_share"),
    SWEEP: (CPU, BYTES, P99, "rss_mib", "mail_per_player_s", WALKING),
}
SHARED_CPUS = "; the server shared CPUs with the bots"
SLACK = {"mail_per_player_s": 0.05, "load_p50_ms": 1, "load_p99_ms": 1}


def rows(results: Results) -> list[Row]:
    every = (*_ratios(results), *_fields(results), *_micro(results))
    return [row for row in every if row.figure.samples or row.figure.failed]


def _ratios(results: Results) -> Iterator[Row]:
    for workload, players in PEER_PLAYERS.items():
        for what, name in (("CPU", CPU), ("bytes", BYTES)):
            yield Row("peer-natural", f"`{workload}` {players:,}: {what} against Colyseus",
                      versus(results, "peer-natural", workload, Contender.COLYSEUS, name), "x")
    for label in ("tls", "wss", "epoll"):
        yield transport(results, label)
    for players in (2000, 1000):
        two, one = results.runs("cores", f"{players} on 2"), results.runs("cores", "1000 on 1")
        yield Row("cores", f"CPU per player, {players:,} on two cores against 1,000 on one",
                  ratio(two, one, CPU), "x")
    yield Row("cluster", f"{portals_label(BUSY_PORTAL_S)}: CPU against one process",
              versus_single(results, BUSY_PORTAL_S), "x")
    for portal_s in (USUAL_PORTAL_S, BUSY_PORTAL_S):
        yield Row("cluster", f"{portals_label(portal_s)}: PostgreSQL's CPU against one process's",
                  versus_single(results, portal_s, POSTGRES_CPU), "x")


def _fields(results: Results) -> Iterator[Row]:
    for section, record in results.sections.items():
        for label, contender in {run.label: run.contender for run in record.runs}.items():
            runs = results.runs(section, label)
            shared = section == SWEEP and any(run.report.get("cpus_apart") is False for run in runs)
            for name in SHOWN.get(section, ()):
                what, unit, better = FIELDS[name]
                yield Row(section, what if label == section else f"{label}: {what}",
                          measured(runs, name), unit,
                          better=better if contender is Contender.WORLDRING else Better.NEITHER,
                          slack=SLACK.get(name, 0), remark=SHARED_CPUS if shared else "")


def _micro(results: Results) -> Iterator[Row]:
    for run in results.runs("micro", "micro"):
        for case in run.report.get("micro", []) if run.outcome.usable else []:
            size = f", {case['entities']:,} entities" if case["entities"] else ""
            yield Row("micro", case["name"] + size, Figure((case["ns_per_op"],)), " ns", slack=1)
