"""halo-cannon, run as a user would run it."""

import gzip
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from launch import BIN, run

SAMPLES = Path(__file__).parent / "samples"
SYMMETRIC = [[2.5, -1.25, 0], [-1.25, 2.5, -1.25], [0, -1.25, 1200.5]]
HERMITIAN = [[1, 2 + 1j, -3j], [2 - 1j, 4, 0.5], [3j, 0.5, -2]]
ARRAY = [[1, -4], [2, 5], [3, 6]]

Matrix = list[list[complex]]


def times(a: Matrix, b: Matrix) -> Matrix:
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]


def parse(text: str) -> Matrix:
    banner, sizes, *lines = (line.split() for line in text.splitlines())
    rows, columns = int(sizes[0]), int(sizes[1])
    assert len(lines) == (rows * columns if banner[2] == "array" else int(sizes[2]))
    matrix = [[0j] * columns for _ in range(rows)]
    for index, words in enumerate(lines):
        place = (index % rows, index // rows) if banner[2] == "array" else [int(words.pop(0)) - 1 for _ in "ij"]
        matrix[place[0]][place[1]] += complex(*map(float, words))
    return matrix


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.out = self.folder / "c.mtx"

    def multiply(self, *flags: object, ranks: int) -> tuple[Matrix, dict]:
        report = json.loads(run("halo-cannon", *flags, "--out", self.out, "--json", ranks=ranks).stdout)
        return parse(self.out.read_text()), report

    def require_failure(self, words: str, *flags: object, ranks: int = 2) -> None:
        """Every rank exits non-zero, the message comes once, and the output file is as it was."""
        self.out.write_text("precious")
        known = set(self.folder.iterdir())
        command = shlex.join(map(str, [BIN / "halo-cannon", "--out", self.out, *flags]))
        launcher = [*os.environ["TEST_MPIEXEC"].split(), str(ranks)]
        result = subprocess.run(
            [*launcher, "sh", "-c", f"{command} || echo failed"], capture_output=True, text=True, timeout=200
        )
        self.assertEqual(result.stdout.split(), ["failed"] * ranks, result.stderr)
        self.assertEqual(result.stderr.count(words), 1, result.stderr)
        self.assertEqual(self.out.read_text(), "precious")
        self.assertEqual(set(self.folder.iterdir()), known)


class Results(Case):
    def test_files(self) -> None:
        files = ["--a", SAMPLES / "hermitian.mtx", "--b", SAMPLES / "array.mtx", "--c", SAMPLES / "array.mtx"]
        expected = [[2j * x + y for x, y in zip(*rows)] for rows in zip(times(HERMITIAN, ARRAY), ARRAY)]
        self.assertEqual(self.multiply(*files, "--alpha", "0,2", ranks=4)[0], expected)
        self.assertEqual(self.multiply(*files, "--alpha", "0,2", "--block", 2, "--repeat", 2, ranks=3)[0], expected)

    def test_any_number_of_ranks_has_the_same_seeded_matrices(self) -> None:
        for mode in [], ["--block", 3, "--occupancy", 0.4]:
            flags = ["--size", "150,130,21", "--values", "integers", "--beta", 2, *mode]
            alone, shared = (self.multiply(*flags, ranks=ranks)[0] for ranks in (1, 2 if mode else 6))
            self.assertEqual(alone, shared)
            self.assertGreater(len({x for row in alone for x in row}), 50)

    def test_output_replaces_what_a_link_leads_to(self) -> None:
        target = self.folder / "target.mtx"
        target.write_text((SAMPLES / "symmetric.mtx").read_text())
        target.chmod(0o640)
        self.out.symlink_to(target)
        self.multiply("--a", self.out, "--b", self.out, ranks=1)
        self.assertEqual(parse(target.read_text()), times(SYMMETRIC, SYMMETRIC))
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)

    def test_output_through_a_link_to_a_new_file_with_a_long_name(self) -> None:
        self.out.symlink_to("c" * 250)
        self.multiply("--size", 2, ranks=1)
        self.assertEqual(len(parse((self.folder / ("c" * 250)).read_text())), 2)

    def test_output_to_a_redirected_stdout_keeps_what_is_there(self) -> None:
        self.out.write_text("precious\n")
        with self.out.open("a") as log:
            command = [BIN / "halo-cannon", "--size", "2", "--out", "/dev/stdout"]
            subprocess.run(command, stdout=log, stderr=subprocess.DEVNULL, check=True, timeout=200)
        self.assertRegex(self.out.read_text(), "^precious\n%%MatrixMarket")

    def test_the_check_passes_the_largest_and_smallest_numbers(self) -> None:
        a, b = self.folder / "a.mtx", self.folder / "b.mtx"
        for x, y in (1, 1.7e308), (1.7e308, 1), (1e300, 5e-324):
            a.write_text(f"%%MatrixMarket matrix array real general\n1 1\n{x}\n")
            b.write_text("%%MatrixMarket matrix array real general\n1 40\n" + f"{y}\n" * 40)
            self.assertEqual(self.multiply("--a", a, "--b", b, ranks=1)[0], [[x * y] * 40])

    def test_compare_and_progress(self) -> None:
        result = run("halo-cannon", "--size", 70, "--type", "c64", "--compare", "--json", "--progress", 0, ranks=2)
        report = json.loads(result.stdout)
        self.assertAlmostEqual(report["gflops"] * report["seconds"], 8e-9 * 70**3)
        self.assertEqual(report["bytes_sent"], 70 * 70 * 8)
        self.assertGreater(report["local_seconds"], 0)
        self.assertEqual(bool(report["pdgemm_seconds"]), os.environ["TEST_SCALAPACK"] == "ON")
        self.assertIn("multiplying: 50%", result.stderr)

    def test_a_filtered_run_passes_its_check(self) -> None:
        flags = ["--size", 200, "--block", 8, "--occupancy", 0.5, "--values", "graded", "--filter", 1e-6]
        text = run("halo-cannon", *flags, ranks=2).stdout
        self.assertRegex(text, r"and [1-9]\d* filtered out(.|\n)*GFLOP/s(.|\n)*s waiting(.|\n)*passed")


