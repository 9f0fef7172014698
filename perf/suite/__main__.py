"""The entry point."""

import shutil
import signal
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from . import charts, compare, further, machine, markdown, plan, programs, targets
from .options import own_trial, parse
from .progress import Progress, clock, say
from .results import Results, SuiteError, load
from .runner import Runner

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
    if options.plan:
        print_plan(sections)
        return 0
    here = machine.describe()
    if options.into and results.machine != here:
        raise SuiteError(f"{options.into} is from another machine, kernel or compiler")
    results.machine = here
    options.out.mkdir(parents=True, exist_ok=True)
    if (options.out / "results.json").exists():
        shutil.copyfile(options.out / "results.json", options.out / "previous.json")
    try:
        return measure(sections, results, options)
    finally:
        if results.sections:
            render(results, options.out)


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


def measure(sections: list[plan.Section], results: Results, options: Namespace) -> int:
    def save() -> None:
        results.save(options.out / "results.json")
        if options.into:
            results.save(options.into)

    if any(section.needs_peer for section in sections) and not programs.prepare_peer():
        say("Colyseus could not be installed; going on without it")
        for section in sections:
            if section.needs_peer and section.name not in results.sections:
                results.sections[section.name] = machine.new_record(options.quick)
                results.sections[section.name].note = NO_PEER
        sections = [section for section in sections if not section.needs_peer]
        save()

    # All made first, because the results themselves may land in the tree and make it dirty.
    records = [machine.new_record(options.quick) for _ in sections]
    runner = Runner(Progress([trial for section in sections for trial in section.trials]), save)
    for section, record in zip(sections, records):
        results.sections[section.name] = record
        runner.run(section, record)
    if not any(run.outcome.usable for record in records for run in record.runs):
        raise SuiteError("no run counted")
    return 0


def render(results: Results, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    files = {"results.md": markdown.document, "cpu.svg": charts.cpu, "p99.svg": charts.p99}
    for name, make in files.items():
        (out / name).write_text(make(results), encoding="utf-8")
    rows = [row for row in targets.rows(results) if row.section in results.sections]
    print(markdown.targets_table(results, rows) if rows
          else markdown.further_table(further.rows(results)))
    say(f"the full table and the charts are in {out}")


def run_compare(old: Results, new: Results, noise_percent: int) -> int:
    found = compare.changes(old, new, noise_percent)
    if not found:
        raise SuiteError("the two files have no measure in common")
    if old.machine != new.machine:
        say("these are from different machines, kernels or compilers: trust only the ratios")
    regressions = sum(change.regressed for change in found)
    print(compare.table(found))
    print(f"\n{regressions} of {len(found)} measures are worse by more than the noise threshold, "
          f"{noise_percent}%.")
    return 1 if regressions else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(parse(sys.argv[1:])))
    except KeyboardInterrupt:
        say("interrupted; the runs so far are saved")
        sys.exit(EXIT_INTERRUPTED)
    except (SuiteError, OSError, subprocess.CalledProcessError) as error:
        say(str(error))
        sys.exit(1)
