"""The heat example is right, and gives the same bits however it is split and wherever it runs."""

import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path
from unittest import mock

from launch import run


def heat(
    cells: int, steps: int, ranks: int, program: str = "halo-heat", *flags: str, picture: object = ""
) -> tuple[float, str]:
    """Gives the error and the checksum."""
    output = run(program, "--cells", cells, "--steps", steps, "--picture", picture, *flags, ranks=ranks).stdout
    error, checksum = re.search(r"largest error: (\S+).*\nchecksum: (\w+)", output).groups()
    return float(error), checksum


def pixel_rows(png: bytes) -> list[bytes]:
    chunks, at = {}, 8
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at : at + 4], "big")
        assert zlib.crc32(png[at + 4 : end]) == int.from_bytes(png[end : end + 4], "big")
        kind = png[at + 4 : at + 8]
        chunks[kind], at = chunks.get(kind, b"") + png[at + 8 : end], end + 4
    width, height = struct.unpack(">II", chunks[b"IHDR"][:8])
    data = zlib.decompress(chunks[b"IDAT"])
    assert len(data) == height * (width + 1)
    assert not any(data[:: width + 1]), "a row is filtered"
    return [data[row * (width + 1) + 1 : (row + 1) * (width + 1)] for row in range(height)]


class Host(unittest.TestCase):
    def test_same_bits_on_any_number_of_ranks(self) -> None:
        serial = heat(25, 40, 1)
        self.assertNotEqual(heat(25, 41, 1)[1], serial[1])
        for ranks in (2, 3, 8):
            self.assertEqual(heat(25, 40, ranks), serial, f"{ranks} ranks")

    def test_same_bits_from_the_sweep_on_any_number_of_threads(self) -> None:
        plain = heat(25, 41, 2, "halo-heat", "--plain")
        for threads, transport in ("1", "auto"), ("3", "auto"), ("2", "mpi"):
            settings = {"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive", "HALO_TRANSPORT": transport}
            with mock.patch.dict(os.environ, settings):
                self.assertEqual(heat(25, 41, 2), plain, f"{threads} threads, {transport}")

    def test_more_ranks_than_cells(self) -> None:
        self.assertEqual(heat(2, 3, 3), heat(2, 3, 1))

    def test_second_order(self) -> None:
        self.assertAlmostEqual(heat(32, 20, 2)[0] / heat(64, 80, 2)[0], 4, delta=0.3)


class Picture(unittest.TestCase):
    def test_a_full_disk_is_reported(self) -> None:
        errors = run("halo-heat", "--steps", 0, "--picture", "/dev/full", code=1).stderr
        self.assertIn("cannot write /dev/full: No space left", errors)

    def test_a_picture_that_cannot_be_written_is_refused_before_the_run(self) -> None:
        for picture in f"{os.devnull}/heat.png", "-":
            self.assertEqual(run("halo-heat", "--picture", picture, code=2).stdout, "")

    def test_picture_is_hottest_at_the_widest_spot(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            heat(40, 20, 3, picture=Path(folder, "heat.png"))
            rows = pixel_rows(Path(folder, "heat.png").read_bytes())
        y = next(y for y, row in enumerate(rows) if 255 in row)
        self.assertAlmostEqual(y / len(rows), 0.35, delta=0.03)
        self.assertAlmostEqual(rows[y].index(255) / len(rows), 0.35, delta=0.03)


class Device(unittest.TestCase):
    def test_same_bits_as_the_cpu(self) -> None:
        serial = heat(13, 12, 1)
        for ranks in (1, 3):
            self.assertEqual(heat(13, 12, ranks, os.environ["TEST_HEAT"]), serial, f"{ranks} ranks")

    def test_same_bits_from_a_graph(self) -> None:
        serial = heat(13, 11, 1)
        self.assertEqual(heat(13, 11, 1, "halo-heat", "--graph"), serial)
        self.assertEqual(heat(13, 11, 3, os.environ["TEST_HEAT"], "--graph"), serial)


def skip_without_gpu(program: str) -> None:
    errors = subprocess.run([program, "--cells=1", "--steps=0", "--picture="], capture_output=True, text=True).stderr
    if "no GPU is usable" in errors:
        print(errors)
        sys.exit(77)


if __name__ == "__main__":
    if "TEST_HEAT" in os.environ:
        skip_without_gpu(os.environ["TEST_HEAT"])
    unittest.main()
