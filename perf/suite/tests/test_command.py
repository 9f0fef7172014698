"""The whole command, with made-up programs behind it."""

import contextlib
import io
import re
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from suite import charts, machine, options, plan, programs
from suite.__main__ import exit_status
from suite.figures import CPU, P99
from suite.programs import Exit
from suite.results import load
from suite.tests.test_suite import HELD

PUBLISHED = machine.ROOT / "docs/performance/results.json"
NOTHING = Exit(1, {}, "/secret/world.json: no maps\nworldring-bench: the server exited with 1\n")


def held(**fields):
    return Exit(0, {**HELD, **fields})


class Command(unittest.TestCase):
    def setUp(self):
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.json, self.previous = self.out / "results.json", self.out / "previous.json"
        self.enterContext(mock.patch.object(machine, "_output", return_value=""))

    def bench(self, words, *ends):
        """The last of `ends` repeats."""
        said = io.StringIO()
        with (mock.patch.object(programs, "execute", side_effect=[*ends, *ends[-1:] * 99]),
              contextlib.redirect_stdout(said), contextlib.redirect_stderr(said)):
            try:
                status = exit_status([*words.split(), "--out", str(self.out)])
            except SystemExit as stop:
                status = stop.code
        self.said = said.getvalue()
        return status

    def page(self, folder=""):
        return (self.out / folder / "results.md").read_text()

    def compare(self):
        return self.bench(f"--compare {self.previous} {self.json}")

    def test_a_section_is_replaced_only_by_a_finished_one_that_counted(self):
        self.bench("--only floor", held())
        good, again = self.json.read_text(), f"--only floor --into {self.json}"
        self.assertEqual(self.bench(again, held(), KeyboardInterrupt), 130)
        self.assertEqual(self.bench(again, NOTHING), 1)
        self.assertEqual(self.json.read_text(), good)
        self.assertEqual(self.bench(again, held(**{CPU: 7})), 0)
        self.assertEqual(load(self.json).runs("floor", "towns")[0].number(CPU), 7)
        self.assertEqual(self.previous.read_text(), good)

    def test_runs_that_counted_nothing_push_nothing_out_and_say_why(self):
        self.bench("--only loot", held())
        self.bench("--only hunt", held())
        before = self.json.read_text(), self.previous.read_text()
        self.assertEqual(self.bench("--only loot", NOTHING), 1)
        self.assertEqual((self.json.read_text(), self.previous.read_text()), before)
        self.assertIn("(2 of 2): PATH: no maps; the server exited with 1", self.page("set-aside"))
        self.bench("--only hunt", Exit(1, HELD, "bench: failed: too few casts\nbench: bye\n"))
        self.assertIn("(2 of 2): too few casts\n", self.page("set-aside"))

    def test_the_published_results_take_a_new_section(self):
        old = load(PUBLISHED)
        old.save(self.json)
        with mock.patch.object(machine, "describe", return_value=old.machine):
            self.assertEqual(self.bench(f"--only hunt --into {self.json}", held()), 0)
        self.assertEqual(load(self.json).sections["floor"], old.sections["floor"])

    def test_a_target_newly_missed_is_a_regression_within_the_noise(self):
        self.bench("--only towns-6000", held(**{P99: 99}))
        self.bench("--only towns-6000", held(**{P99: 101}))
        self.assertEqual(self.compare(), 1)

    def test_a_comparison_names_what_vanished_and_warns_of_quick(self):
        self.bench("--only towns-6000,loot", held(socket_mib=1))
        self.bench("--only towns-6000 --quick", held())
        self.assertEqual(self.compare(), 0)
        for words in ("| socket memory | 1 MiB | gone |", "lacks them: loot", "--quick in only"):
            self.assertIn(words, self.said)

    def test_unlike_runs_are_not_compared_but_the_floors_traffic_may_differ(self):
        self.bench("--sweep-cores 1 --players 10", held())
        self.bench("--sweep-cores 1 --players 20", held())
        self.assertEqual(self.compare(), 2)
        self.assertIn("different arguments: sweep", self.said)
        self.bench("--only floor", held())
        self.bench("--only floor", held(bytes_per_player_s=1800))
        self.assertEqual(self.compare(), 0)

    def test_wrong_usage_exits_with_two(self):
        for words in (f"--render {self.json}", f"--world {self.out}", "--only loot --skip loot",
                      "--sweep-cores 1 --workload none"):
            self.assertEqual(self.bench(words), 2, words)
        self.assertEqual(self.bench("--sweep-cores 2 --workload stampede", Exit(2, {})), 2)
        self.bench("--only loot", held())
        good = self.json.read_text()
        for text in ("", "[]", "{}", good.replace('"pair": 0', '"pair": []')):
            self.json.write_text(text)
            self.assertEqual(self.bench(f"--render {self.json}"), 2)
            self.assertIn("is not a results file", self.said)

    def test_a_sweeps_page_is_about_the_sweep(self):
        self.bench("--sweep-cores 2 --players 70", held(cpus_apart=False, walking_share=0.6))
        for words in ("towns --players 70 --seconds 10", "walking | 0.6", "Walls", "shared CPUs"):
            self.assertIn(words, self.page())
        self.assertNotRegex(self.page(), "Targets|svg|--connect")
        self.bench(f"--connect 127.0.0.1:1 --ticket-key-file {self.json}", held(held=None))
        self.assertIn("went unchecked", self.page())
        self.assertNotRegex(self.page(), "Walls|shared CPUs")

    def test_charts_show_ranges_and_short_runs(self):
        self.bench("--only floor,towns-6000", held(seconds=60))
        self.assertEqual(charts.cpu(load(self.json)).count("<path"), 2)
        hollow_dots = charts.p99(load(self.json)).count('fill="none"/>')
        self.bench("--only towns-6000", held(seconds=3))
        self.assertEqual(charts.p99(load(self.json)).count('fill="none"/>'), hollow_dots + 1)

    def test_the_help_and_the_manual_give_the_plans_duration(self):
        seconds = sum(trial.expected_s for section in plan.SECTIONS for trial in section.trials)
        for text in (options.DESCRIPTION, (machine.ROOT / "docs/performance.md").read_text()):
            self.assertIn(f"about {round(seconds / 600) * 10} minutes", text)

    def test_the_workloads_are_the_benchmarks(self):
        source = (machine.ROOT / "perf/bench/workload.c").read_text()
        self.assertCountEqual(re.findall(r'\.name = "(.+?)"', source), plan.WORKLOADS)
