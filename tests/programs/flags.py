"""Every program notices a full disk, and answers --help, --version and a bad flag once on any number of ranks."""

import os
import subprocess
import tempfile
import unittest

from launch import BIN, run

PROGRAMS = sorted(path.name for path in BIN.glob("halo-*"))


class Flags(unittest.TestCase):
    def test_every_program(self) -> None:
        self.assertIn("halo-info", PROGRAMS)
        for program in PROGRAMS:
            with self.subTest(program):
                self.assertEqual(run(program, "--help", ranks=2).stdout.count("--version"), 1)
                self.assertEqual(run(program, "--version").stdout, f"{program} {os.environ['TEST_VERSION']}\n")
                refused = run(program, "--no-such-flag", ranks=2, code=2)
                self.assertEqual(refused.stderr.count("--no-such-flag"), 1, refused.stderr)

    def test_output_that_is_lost(self) -> None:
        runs = [[program, "--version"] for program in PROGRAMS]
        runs += [["halo-info", "--options"], ["halo-cg", "--size=4"], ["halo-heat", "--cells=4", "--picture="]]
        for program, *flags in runs:
            with self.subTest(program), open("/dev/full", "w") as full:
                result = subprocess.run([BIN / program, *flags], stdout=full, stderr=subprocess.PIPE, text=True)
                self.assertEqual(result.returncode, 1, flags)
                self.assertEqual(result.stderr.count(f"{program}: cannot write"), 1, result.stderr)

    def test_output_beyond_the_limit_on_files(self) -> None:
        with tempfile.TemporaryFile() as file:
            file.seek(1 << 31)
            command = ["bash", "-c", 'ulimit -f 1048576; exec "$0" --options', BIN / "halo-info"]
            result = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("cannot write", result.stderr)


if __name__ == "__main__":
    unittest.main()
