"""Each public C function has a Python form, or a reason to have none."""

import re
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).parents[3]

UNBOUND = {
    "halo_view_dense halo_view_slice halo_view_permute halo_view_is_contiguous halo_view_copy halo_datatype_size": (
        "the arrays' own libraries do that"
    ),
    "halo_status_name": "each status is a class of exception",
    "halo_error_count_from": "Python counts from 0",
    "halo_grid_create halo_grid_create_cube halo_plan_add_field": "a more general call that is bound does the same",
    "halo_grid_preview*": "they serve halo-info, which shows a split without running it",
    "halo_plan_field_count": "the plan counts the arrays that it keeps alive",
    "halo_plan_rebind_array": "Plan.rebind takes any number of pairs",
    "halo_message_send halo_message_recv halo_message_sendrecv halo_request_wait*": (
        "they may block in MPI, where Ctrl-C cannot end them; Request.wait tests instead"
    ),
    "halo_message_*bcast halo_message_*reduce halo_message_*gather halo_message_*scatter halo_message_*alltoall": (
        "mpi4py has the collectives, and Grid.gather, Grid.scatter and sources move strided arrays"
    ),
}


def read(pattern):
    return "".join(path.read_text() for path in ROOT.glob(pattern))


def test_each_c_function_is_bound_or_excused():
    public = set(re.findall(r"^HALO_API [^(;]*?(halo_\w+)\(", read("include/halo/*.h"), re.M))
    calls = "".join(path.read_text() for path in ROOT.glob("python/core/*.pxi") if path.name != "declarations.pxi")
    bound, patterns = set(re.findall(r"\b(halo_\w+)\(", calls)), " ".join(UNBOUND).split()
    excused = {name for name in public for pattern in patterns if fnmatch(name, pattern)}
    assert len(public) > 100
    assert public - bound == excused
    assert all(any(fnmatch(name, pattern) for name in public) for pattern in patterns)


def test_each_bound_call_is_used_by_the_package():
    defined = set(re.findall(r"^def (\w+)\(", read("python/core/*.pxi"), re.M))
    assert defined == set(re.findall(r"^def (\w+)\(", read("python/halo4py/_core.pyi"), re.M))
    assert defined - set(re.findall(r"_core(?:\"\))?\.(\w+)", read("python/halo4py/*.py"))) == set()


def test_the_words_follow_the_enumerations():
    """A word's place in its list is its value in C, so a new member must go at the end of both."""
    header, source = read("include/halo/types.h"), read("python/halo4py/_arguments.py")
    renamed = dict(fortran="F", nearest="edge", mirror="symmetric", mirror_odd="negated_symmetric", c="C")
    renamed |= dict(mirror_center="reflect", mirror_center_odd="negated_reflect", mirror_value="dirichlet")
    for alias in "Order Stencil Op Side Wall Point Shared Pivot Stat".split():
        body = re.search(rf"typedef enum {{([^}}]*)}} halo_{alias.lower()}s?;", header)[1]
        members = re.findall(r"HALO_[A-Z]+_(\w+)", re.sub(r"/\*.*?\*/", "", body, flags=re.S))[alias == "Op" : -1]
        words = re.findall(r'"(\w+)"', re.search(rf"^{alias}: TypeAlias = Literal\[(.*?)\]", source, re.S | re.M)[1])
        assert words == [renamed.get(member.lower(), member.lower()) for member in members]
