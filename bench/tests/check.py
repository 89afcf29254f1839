"""Runs halo-bench as a user would. Usage: check.py CLASS BENCH LAUNCHER..., where the launcher ends in its -n."""

import csv
import io
import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

GROUP, BENCH, *LAUNCHER = sys.argv[1:]
QUICK = "--seconds 0 --rounds 2"


def run(ranks: int, flags: str, *more: str) -> "subprocess.CompletedProcess[str]":
    command = [*LAUNCHER, str(ranks), BENCH, *flags.split(), *more]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


class Bench(unittest.TestCase):
    def output(self, ranks: int, flags: str, *more: str) -> str:
        done = run(ranks, flags, *more)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def report(self, ranks: int, flags: str) -> dict:
        return json.loads(self.output(ranks, f"{flags} --format json"))

    def assert_all_ran(self, report: dict, *excused: str) -> None:
        for case in report["cases"]:
            for result in case["results"]:
                if result["contestant"] not in excused:
                    self.assertIsNone(result["skipped"], (case["name"], result))


class Shapes(Bench):
    """The benchmark verifies each contestant itself, so these check that all of them ran."""

    def test_suite(self) -> None:
        for ranks in (1, 2):
            report = self.report(ranks, "--suite --scale 0.15 --verify-only")
            names = [case["name"] for case in report["cases"]]
            self.assertEqual(names, ["tiny", "plane", "cube", "strided", "slab", "weather", "big"])
            self.assert_all_ran(report)

    def test_odd_shapes(self) -> None:
        for ranks, flags, excused in [
            (4, "--grid 9x7x5 --split 2,1,2 --periodic 1,0,0 --width 2 --stencil star --fields 2", ()),
            (3, "--grid 7x4 --cut 0 --width 6,1 --type i16", ("dmda",)),
            (4, "--grid 5x4x3x5 --periodic 0,1,1,1 --width 1,0,2,1 --type c128 --fields 3", ("dmda",)),
            (3, "--cells 50 --periodic 0 --width 3", ()),
        ]:
            with self.subTest(flags):
                self.assert_all_ran(self.report(ranks, f"{flags} {QUICK} --no-overlap"), *excused)

    def test_windows_on_any_grid(self) -> None:
        """Blocks are uneven, and with five ranks some must wait for a core."""
        for ranks, flags in [
            (5, "--grid 23x6 --cut 0 --width 2,1 --fields 3 --type f32"),
            (2, "--grid 3x5x4 --cut 0 --width 4,1,2 --type i8"),
            (4, "--grid 9x7x5 --split 1,2,2 --width 0,1,2"),
            (4, "--grid 9x7x5 --split 2,2,1 --width 9,1,1 --periodic 1,1,0"),
        ]:
            with self.subTest(flags):
                self.assert_all_ran(self.report(ranks, f"{flags} --contestants window,window-direct {QUICK}"))

    def test_reverse(self) -> None:
        self.assert_all_ran(self.report(2, f"--mode reverse --scale 0.1 {QUICK} --no-overlap"))
        self.assert_all_ran(
            self.report(4, "--mode reverse --grid 7x5 --width 4 --stencil star --type i8 --verify-only")
        )

    def test_lists(self) -> None:
        for ranks in (1, 2, 3):
            self.assert_all_ran(self.report(ranks, f"--mode lists --scale 0.01 {QUICK} --no-overlap"))

    def test_pingpong(self) -> None:
        self.assert_all_ran(self.report(2, f"--mode pingpong --cells 3x4x5 --width 1,0,2 --type i16 {QUICK}"))
        self.assert_all_ran(self.report(2, "--mode pingpong --contestants mpi,halo --scale 0.1 --verify-only"))

    def test_commit(self) -> None:
        report = self.report(2, f"--mode commit --scale 0.001 {QUICK}")
        self.assertEqual([case["elements"] for case in report["cases"]], [100, 300, 1000])
        self.assert_all_ran(report)

    def test_brief(self) -> None:
        for ranks in (1, 2, 3):
            report = self.report(ranks, f"--mode brief --suite --steps 2 {QUICK}")
            self.assertEqual([case["bytes"] for case in report["cases"]], [1700 * 3 * 8])
            self.assert_all_ran(report)

    def test_growth(self) -> None:
        for ranks in (1, 3):
            report = self.report(ranks, "--mode growth --scale 0.01 --verify-only")
            self.assertEqual(len(report["cases"]), 11)
            for case in report["cases"]:
                self.assertEqual(case["shape"], f"--input {case['name']} --count {case['elements']}")
            self.assert_all_ran(report)