class Failures(Case):
    def file(self, text: str) -> Path:
        path = self.folder / "in.mtx"
        path.write_text("%%MatrixMarket matrix " + text)
        return path

    def test_a_bad_line_after_many_good_ones(self) -> None:
        path = self.file("array real general\n200 200\n" + "1\n" * 30000 + "oops\n")
        self.require_failure('in.mtx:30003: "oops" is not a number', "--a", path, "--b", path, ranks=3)

    def test_shapes_that_do_not_match(self) -> None:
        files = ["--a", SAMPLES / "array.mtx", "--b", SAMPLES / "symmetric.mtx"]
        self.require_failure("symmetric.mtx:3: B is 3 by 3", *files)

    def test_headers_that_claim_too_much(self) -> None:
        path = self.file("array real general\n20000000 20000000\n1\n")
        self.require_failure("in.mtx:2: with 20000000 rows", "--a", path, "--b", path)
        path = self.file("coordinate real general\n9999 9999 4000000000000000\n")
        self.require_failure("GB of memory", "--a", path, "--b", path, "--block", 4, ranks=1)

    def test_a_file_far_shorter_than_its_header_takes_no_memory(self) -> None:
        path = self.file("array real general\n6000 6000\n1\n")
        command = [BIN / "halo-cannon", "--a", path, "--b", path]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            kilobytes = os.wait4(process.pid, 0)[2].ru_maxrss
            self.assertIn("in.mtx:3: the file ends after 1 of", process.communicate()[1])
        if "ASAN_OPTIONS" not in os.environ:  # the sanitizer has memory of its own
            self.assertLess(kilobytes * 1024, 6000 * 6000 * 8)

    def test_a_report_that_cannot_be_written(self) -> None:
        self.out.write_text("precious")
        with open("/dev/full", "w") as full:
            command = [BIN / "halo-cannon", "--size", "2", "--out", self.out]
            result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=200)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write the report", result.stderr)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["precious"])

    def test_a_result_that_fails_the_check(self) -> None:
        path = self.file("array real general\n1 1\n1e30\n")
        self.require_failure("row 1 of C is not finite", "--a", path, "--b", path, "--type", "f32")

    def test_an_output_that_cannot_be_written(self) -> None:
        self.require_failure("cannot write /dev/full: No space left", "--size", 99, "--out", "/dev/full")
        self.require_failure("No such file", "--out", self.folder / "missing" / "c.mtx", ranks=1)

    def test_commas_between_thousands(self) -> None:
        for flag in ("--size=1,000,000", "--alpha=1,000"):
            self.assertIn("thousands", run("halo-cannon", flag, code=2).stderr)

    def test_a_trace_that_cannot_be_written(self) -> None:
        self.assertIn("No space left", run("halo-cannon", "--size=9", code=1, HALO_TRACE="/dev/full").stderr)

    def test_flags_that_do_not_go_together(self) -> None:
        self.require_failure("needs both --a and --b", "--a", SAMPLES / "array.mtx", ranks=1)
        self.require_failure("can read stdin", "--a", "-", "--b", "-", ranks=1)
        files = ["--a", SAMPLES / "symmetric.mtx", "--b", SAMPLES / "symmetric.mtx"]
        self.require_failure("--seed is for seeded matrices", *files, "--seed", 2, ranks=1)
        self.require_failure("is complex, but --type is f32", "--alpha", "1,1", "--type", "f32", ranks=1)


