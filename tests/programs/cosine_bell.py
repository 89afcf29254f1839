"""The cosine bell conserves mass, converges, gives the same bits however it is split, and draws where it went."""

import math
import re
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

from heat import pixel_rows
from launch import run


class Report(NamedTuple):
    mass: float
    error: float
    checksum: str


def bell(cells: int, *flags: object, ranks: int = 0) -> Report:
    output = run("halo-cosine-bell", "--cells", cells, "--picture=", *flags, ranks=ranks).stdout
    mass, error, checksum = re.search(r"mass: (\S+),.*\n.*error: (\S+)\nchecksum: (\w+)", output).groups()
    return Report(float(mass), float(error), checksum)


class Solution(unittest.TestCase):
    def test_mass_is_the_bells_and_is_conserved(self) -> None:
        first, last = bell(20, "--turns", 0), bell(20)
        radius = 1 / 3
        exact = 1000 * math.pi * (1 - math.cos(radius) + (1 + math.cos(radius)) / (1 - (math.pi / radius) ** 2))
        self.assertAlmostEqual(first.mass / exact, 1, delta=0.01)
        self.assertAlmostEqual(last.mass / first.mass, 1, delta=1e-13)
        self.assertNotEqual(last.checksum, first.checksum)

    def test_error_falls_at_second_order(self) -> None:
        coarse, fine = bell(24).error, bell(48).error
        self.assertLess(fine, coarse / 4)
        self.assertLess(fine, 0.03)

    def test_bell_is_where_the_wind_takes_it(self) -> None:
        for tilt in (45, -80):  # after a whole turn, a bell that never moved would be right too
            self.assertLess(bell(24, "--turns", 0.4, "--tilt", tilt).error, 0.15)

    def test_same_bits_on_any_number_of_ranks(self) -> None:
        serial = bell(7)
        for ranks in (2, 5, 6, 7):
            self.assertEqual(bell(7, ranks=ranks), serial, f"{ranks} ranks")


class Picture(unittest.TestCase):
    def test_bell_passes_four_corners_of_the_unfolded_cube(self) -> None:
        n, pictures = 24, []
        with tempfile.TemporaryDirectory() as folder:
            for ranks in (0, 5):
                bell(n, "--picture", Path(folder, "bell.png"), ranks=ranks)
                pictures.append(pixel_rows(Path(folder, "bell.png").read_bytes()))
        self.assertEqual(pictures[0], pictures[1])
        rows = pictures[0]
        zoom = len(rows) // (3 * n + 4)
        self.assertEqual(sum(len(row) - row.count(0) for row in rows), 6 * (n * zoom) ** 2)

        def shade(panel: int, x: int, y: int) -> int:
            return rows[((3 - panel // 2) * (n + 1) - 1 - y) * zoom][((panel + 1) // 2 * (n + 1) + 1 + x) * zoom]

        # Each corner shows in three panels. The path crosses panels 1 and 4, and runs along an edge of the others.
        lit = [[(x, y) for x in (0, 1) for y in (0, 1) if shade(p, x * (n - 1), y * (n - 1)) > 100] for p in range(6)]
        north, south, falling = [(0, 1), (1, 1)], [(0, 0), (1, 0)], [(0, 1), (1, 0)]
        west, east = [(0, 0), (0, 1)], [(1, 0), (1, 1)]
        self.assertEqual(lit, [north, falling, west, east, falling, south])
        self.assertGreater(shade(4, n // 2, n // 2), 230)


if __name__ == "__main__":
    unittest.main()