class Formats(Bench):
    def table_and_report(self, flags: str) -> "tuple[str, dict]":
        with tempfile.TemporaryDirectory() as folder:
            table = self.output(2, flags, "--json", f"{folder}/out.json")
            return table, json.loads(Path(folder, "out.json").read_text("utf-8"))

    def test_formats_agree_and_escape(self) -> None:
        name = 'a "<b>", & c'
        with tempfile.TemporaryDirectory() as folder:
            files = {kind: Path(folder, f"out.{kind}") for kind in ("csv", "json", "svg")}
            paths = [word for kind, path in files.items() for word in (f"--{kind}", str(path))]
            flags = f"--cells 8x6 --cut 1 {QUICK} --runs 2 --contestants halo,halo:transport=mpi:chunk=1k,expert,limit"
            table = self.output(2, flags, "--name", name, *paths)
            (case,) = json.loads(files["json"].read_text("utf-8"))["cases"]
            rows = list(csv.DictReader(io.StringIO(files["csv"].read_text("utf-8"))))
            chart = ElementTree.parse(files["svg"]).getroot()
        self.assertEqual((case["name"], case["elements"], case["bytes"]), (name, 10 * 8 - 8 * 6, 256))
        self.assertEqual(len(rows), 4)
        for index, result in enumerate(case["results"]):
            row = rows[index]
            self.assertEqual((row["case"], row["contestant"]), (name, result["contestant"]))
            self.assertAlmostEqual(float(row["median_us"]) / result["median_us"], 1, places=4)
            self.assertLessEqual(result["min_us"], result["median_us"])
            self.assertLessEqual(result["median_us"], result["max_us"])
            self.assertIn(f"  {result['contestant']} ", table)
        halo, _, expert, limit = case["results"]
        self.assertEqual(expert["buffer_bytes"], 2 * 2 * 10 * 8)
        self.assertTrue(0 <= halo["hidden"] <= 1)
        self.assertIsNone(limit["hidden"])
        self.assertLessEqual({name, "halo:transport=mpi:chunk=1k"}, {node.text for node in chart.iter()})

    def test_summary_is_the_geometric_mean(self) -> None:
        flags = f"--cases tiny,plane --contestants halo,expert,datatypes {QUICK} --no-overlap"
        report = self.report(2, flags)
        times = [[result["median_us"] for result in case["results"]] for case in report["cases"]]
        summary = {row["against"]: row["speed"] for row in report["summary"]}
        self.assertAlmostEqual(summary["best"], math.sqrt(math.prod(min(t[1:]) / t[0] for t in times)))
        self.assertAlmostEqual(summary["expert"], math.sqrt(math.prod(t[1] / t[0] for t in times)))
        self.assertFalse(report["thread_multiple"])

    def test_windows_are_reported_apart(self) -> None:
        flags = f"--cases tiny,plane --contestants halo,halo-alloc,datatypes,window,window-direct {QUICK} --no-overlap"
        table, report = self.table_and_report(flags)
        speeds = []
        for case in report["cases"]:
            halo, alloc, datatypes, window, direct = (result["median_us"] for result in case["results"])
            speeds.append((window / halo, min(window, direct) / alloc))
            self.assertAlmostEqual(case["results"][0]["speed"], datatypes / halo)
            for who in (0, 1):
                self.assertAlmostEqual(case["results"][who]["window_speed"], speeds[-1][who])
        summary = {row[0]: row[3:5] for row in map(str.split, table.split("(lowest)")[-1].splitlines())}
        for who, name in enumerate(["halo", "halo-alloc"]):
            first, second = (speed[who] for speed in speeds)
            self.assertEqual(summary[name], [f"{math.sqrt(first * second):.2f}x", f"{min(first, second):.2f}x"])
        self.assertEqual({row["against"] for row in report["summary"]}, {"best", "datatypes"})

    def test_tasks_give_a_ratio_of_times(self) -> None:
        for flags, name in [("--mode brief", "halo"), ("--mode growth --input faces --count 20", "10n")]:
            table, report = self.table_and_report(f"{flags} {QUICK}")
            baseline, halo = (result["median_us"] for result in report["cases"][0]["results"])
            ratio = f"{halo / baseline:.2f}x"
            self.assertRegex(table, rf"\n  {name} .* {ratio} +-\n")
            self.assertIn(f"Time ratio of {name}: {ratio}", table)

    def test_threads_only_when_asked(self) -> None:
        for options, expected in [("Progress = Thread", True), ("host_free=yes", True), ("host_free=off", False)]:
            flags = ["--contestants", f"halo:{options}"]
            report = json.loads(self.output(2, "--cases tiny --verify-only --format json", *flags))
            self.assertEqual(report["thread_multiple"], expected, options)
            self.assert_all_ran(report)


class Flags(Bench):
    def test_help_version_and_list(self) -> None:
        self.assertEqual(self.output(2, "--help").count("Usage:"), 1)
        self.assertRegex(self.output(1, "--version"), r"^halo-bench \d+\.\d+\.\d+\n$")
        self.assertIn("--components 5", self.output(1, "--mode lists --list"))

    def test_shared_options_reach_a_context_of_its_own(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            flags = "--mode pingpong --cells 4 --contestants halo:message_strategy=pack --verify-only"
            self.output(2, flags, "--options", f"trace={folder}/trace")
            self.assertEqual(len(list(Path(folder).iterdir())), 2)

    def test_a_refused_run_leaves_files_as_they_were(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "old").write_text("precious")
            done = run(1, "--split 3", "--csv", f"{folder}/old", "--json", f"{folder}/new")
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertEqual([path.read_text() for path in Path(folder).iterdir()], ["precious"])

    def test_bad_flags_get_one_message(self) -> None:
        for flags, words in [
            ("--cells 8x0", "8x0"),
            ("--cells 8x8 --width 1,1,1", "3 numbers"),
            ("--split 3,1,1", "number of ranks is 2"),
            ("--cells 100000x100000x100000", "memory"),
            ("--mode lists --width 2", "--width"),
            ("--cases tine", "tiny"),
            ("--contestants halo:transprot=mpi", "transport"),
            ("--json -", "--format"),
            (f"--json {os.devnull}/out.json", "cannot write"),
        ]:
            with self.subTest(flags):
                done = run(2, flags)
                messages = [line for line in done.stderr.splitlines() if line.startswith("halo")]
                self.assertEqual((done.returncode, len(messages)), (2, 1), done.stderr)
                self.assertIn(words, messages[0])


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], GROUP])
