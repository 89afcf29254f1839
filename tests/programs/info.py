"""halo-info reports the job, checks the routes, and shows splits."""

import math
import os
import re
import unittest
from xml.etree import ElementTree

from launch import run

SVG = "{http://www.w3.org/2000/svg}"


class Host(unittest.TestCase):
    def test_report(self) -> None:
        text = run("halo-info", ranks=3).stdout
        sections = {section.split()[0]: section for section in reversed(text.split("\n\n"))}
        self.assertIn("CUDA: ", sections["Build"])
        for rank in range(3):
            self.assertRegex(sections["Ranks"], rf"rank {rank}\b")
        self.assertIn("shm", sections["Routes"])
        self.assertEqual(text.count("transport=auto  ("), 1)

    def test_check(self) -> None:
        for ranks in (0, 3):
            text = run("halo-info", "--check", ranks=ranks).stdout
            for options in ("transport=mpi", "transport=shm", "transport=shm,single_copy=on"):
                self.assertRegex(text, rf"host +{options} +ok")

    def test_bad_variable_is_reported_once(self) -> None:
        errors = run("halo-info", ranks=2, code=2, HALO_TRANSPORT="smh").stderr
        self.assertEqual(errors.count('"smh"'), 1, errors)

    def test_check_fails_where_a_route_does(self) -> None:
        self.assertIn("FAILED", run("halo-info", "--check", code=1, HALO_CHUNK="none").stdout)


class Warnings(unittest.TestCase):
    @staticmethod
    def on(processors: int, ranks: int, **variables: str) -> str:
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(before)[:processors])
        try:
            text = run("halo-info", ranks=ranks, **{"OMP_NUM_THREADS": "1", **variables}).stdout
        finally:
            os.sched_setaffinity(0, before)
        return "".join(section for section in text.split("\n\n") if section.startswith("Warnings"))

    def test_none_for_a_sound_job(self) -> None:
        self.assertEqual(self.on(1, 0), "")

    def test_ranks_without_cores_of_their_own(self) -> None:
        self.assertRegex(self.on(1, 2), r"rank 0 is one of 2 ranks on 1 processor,.*\(2 of 2 ranks\)")
        if len(os.sched_getaffinity(0)) > 1:
            self.assertIn("rank 0 is not bound", self.on(2, 2))

    def test_lost_shared_memory(self) -> None:
        self.assertNotIn("shared memory", self.on(2, 2))
        text = self.on(2, 2, LD_PRELOAD=os.environ["TEST_NO_MEMFD"])
        self.assertRegex(text, "rank 0 has no shared memory, .*memfd_create")

    def test_threads_on_one_core(self) -> None:
        text = self.on(1, 0, OMP_NUM_THREADS="4,2", HALO_THREADS="2")
        self.assertIn("1 core for the 4 threads of OMP_NUM_THREADS", text)
        self.assertIn("1 core for the 2 threads of HALO_THREADS", text)
        ranks = os.cpu_count() or 1
        if ranks <= 8:  # a larger machine would need too many ranks to leave no core spare
            self.assertIn("with its progress thread", self.on(ranks, ranks, HALO_PROGRESS="thread"))


class Device(unittest.TestCase):
    def test_report_and_check(self) -> None:
        self.assertIn("\nRoutes of device arrays", run("halo-info", ranks=2).stdout)
        text = run("halo-info", "--check", ranks=2).stdout
        for options, way in (("gpu_ipc=off,gpu_aware=off", "pinned memory"), ("gpu_ipc=on", "IPC")):
            self.assertRegex(text, rf"device +{options} +ok, by {way}\n")


class Split(unittest.TestCase):
    def test_blocks_cover_the_grid(self) -> None:
        text = run("halo-info", "--grid", "10x7x9", "--ranks", 12, "--split", "0,2,0").stdout
        self.assertRegex(text, r"10 x 7 x 9 cells on 12 ranks, as \d x 2 x \d blocks")
        blocks = [re.findall(r"\[(\d+), (\d+)\)", line) for line in text.splitlines() if "[" in line]
        self.assertEqual(len(blocks), 12)
        self.assertEqual(sum(math.prod(int(end) - int(first) for first, end in block) for block in blocks), 630)

    def test_drawing_has_each_rank_in_a_place_of_its_own(self) -> None:
        title = '</text><script>&"'
        for grid, ranks in (("100", 3), ("37x29x23", 60), ("9x9x9x9", 16)):
            text = run("halo-info", "--grid", grid, "--ranks", ranks, "--svg", "-", "--title", title).stdout
            drawing = ElementTree.fromstring(text)
            self.assertEqual(drawing.find(f"{SVG}text").text, title)
            self.assertEqual(len({(box.get("x"), box.get("y")) for box in drawing.iter(f"{SVG}rect")}), ranks)

    def test_blocks_cover_the_cube(self) -> None:
        for n, ranks in ((10, 1), (10, 7), (1, 9)):
            text = run("halo-info", "--cube", n, "--ranks", ranks).stdout
            rows = re.findall(r"(\d+) +\d+ +(\d)  \[(\d+), (\d+)\) \[(\d+), (\d+)\)", text)
            blocks = [[int(number) for number in row] for row in rows]
            cells = [(p, x, y) for _, p, x0, x1, y0, y1 in blocks for x in range(x0, x1) for y in range(y0, y1)]
            self.assertEqual(sorted(cells), [(p, x, y) for p in range(6) for x in range(n) for y in range(n)])
            self.assertEqual(len({block[0] for block in blocks}) + text.count("none"), ranks)

    def test_cube_is_drawn_unfolded(self) -> None:
        flags, title = ("--cube", 12, "--ranks", 14, "--ranks-per-node", 4), '</text><script>&"'
        rows = [list(map(int, re.findall(r"\d+", line))) for line in run("halo-info", *flags).stdout.splitlines()[4:]]
        drawing = ElementTree.fromstring(run("halo-info", *flags, "--svg", "-", "--title", title).stdout)
        self.assertEqual(drawing.find(f"{SVG}text").text, title)
        origins = set()
        for box, (rank, node, panel, x0, x1, y0, y1) in zip(drawing.iter(f"{SVG}rect"), rows, strict=True):
            self.assertEqual((box[0].text, node), (f"rank {rank}, node {node}", rank // 4))
            x, y, width, height = (float(box.get(key)) / 16 for key in ("x", "y", "width", "height"))
            self.assertEqual((width, height), (x1 - x0, y1 - y0))
            origins.add((x - x0 - 12 * ((panel + 1) // 2), y + y1 + 12 * (panel // 2)))
        self.assertEqual(len(origins), 1)

    def test_mistakes_get_one_line(self) -> None:
        for flags, words in [
            ("--grid 8x8 --ranks 7 --split 2,2", "--split multiplies to 4, which is not the number of ranks, 7"),
            ("--grid 8x8 --ranks 7 --split 0,2", "--split multiplies to 2, which does not divide"),
            ("--periodic 1", "--periodic needs --grid"),
            ("--cube 8 --split 2", "--split needs --grid"),
            ("--cube 8 --grid 8", "--grid and --cube cannot both"),
            ("--cube 4000000000", "cells"),
            ("--grid 8 --title T", "--title needs --svg"),
            ("--grid 8 --svg - --options", "both have stdout"),
            ("--grid 8 --svg /", "cannot write /: Is a directory"),
        ]:
            result = run("halo-info", *flags.split(), code=2)
            self.assertRegex(result.stdout + result.stderr, rf"^halo-info: [^\n]*{words}[^\n]*\n$")


if __name__ == "__main__":
    unittest.main()
