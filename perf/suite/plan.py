"""What the suite runs, and in which order."""

from dataclasses import dataclass, replace

from .results import Contender

PAIRS = 7
FURTHER_PAIRS = 3
PAIR_S = 5
# One room has under 100 steps in 5 s, so that a single late one would fail the run.
ONE_ROOM_PAIR_S = 6
BURST_S = 10
LONG_S = 60
CHURN_S = 300
QUICK_S = 3
QUICK_SECTIONS = ("floor", "peer-towns", "towns-6000", "crowd-3000", "loot", "micro")
SWEEP = "sweep"
WORKLOADS = ("towns", "field", "crowd", "loot", "login-storm", "stampede", "dungeons", "explore",
             "hunt", "cluster", "soak")

# Only for the time left, which the progress display corrects as it goes.
OVERHEAD_S = 3.5
OVERHEAD_S_PER_PLAYER = 0.0002
PEER_START_S = 4.5
POOL_START_S = 5
RAMP_STEPS = 6
RAMP_STEP_S = 12


@dataclass(frozen=True)
class Trial:
    """One way to run one contender. Its label is unique in its section."""

    label: str
    workload: str
    players: int
    seconds: int = PAIR_S
    steer: str = "natural"
    options: tuple[str, ...] = ()
    contender: Contender = Contender.WORLDRING
    area_scale: int = 1

    @property
    def pooled(self) -> bool:
        has_pool = self.workload == "cluster" or "--servers" in self.options
        return has_pool and "--single" not in self.options

    @property
    def expected_s(self) -> float:
        if "--ramp" in self.options:
            return RAMP_STEPS * RAMP_STEP_S
        start = PEER_START_S if self.contender is Contender.COLYSEUS else 0
        if self.pooled:
            start = POOL_START_S
        return self.seconds + start + OVERHEAD_S + OVERHEAD_S_PER_PLAYER * self.players


@dataclass(frozen=True)
class Series:
    """Trials that are compared with each other, so they take turns."""

    trials: tuple[Trial, ...]
    pairs: int = 1

    def steps(self) -> list[tuple[int, Trial]]:
        """Every other pair runs backwards, so that a drifting machine favours neither side."""
        return [
            (pair, trial)
            for pair in range(self.pairs)
            for trial in (self.trials[::-1] if pair % 2 else self.trials)
        ]


@dataclass(frozen=True)
class Section:
    name: str
    series: tuple[Series, ...]
    reuses: str | None = None

    @property
    def trials(self) -> list[Trial]:
        return [trial for series in self.series for _, trial in series.steps()]

    @property
    def needs_peer(self) -> bool:
        return any(trial.contender is Contender.COLYSEUS for trial in self.trials)


def rival_label(label: str, rival: Contender) -> str:
    return f"{label}, {rival}"


def _against(rival: Contender, ours: Trial, pairs: int = PAIRS) -> Series:
    theirs = replace(ours, label=rival_label(ours.label, rival), contender=rival)
    return Series((ours, theirs), pairs)


def _versus(name: str, rival: Contender, workload: str, players: int) -> Section:
    seconds = ONE_ROOM_PAIR_S if workload == "crowd" else PAIR_S
    return Section(name, (_against(rival, Trial(workload, workload, players, seconds, "always")),))


def _alone(name: str, workload: str, players: int, seconds: int, *options: str) -> Section:
    return Section(name, (Series((Trial(name, workload, players, seconds, options=options),)),))


def _growth(workload: str, area_scale: int) -> Series:
    small = Trial(f"{workload} 500", workload, 500)
    large = Trial(f"{workload} 5000", workload, 5000, area_scale=area_scale)
    return Series((small, large), PAIRS)


def _on_cores(trial: Trial, cores: int) -> Trial:
    return replace(trial, label=f"cores {cores}", options=(*trial.options, "--cores", str(cores)))


def single_label(label: str) -> str:
    return f"{label}, one process"


def portals_label(seconds: int) -> str:
    return f"portals {seconds}"


def _pool_and_single(portal_s: int, pairs: int) -> Series:
    pool = Trial(portals_label(portal_s), "cluster", 2000, BURST_S,
                 options=("--portals", str(portal_s)))
    single = replace(pool, label=single_label(pool.label), options=(*pool.options, "--single"))
    return Series((pool, single), pairs)


USUAL_PORTAL_S, BUSY_PORTAL_S = 60, 10
PEER_PLAYERS = {"towns": 900, "field": 500, "crowd": 1000}

_NATURAL = tuple(
    _against(Contender.COLYSEUS, Trial(workload, workload, players), FURTHER_PAIRS)
    for workload, players in PEER_PLAYERS.items()
)
# A loop's fixed costs weigh more on fewer players, so two cores are also tried with twice as many.
_CORES = Series(tuple(
    Trial(f"{players} on {cores}", "towns", players, options=("--cores", str(cores)))
    for players, cores in ((1000, 2), (1000, 1), (2000, 2))), PAIRS)
