"""What needs a job of its own: the import, the end of MPI, and the programs."""

import subprocess
import sys
from pathlib import Path

import pytest

PYTHON = Path(__file__).parents[2]


def job(ranks, *arguments, folder=None):
    command = ["mpiexec", "-n", str(ranks), sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


HANDLES = """
import gc, sys
from mpi4py import MPI
import halo4py as halo
grid = halo.Grid(8, True, comm=halo.Context(stats=True))
u = grid.zeros(1)
plan, started = grid.plan(u, width=1, name="kept"), grid.plan(grid.zeros(1), width=1)
plan.exchange()
started.start()
"""

FINALIZE = """
started.finish()
MPI.Finalize()
for call in plan.exchange, lambda: halo.Grid(4), lambda: grid.update(u, width=1), grid.plan:
    try:
        call()
        sys.exit("a call has succeeded after MPI's end")
    except halo.StateError:
        pass
del grid, plan, started
gc.collect()
u += 1
"""


@pytest.mark.parametrize("ending", ["", FINALIZE], ids=["at exit", "after MPI.Finalize"])
def test_handles_may_be_left_to_the_end(ending):
    assert "kept" in job(2, "-c", HANDLES + ending).stderr  # in the statistics


def test_another_family_of_mpi_is_refused_at_import():
    program = """
import pathlib, sys
read = pathlib.Path.read_text
pathlib.Path.read_text = lambda path, *a, **k: "OtherMPI" if path.name == "mpi_family.txt" else read(path, *a, **k)
try:
    import halo4py
except ImportError as error:
    print(error, "halo4py._core" in sys.modules)
"""
    said = job(1, "-c", program).stdout
    assert "built with OtherMPI, but mpi4py uses" in said and "pip install" in said and said.endswith("False\n")


def test_the_example_gives_one_picture_on_any_number_of_ranks(tmp_path):
    for ranks in 1, 3:
        job(ranks, PYTHON / "examples/gray_scott.py", 100, f"{ranks}.png", folder=tmp_path)
    assert (tmp_path / "1.png").read_bytes() == (tmp_path / "3.png").read_bytes()


def test_the_benchmark_verifies_its_contestants():
    said = job(2, PYTHON / "bench/bench.py", "--scale", 0.1, "--seconds", 0).stdout
    assert "weather" in said and "geometric mean" in said and "grid.update adds" in said
