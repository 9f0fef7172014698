import contextlib
import io
import json
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from suite import charts, compare, further, markdown, plan, programs, targets
from suite.counting import judge
from suite.figures import CPU, P99, Doubt, Figure, measured, ratio
from suite.progress import Progress
from suite.results import Contender, Outcome, Record, Results, Run, load
from suite.rows import Better, Row, Verdict
from suite.runner import Runner

OURS, PEER = Contender.WORLDRING, Contender.COLYSEUS
HELD = {"held": True, CPU: 100, P99: 50, "frames_per_player_s": 20, "bytes_per_player_s": 1700}
SATURATED = {"held": False, CPU: None, "saturated_cpu_us_per_player_s": 400, "server_cpu_share": 1}


def run(pair=0, contender=OURS, label="", **fields):
    report = {**HELD, **fields}
    return Run(label, contender, pair, 0, [], 0, 1, judge(contender, 0, report), report)


def costing(*cpus):
    return [run(pair, **{CPU: cpu}) for pair, cpu in enumerate(cpus)]


def results_of(section, **fields):
    return Results({}, {section: Record("abc", False, "", runs=[run(label=section, **fields)])})


def section_called(name):
    return plan.select([name], [], set())[0]


def carry_out(section, reports, save=lambda: None):
    """Answers with `reports` in turn, and then with runs that hold."""
    record, left = Record("abc", False, ""), iter(reports)
    runner = Runner(Progress(section.trials), save, lambda *_: programs.Exit(0, next(left, HELD)))
    with contextlib.redirect_stderr(io.StringIO()):
        runner.run(section, record)
    return record


class Pool(unittest.TestCase):
    def test_it_takes_turns_with_one_process_and_is_judged_against_it(self):
        section = section_called("cluster")
        pool, single = ({**HELD, CPU: 130, "handoff_p99_ms": 140}, HELD)
        record = carry_out(section, [pool if trial.pooled else single for trial in section.trials])
        first, second = (each.arguments for each in record.runs[:2])
        self.assertEqual([word for word in second if word != "--single"], first)
        self.assertEqual(["--single" in each.arguments for each in record.runs[:4]],
                         [False, True, True, False])
        rows = [row for row in targets.rows(Results({}, {"cluster": record}))
                if row.section == "cluster"]
        self.assertEqual([(row.figure.value, row.verdict) for row in rows],
                         [(140, Verdict.MET), (1.3, Verdict.MISSED)])


class ZonesAndCrowds(unittest.TestCase):
    def verdicts(self, name, reports):
        record = carry_out(section_called(name), reports)
        rows = targets.rows(Results({}, {name: record}))
        return [row.verdict is Verdict.MET for row in rows if row.section == name]

    def test_each_target_of_a_cut_map_is_missed_by_itself(self):
        good = {**HELD, CPU: 125, "busiest_core_share": 0.6, "crossings": 1, "view_errors": 0}
        whole = {**HELD, "busiest_core_share": 1, "crossings": 0, "view_errors": 0}
        for change, met in (({}, [True] * 4), ({CPU: 126}, [False, True, True, True]),
                            ({"busiest_core_share": 0.61}, [True, False, True, True]),
                            ({"crossings": 0}, [True, True, False, True])):
            reports = [whole if "1x1" in trial.options else good | change
                       for trial in section_called("zones").trials]
            self.assertEqual(self.verdicts("zones", reports), met)

    def test_a_budget_binds_every_client_and_no_retry_excuses_a_wrong_view(self):
        good = {**HELD, "client_bytes_per_s_max": 32768, "view_errors": 0, "town_p99_ms": 100}
        for change, met in (({}, [True] * 3), ({"view_errors": 1}, [False] * 3),
                            ({"client_bytes_per_s_max": 32769}, [False, True, True]),
                            ({"town_p99_ms": 101}, [True, True, False])):
            self.assertEqual(self.verdicts("budget", [good | change, good]), met)


