"""Every program answers --help, --version and a bad flag, once however many ranks there are."""

import os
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


if __name__ == "__main__":
    unittest.main()
