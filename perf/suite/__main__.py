"""The entry point."""

import signal
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from . import charts, compare, machine, markdown, plan, programs
from .keeper import Keeper
from .options import own_trial, parse
from .progress import Progress, clock, say
from .results import Results, SuiteError, load
from .runner import EXIT_USAGE, Runner

EXIT_INTERRUPTED = 130
NO_PEER = "not run, because Colyseus could not be installed"


def main(options: Namespace) -> int:
    if options.compare:
        return run_compare(load(options.compare[0]), load(options.compare[1]), options.noise)
    if options.render:
        render(load(options.render), options.out)
        return 0

    results = load(options.into) if options.into else Results({})
    sections = choose(options, results)
    if not sections:
        raise SuiteError("--skip leaves no section to run")
    if options.plan:
        print_plan(sections)
        return 0
    here = machine.describe()
    if options.into and results.machine != here:
        raise SuiteError(f"{options.into} is from another machine, kernel or compiler")
    results.machine = here
    options.out.mkdir(parents=True, exist_ok=True)
    keeper = Keeper(results, options.out, options.into)
    try:
        return measure(sections, keeper, options.quick)
    finally:
        conclude(keeper)


def choose(options: Namespace, results: Results) -> list[plan.Section]:
    if options.own:
        sections = [plan.sweep(own_trial(options), options.sweep_cores)]
    else:
        only = options.only or (list(plan.QUICK_SECTIONS) if options.quick else [])
        sections = plan.select(only, options.skip, set(results.sections))
    return [plan.quickened(section) for section in sections] if options.quick else sections


def print_plan(sections: list[plan.Section]) -> None:
    every = [trial for section in sections for trial in section.trials]
    for name, trials in (*((s.name, s.trials) for s in sections), ("in all", every)):
        print(f"{name:<14}{len(trials):4} runs {clock(sum(t.expected_s for t in trials)):>6}")


def measure(sections: list[plan.Section], keeper: Keeper, quick: bool) -> int:
    # All made first, because the results themselves may land in the tree and make it dirty.
    records = {section.name: machine.new_record(quick) for section in sections}
    if any(section.needs_peer for section in sections) and not programs.prepare_peer():
        say("Colyseus could not be installed; going on without it")
        keeper.new |= {section.name: replace(records[section.name], note=NO_PEER)
                       for section in sections if section.needs_peer}
        sections = [section for section in sections if not section.needs_peer]

    trials = [trial for section in sections for trial in section.trials]
    runner = Runner(Progress(trials), keeper.save, programs.execute)
    for section in sections:
        keeper.new[section.name] = records[section.name]
        runner.run(section, records[section.name])
    if any(record.counted for record in records.values()):
        return 0
    say("no run counted")
    return 1


def conclude(keeper: Keeper) -> None:
    if keeper.saved:
        render(keeper.saved, keeper.out)
    aside, folder = keeper.set_aside(), keeper.out / "set-aside"
    if aside.sections:
        write(aside, folder)
        aside.save(folder / "results.json")
        say(f"{', '.join(aside.sections)}: unfinished or uncounted, so earlier results stand. "
            f"See {folder / 'results.md'}")


def write(results: Results, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    files = {"results.md": markdown.document, "cpu.svg": charts.cpu, "p99.svg": charts.p99}
    for name, make in files.items():
        if text := make(results):
            (out / name).write_text(text, encoding="utf-8")
        else:
            (out / name).unlink(missing_ok=True)


def render(results: Results, out: Path) -> None:
    write(results, out)
    print(markdown.summary(results))
    say(f"the full results are in {out}")


def run_compare(old: Results, new: Results, noise_percent: int) -> int:
    for caveat in compare.caveats(old, new):
        say(caveat)
    found = compare.changes(old, new, noise_percent)
    if not found:
        raise SuiteError("the two files have no like runs to compare")
    regressions = sum(change.regressed for change in found)
    vanished = sum(not change.new.figure.samples for change in found)
    print(compare.table(found))
    print(f"\nOf {len(found)} measures, {regressions} became over {noise_percent}% worse, failed "
          f"or newly missed a target, and {vanished} no longer have a figure.")
    return 1 if regressions else 0


def exit_status(words: list[str]) -> int:
    try:
        return main(parse(words))
    except KeyboardInterrupt:
        say("interrupted")
        return EXIT_INTERRUPTED
    except (SuiteError, OSError, subprocess.CalledProcessError) as error:
        say(str(error))
        return EXIT_USAGE


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(exit_status(sys.argv[1:]))