class Sparse(Case):
    def test_listed_sizes_give_the_dense_product(self) -> None:
        flags = ["--size", "46,12,9", "--values", "integers", "--beta", 2]
        expected = self.multiply(*flags, ranks=0)[0]
        lists = ["--blocks", "13, 5 5\n", "--n-blocks", "4,2", "--k-blocks", "2,3,4"]
        result, report = self.multiply(*flags, *lists, "--gemm", ranks=3)
        self.assertEqual(result, expected)
        self.assertEqual((report["axis_blocks"], report["blocks"], report["block"]), ([6, 4, 3], [18, 12, 24], 13))
        self.assertAlmostEqual(report["gemm_share"], report["gflops"] / report["gemm_gflops"])
        self.assertEqual(bool(report["small_kernels"]), os.environ["TEST_XSMM"] == "ON")

    def test_bad_flags(self) -> None:
        self.require_failure("--k-blocks add up to 18, but K is 40", "--size", 40, "--k-blocks", "13,5")
        for flag, words in ("--blocks=13,,5", "size 2 of"), ("--blocks=2.5", '"2.5"'), ("--drop", "needs --filter"):
            self.assertIn(words, run("halo-cannon", flag, code=2).stderr)

    def test_drop(self) -> None:
        flags = ["--size", 60, "--block", 1, "--occupancy", 0.2, "--values", "graded", "--filter", 1e-4, "--alpha", 0.1]
        whole, before = self.multiply(*flags, ranks=2)
        result, after = self.multiply(*flags, "--drop", ranks=2)
        self.assertEqual(result, [[x if abs(x) >= 1e-4 else 0 for x in row] for row in whole])
        self.assertGreater(after["blocks_dropped"], 0)
        self.assertEqual(after["blocks"][2] + after["blocks_dropped"], before["blocks"][2])

    def test_threads_change_no_byte_of_the_output(self) -> None:
        flags = ["--size", "230,115,690", "--blocks", "13,5,5", "--occupancy", 0.7, "--out", self.out, "--json"]
        texts = set()
        for threads in 1, 3:
            report = json.loads(run("halo-cannon", *flags, OMP_NUM_THREADS=str(threads)).stdout)
            self.assertEqual(report["threads"], threads if os.environ["TEST_OPENMP"] == "ON" else 1)
            texts.add(self.out.read_text())
        self.assertEqual(len(texts), 1)


