"""The examples in docstrings, and the blocks of the manual, run on every rank."""

import doctest
import re
from pathlib import Path

import halo4py as halo
import numpy as np
import pytest
from mpi4py import MPI

ROOT = Path(__file__).parents[3]
NAMES = {"halo": halo, "np": np, "MPI": MPI}


def documented():
    classes = [each for name in halo.__all__ if isinstance(each := getattr(halo, name), type)]
    bases = dict.fromkeys(base for each in classes for base in each.__mro__ if base.__module__.startswith("halo4py"))
    members = [member for base in bases for name, member in vars(base).items() if name[0] != "_"]
    return [halo, halo.options, *classes, *(getattr(member, "__func__", member) for member in members)]


def test_the_examples_in_docstrings():
    runner, parser = doctest.DocTestRunner(), doctest.DocTestParser()
    for each in documented():
        runner.run(parser.get_doctest(each.__doc__ or "", dict(NAMES), repr(each), None, 0))
    assert runner.failures == 0 and runner.tries > 30


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual(page):
    """A page's blocks run in turn, as one program. The tests of PyTorch run those that need it."""
    blocks, names = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M), {}
    assert blocks
    for block in blocks:
        if not re.search("torch|cupy", block):
            exec(block, names)