ZONED_PLAYERS, CROWD_PLAYERS, BUDGET_BYTES = 2000, 2000, 32768
_CUT = Trial("cut", "field", ZONED_PLAYERS, BURST_S, options=("--cores", "2"))
_WHOLE = replace(_CUT, label="whole", options=(*_CUT.options, "--zones", "1x1"))
_BUDGET = Trial("budget", "crowd", CROWD_PLAYERS, LONG_S, "always",
                ("--budget", str(BUDGET_BYTES), "--town"))
TRANSPORT_PLAYERS = 3000
TRANSPORTS = {"ws": "WebSocket", "tls": "TLS", "wss": "WebSocket in TLS", "epoll": "epoll"}
_TCP = Trial("tcp", "towns", TRANSPORT_PLAYERS)
_TRANSPORTS = Series((_TCP, *(
    replace(_TCP, label=name, options=("--io" if name == "epoll" else "--transport", name))
    for name in TRANSPORTS)), PAIRS)
_MICRO = Trial("micro", "", 0, BURST_S, contender=Contender.MICRO)
_RAMP = Trial("ramp", "towns", 6000, options=("--ramp", "100"))
# A ramp ends in overload, so the floor takes its traffic from a steady run.
_RAMP_TRAFFIC = Trial("traffic", "towns", 3000)

# The longest come last, so that an interrupted suite has the most to show.
SECTIONS = (
    _versus("floor", Contender.FLOOR, "towns", 3000),
    *(_versus(f"peer-{name}", Contender.COLYSEUS, name, n) for name, n in PEER_PLAYERS.items()),
    _alone("towns-6000", "towns", 6000, LONG_S),
    _alone("towns-10000", "towns", 10000, LONG_S, "--send-hz", "10"),
    _alone("crowd-3000", "crowd", 3000, LONG_S),
    # A short run touches no more memory than a long one, so it cannot flatter the slope.
    replace(_alone("memory", "towns", 1000, BURST_S), reuses="towns-6000"),
    _alone("loot", "loot", 1000, LONG_S),
    _alone("hunt", "hunt", 2000, LONG_S),
    _alone("login-storm", "login-storm", 1000, LONG_S, "--arrivals", "5000"),
    # Steering always gives the small town enough inputs for a percentile of the arrival alone.
    Section("stampede", (Series((Trial("stampede", "stampede", 1000, LONG_S, "always"),)),)),
    _alone("dungeons", "dungeons", 2000, BURST_S, "--cores", "2"),
    _alone("explore", "explore", 1000, BURST_S, "--items", "1000000"),
    Section("micro", (Series((_MICRO,)),)),
    _alone("cluster-loot", "loot", 1000, LONG_S, "--servers", "2"),
    Section("budget", (Series((_BUDGET,)),)),
    Section("cores", (_CORES,)),
    Section("zones", (Series((_CUT, _WHOLE), PAIRS),)),
    Section("transports", (_TRANSPORTS,)),
    Section("cluster", (_pool_and_single(USUAL_PORTAL_S, PAIRS),
                        _pool_and_single(BUSY_PORTAL_S, FURTHER_PAIRS))),
    Section("growth", (_growth("towns", 1), _growth("field", 10))),
    Section("peer-natural", _NATURAL),
    Section("ramp", (Series((_RAMP_TRAFFIC,)), _against(Contender.FLOOR, _RAMP))),
    _alone("churn", "towns", 1000, CHURN_S, "--churn", "10"),
)


def select(only: list[str], skip: list[str], present: set[str]) -> list[Section]:
    """Adds the sections whose runs are reused, unless the results already have them."""
    names = set(only or (section.name for section in SECTIONS)) - set(skip)
    reused = {section.reuses for section in SECTIONS if section.name in names and section.reuses}
    names |= reused - present - set(skip)
    return [section for section in SECTIONS if section.name in names]


def quickened(section: Section) -> Section:
    def shorten(trial: Trial) -> Trial:
        options = ("--quick",) if trial.contender is Contender.MICRO else trial.options
        return replace(trial, seconds=min(trial.seconds, QUICK_S), options=options)

    return replace(section, series=tuple(
        Series(tuple(map(shorten, series.trials))) for series in section.series))


def sweep(trial: Trial, cores: list[int]) -> Section:
    """The user's own trial, on each number of cores if any is given."""
    trials = tuple(_on_cores(trial, count) for count in cores) or (trial,)
    return Section(SWEEP, (Series(trials, FURTHER_PAIRS),))