class Transports(unittest.TestCase):
    def test_each_is_judged_against_raw_tcp(self):
        section = section_called("transports")
        cost = {(): 100, ("--transport", "ws"): 126, ("--transport", "tls"): 140,
                ("--transport", "wss"): 150, ("--io", "epoll"): 120}
        reports = [{**HELD, CPU: cost[trial.options]} for trial in section.trials]
        results = Results({}, {"transports": carry_out(section, reports)})
        self.assertEqual([(row.figure.value, row.verdict) for row in targets.rows(results)
                          if row.section == "transports"], [(1.26, Verdict.MISSED)])
        self.assertEqual([row.figure.value for row in further.rows(results) if row.unit == "x"],
                         [1.4, 1.5, 1.2])


class Counting(unittest.TestCase):
    def test_outcomes(self):
        for contender, status, report, outcome in (
            (OURS, 0, HELD, Outcome.COUNTED),
            (OURS, 0, {"held": None}, Outcome.COUNTED),
            (OURS, 1, {}, Outcome.NO_REPORT),
            (OURS, 1, HELD, Outcome.ERRORS),
            (OURS, 0, {**HELD, "view_errors": 1}, Outcome.ERRORS),
            (OURS, 0, {**HELD, "bots_limited": True}, Outcome.BOTS_LIMITED),
            (OURS, 1, SATURATED, Outcome.NOT_HELD),
            (PEER, 1, SATURATED, Outcome.SATURATED),
            (OURS, 1, {**HELD, "ramp_players": 0}, Outcome.BOUND_UNMET),
            (OURS, 1, {"held": False, "ramp_players": 7000}, Outcome.COUNTED),
        ):
            with self.subTest(report=report):
                self.assertIs(judge(contender, status, report), outcome)


class Medians(unittest.TestCase):
    def test_a_ratio_is_the_median_of_pairs_and_not_of_sides(self):
        figure = ratio(costing(10, 20, 90), costing(40, 10, 30), CPU)
        self.assertEqual(figure.text("x"), "2x (0.25 to 3, n=3)")

    def test_a_pair_needs_both_sides(self):
        theirs = [run(0, bots_limited=True), run(1)]
        self.assertEqual(ratio(costing(10, 20), theirs, CPU).samples, (0.2,))

    def test_a_saturated_peer_gives_an_upper_bound(self):
        self.assertEqual(ratio([run()], [run(0, PEER, **SATURATED)], CPU).text(), "≤ 0.25")

    def test_a_peer_that_was_only_disturbed_does_not_count(self):
        disturbed = run(0, PEER, **{**SATURATED, "server_cpu_share": 0.5})
        self.assertEqual(ratio([run()], [disturbed], CPU).samples, ())

    def test_a_ramp_that_the_server_did_not_end_is_a_lower_bound(self):
        for limit, text in (("server", "8,000"), ("bots", "≥ 8,000"), (None, "≥ 8,000")):
            runs = [run(ramp_players=8000, ramp_limit=limit)]
            self.assertEqual(measured(runs, "ramp_players").text(), text)


class Verdicts(unittest.TestCase):
    def test_targets_and_bounds(self):
        for value, better, doubt, verdict in (
            (1, Better.LOWER, Doubt.NONE, Verdict.MET),
            (1.01, Better.LOWER, Doubt.NONE, Verdict.MISSED),
            (0.99, Better.HIGHER, Doubt.NONE, Verdict.MISSED),
            (0.5, Better.LOWER, Doubt.MAY_BE_LOWER, Verdict.MET),
            (2, Better.LOWER, Doubt.MAY_BE_LOWER, Verdict.NOT_MEASURED),
            (2, Better.HIGHER, Doubt.MAY_BE_LOWER, Verdict.NOT_MEASURED),
            (2, Better.HIGHER, Doubt.MAY_BE_HIGHER, Verdict.MET),
        ):
            with self.subTest(value=value, better=better, doubt=doubt):
                self.assertIs(Row("", "", Figure((value,), doubt), "", 1, better).verdict, verdict)

    def test_only_worldrings_own_failure_is_a_miss(self):
        for runs, verdict in (
            ([run(held=False)], Verdict.MISSED),
            ([run(view_errors=1), run()], Verdict.MISSED),
            ([run(held=False), run()], Verdict.MET),
            ([run(held=False, bots_limited=True)], Verdict.NOT_MEASURED),
            ([], Verdict.NOT_MEASURED),
        ):
            with self.subTest(runs=runs):
                self.assertIs(Row("", "", measured(runs, P99), "", 100).verdict, verdict)

    def test_a_verdict_owns_up_to_the_runs_that_did_not_hold(self):
        results = results_of("towns-6000")
        self.assertNotIn("more did not hold", markdown.document(results))
        results.sections["towns-6000"].runs.insert(0, run(label="towns-6000", held=False))
        self.assertIn("| met, but 1 more did not hold |", markdown.document(results))

    def test_memory_reuses_the_long_run(self):
        results = results_of("memory", rss_mib=20)
        results.sections |= results_of("towns-6000", rss_mib=70).sections
        row = next(row for row in targets.rows(results) if row.section == "memory")
        self.assertAlmostEqual(row.figure.value, 10.24)


