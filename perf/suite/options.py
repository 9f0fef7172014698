"""The command line."""

import argparse
import textwrap
from pathlib import Path

from . import plan
from .compare import NOISE_PERCENT
from .machine import BUILD

NAMES = [section.name for section in plan.SECTIONS]
DESCRIPTION = """\
Installs any missing packages, builds, and measures Worldring beside the I/O floor and Colyseus.
Writes results.json, results.md, cpu.svg and p99.svg, and keeps the results before them as
previous.json. A full run takes about 70 minutes, and needs the machine to itself. A run that does
not count is tried twice in all, or four times if it is the floor's or Colyseus's.

A section with Colyseus, even under --quick, first downloads its pinned npm packages into
perf/peers/colyseus/node_modules, and Node.js 22, if that is missing, from conda-forge into
perf/peers/colyseus/.node."""
EXIT_STATUS = """\
The exit status is 1 for a regression or if no run counted, 2 for wrong usage, a bad file or a
failed build, and 130 if interrupted. Outside --compare, a missed target is not a failure."""


def parse(words: list[str]) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(words)
    options.own = bool(options.sweep_cores or options.world or options.connect or options.source)
    if bool(options.connect) != bool(options.ticket_key_file):
        parser.error("--connect and --ticket-key-file go together")
    if options.connect and options.sweep_cores:
        parser.error("with --connect, the number of cores is that server's to set")
    if options.connect and options.world:
        parser.error("with --connect, the world is that server's to choose")
    if options.own and (options.only or options.skip):
        parser.error("--only and --skip choose among the standard sections, not your own runs")
    shaped = options.workload or options.players or options.seconds or options.steer
    if shaped and not options.own:
        parser.error("--workload, --players, --seconds and --steer need --sweep-cores, --world or "
                     "--connect")
    if options.world and not Path(options.world, "world.json").is_file():
        parser.error(f"--world: there is no world.json in {options.world}")
    if options.ticket_key_file and not Path(options.ticket_key_file).is_file():
        parser.error(f"--ticket-key-file: there is no file {options.ticket_key_file}")
    return options


def own_trial(options: argparse.Namespace) -> plan.Trial:
    given = [("--world", options.world), ("--connect", options.connect),
             ("--ticket-key-file", options.ticket_key_file),
             *(("--source", address) for address in options.source)]
    passed = tuple(word for flag, value in given if value for word in (flag, value))
    return plan.Trial(plan.SWEEP, options.workload or "towns", options.players or 1000,
                      options.seconds or plan.BURST_S, options.steer or "natural", passed)


def _parser() -> argparse.ArgumentParser:
    sections = textwrap.fill(f"Sections: {', '.join(NAMES)}.", 100, break_on_hyphens=False)
    parser = argparse.ArgumentParser(
        prog="scripts/bench", usage="%(prog)s [OPTION]...", description=DESCRIPTION,
        epilog=f"{sections}\n\n{EXIT_STATUS}", allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--quick", action="store_true", help="a few sections, once and briefly: about a minute")
    add("--only", type=_sections, default=[], metavar="SECTION,...", help="run only these")
    add("--skip", type=_sections, default=[], metavar="SECTION,...", help="run all but these")
    add("--plan", action="store_true", help="list what would run, and stop")
    add("--out", type=Path, default=BUILD / "bench-results", metavar="DIR",
        help="where to write (build/bench-results)")

    files = parser.add_argument_group("existing results")
    add = files.add_mutually_exclusive_group().add_argument
    add("--into", type=Path, metavar="FILE", help="add or replace sections in this results file")
    add("--render", type=Path, metavar="FILE", help="write its table and charts, and run nothing")
    add("--compare", type=Path, nargs=2, metavar=("OLD", "NEW"), help="print what changed")
    files.add_argument("--noise", type=_count, default=NOISE_PERCENT, metavar="PERCENT",
                       help="a change for the worse beyond this is a regression (%(default)s)")

    add = parser.add_argument_group("your own hardware and game, three runs each").add_argument
    add("--sweep-cores", type=_counts, default=[], metavar="N,...", help="run on each count")
    add("--world", metavar="DIR", help="play in this world")
    add("--connect", metavar="HOST:PORT", help="use a running server of yours")
    add("--ticket-key-file", metavar="FILE", help="that server's ticket key")
    add("--source", action="append", default=[], metavar="ADDR",
        help="a local address for the bots; repeat it for more")
    add("--workload", choices=plan.WORKLOADS, metavar="NAME",
        help="one of worldring-bench's (towns)")
    add("--players", type=_count, metavar="N", help="how many bots (1000)")
    add("--seconds", type=_count, metavar="S", help=f"the length of each run ({plan.BURST_S})")
    add("--steer", choices=("natural", "always"), help="how often bots turn (natural)")
    return parser


def _sections(text: str) -> list[str]:
    names = text.split(",")
    for name in names:
        if name not in NAMES:
            raise argparse.ArgumentTypeError(f"no section is called '{name}'; --help lists them")
    return names


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not '{text}'")
    return int(text)


def _counts(text: str) -> list[int]:
    return sorted({_count(word) for word in text.split(",")})
