"""Checks of halo_f08 that a Fortran compiler makes: what it must accept, and what it must refuse."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CALLS_THAT_KEEP_AN_ARRAY = (
    "halo_plan_add_field(plan, grid, {}, width=1)",
    "halo_plan_add_send(plan, {}, 0)",
    "halo_field_rebind(field, {})",
    "halo_plan_start(plan, u, {})",
)
TEMPORARIES = ("u + 1", "(u)", "u([1, 3], :)", "transpose(u)")


def errors_in(compiler: list[str], lines: list[str]) -> str:
    """What the compiler says of a program, or nothing if it accepts it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "check.f90").write_text("\n".join(["program check", *lines, "end program check", ""]))
        run = subprocess.run([*compiler, "-c", "check.f90"], cwd=folder, capture_output=True, text=True, check=False)
    return run.stdout + run.stderr + "refused" if run.returncode != 0 else ""


def check_twins(compiler: list[str], headers: Path) -> str:
    """Every public C function has a twin of the same name."""
    source = "\n".join(header.read_text() for header in sorted(headers.glob("*.h")))
    functions = re.findall(r"^HALO_API\b[^(;]*?(\w+)\s*\(", source, re.MULTILINE)
    if "halo_plan_start" not in functions:
        return f"could not read the headers in {headers}"
    print(f"{len(functions)} functions")
    return errors_in(compiler, [f"use halo_f08, only: {name}" for name in functions])


def check_temporaries(compiler: list[str]) -> str:
    """An argument that could only be a temporary does not compile, where a variable does."""
    declarations = ["use halo_f08", "type(halo_plan) :: plan", "type(halo_grid) :: grid", "type(halo_field) :: field"]
    declarations.append("real :: u(3, 3)")
    good = [f"call {call.format('u(1:3:2, :)')}" for call in CALLS_THAT_KEEP_AN_ARRAY]
    bad = [f"call {call.format(array)}" for call in CALLS_THAT_KEEP_AN_ARRAY for array in TEMPORARIES]
    accepted = [f"accepted: {line}" for line in bad if not errors_in(compiler, [*declarations, line])]
    return errors_in(compiler, declarations + good) + "\n".join(accepted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["twins", "temporaries"])
    parser.add_argument("headers", type=Path)
    parser.add_argument("compiler", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    if arguments.check == "twins":
        errors = check_twins(arguments.compiler, arguments.headers)
    else:
        errors = check_temporaries(arguments.compiler)
    sys.exit(errors or 0)


if __name__ == "__main__":
    main()