class Comparing(unittest.TestCase):
    def regressed(self, section, before, after):
        found = compare.changes(results_of(section, **before), results_of(section, **after), 25)
        return any(change.regressed for change in found)

    def test_only_a_worsening_beyond_the_noise_counts(self):
        for p99, expected in ((10, False), (62, False), (63, True)):
            self.assertEqual(self.regressed("towns-6000", {}, {P99: p99}), expected)
        for moves, expected in ((200, False), (76, False), (74, True)):
            self.assertEqual(
                self.regressed("loot", {"moves_per_s": 100}, {"moves_per_s": moves}), expected)

    def test_no_longer_holding_counts_unless_the_bots_were_the_limit(self):
        self.assertTrue(self.regressed("towns-6000", {}, {"held": False}))
        self.assertFalse(self.regressed("towns-6000", {}, {"bots_limited": True}))


class Running(unittest.TestCase):
    def test_sides_alternate_and_the_floor_matches_the_traffic(self):
        runs = carry_out(section_called("floor"), []).runs
        self.assertEqual([one.contender is OURS for one in runs[:4]], [True, False, False, True])
        self.assertIn("--floor-frame-hz 20 --floor-frame-bytes 85", " ".join(runs[1].arguments))

    def test_a_run_is_retried_once_and_each_is_saved(self):
        saves = []
        record = carry_out(section_called("loot"), [{}] * 3, lambda: saves.append(None))
        self.assertEqual([one.attempt for one in record.runs], [0, 1])
        self.assertEqual(len(saves), 4)

    def test_a_hopeless_series_ends_early(self):
        self.assertEqual(len(carry_out(section_called("floor"), [{}] * 99).runs), 4)

    def test_paths_and_addresses_are_not_recorded(self):
        trial = plan.Trial("own", "towns", 1, options=("--world", "/secret", "--source", "secret"))
        self.assertNotIn("secret", repr(carry_out(plan.sweep(trial, [1]), [])))

    def test_a_larger_field_is_as_dense(self):
        small = {"width": 1024, "height": 1024, "start": {"width": 1024, "height": 1024}}
        text = programs.scaled_world(json.dumps({"maps": {"field": small}}), "field", 10)
        large = json.loads(text)["maps"]["field"]
        self.assertEqual(large["start"], {"width": large["width"], "height": large["height"]})
        self.assertAlmostEqual(large["width"] * large["height"] / 1024**2, 10, delta=0.1)

    def test_results_survive_a_file_and_render(self):
        results = Results({"cpus": "2"}, {
            name: carry_out(section_called(name), []) for name in ("floor", "towns-6000")})
        with tempfile.TemporaryDirectory() as folder:
            results.save(Path(folder, "results.json"))
            loaded = load(Path(folder, "results.json"))
        self.assertEqual(loaded, results)
        self.assertIn("| at most 1.2x | 1x (1 to 1, n=7) | met |", markdown.document(loaded))
        for chart in (charts.cpu(loaded), charts.p99(loaded)):
            self.assertIn("towns", "".join(ElementTree.fromstring(chart).itertext()))
