"""Runs halo's programs as a user would. CMakeLists.txt sets the TEST_* variables."""

import os
import subprocess
from pathlib import Path

BIN = Path(os.environ["TEST_BIN"])


def run(program: str, *flags: object, ranks: int = 0, code: int = 0, **variables: str) -> subprocess.CompletedProcess:
    """With no ranks, the program starts without mpiexec. Any exit code but `code` is a failure."""
    launcher = [*os.environ["TEST_MPIEXEC"].split(), str(ranks)] if ranks else []
    command = [*launcher, str(BIN / program), *map(str, flags)]
    result = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **variables}, timeout=200)
    if result.returncode != code:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result