class Archives(Case):
    def test_input_and_output(self) -> None:
        a, out = self.folder / "a.mtx.gz", self.folder / "c.mtx.gz"
        a.write_bytes(gzip.compress((SAMPLES / "symmetric.mtx").read_bytes()))
        with a.open("rb") as stdin:
            command = [BIN / "halo-cannon", "--a", a, "--b", "-", "--out", out]
            subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL, check=True, timeout=200)
        self.assertEqual(parse(gzip.decompress(out.read_bytes()).decode()), times(SYMMETRIC, SYMMETRIC))

    def test_cut_and_damaged_archives(self) -> None:
        """Level 0 stores the text, so a changed byte is a wrong number, or a word, that only the checksum shows."""
        whole = gzip.compress(b"%%MatrixMarket matrix array real general\n200 200\n" + b"1\n" * 40000, 0)
        path = self.folder / "in.mtx.gz"
        cases = [(whole[:end], "cut short") for end in (5, len(whole) // 2, -1)]
        cases += [(whole.replace(b"1\n1", wrong + b"\n1", 1), "damaged") for wrong in (b"2", b"x")]
        for index, (data, fault) in enumerate(cases):
            path.write_bytes(data)
            words = f"in.mtx.gz: the gzip archive is {fault}"
            self.require_failure(words, "--a", path, "--b", path, ranks=1 + index % 2)

    def test_a_full_disk(self) -> None:
        out = self.folder / "full.gz"
        out.symlink_to("/dev/full")
        self.assertIn("No space left", run("halo-cannon", "--size", 3, "--out", out, code=1).stderr)


class Sign(unittest.TestCase):
    def test_the_sign_is_lapacks_and_stays_sparse(self) -> None:
        text = run("halo-cannon-sign", "--size", 460, "--band", 8, "--check", ranks=3).stdout
        self.assertIn("check      passed", text)
        occupancies = [float(x) for x in re.findall(r"^ +\d+ .* (\S+)$", text, re.MULTILINE)]
        self.assertGreater(len(occupancies), 3)
        self.assertLess(max(occupancies), 0.3)

    def test_a_filter_that_drops_everything(self) -> None:
        self.assertIn("does not converge", run("halo-cannon-sign", "--size", 46, "--filter", 9, code=1).stderr)


class Limits(unittest.TestCase):
    def test_a_limit_on_address_space_gives_a_result_or_a_message(self) -> None:
        for megabytes in (100, 200, 300, 400, 500, 4000):
            script = f'unset OPENBLAS_NUM_THREADS; ulimit -v {megabytes << 10}; exec "$0" --size 300'
            command = ["sh", "-c", script, BIN / "halo-cannon"]
            result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
            # The loader or MPI may be the first to run out, and fails in its own words.
            if "halo-cannon: " in result.stderr and "loading shared" not in result.stderr:
                self.assertRegex(result.stderr, "halo-cannon: .*memory", megabytes)
        self.assertEqual(result.returncode, 0, result.stderr)


class Device(Case):
    def test_the_gpu_gives_what_the_host_gives(self) -> None:
        flags = ["--size", "40,30,20", "--values", "integers"]
        device = ["--device", os.environ.get("TEST_GPU", "gpu")]
        run("halo-cannon", *flags, "--out", self.out, ranks=1)
        expected = parse(self.out.read_text())
        self.out.unlink()
        text = run("halo-cannon", *flags, *device, "--out", self.out, ranks=2).stdout
        self.assertEqual(parse(self.out.read_text()), expected)
        self.assertIn(f"{70 * 20 * 8 / 1e6} MB uploaded, {40 * 30 * 8 / 1e6} MB downloaded", text)
        if os.environ["TEST_JANSSON"] == "ON":
            report = self.multiply(*flags, *device, "--gemm", ranks=2)[1]
            self.assertAlmostEqual(report["gemm_share"], report["gemm_seconds"] / report["device_seconds"])
            self.assertLess(report["device_seconds"], report["seconds"])
            self.assertEqual((report["bytes_uploaded"], report["bytes_downloaded"]), (70 * 20 * 8, 40 * 30 * 8))


if __name__ == "__main__":
    unittest.main()
