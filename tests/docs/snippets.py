"""Usage: tests/docs/snippets.py BUILD [PAGE...]

Checks each C, C++, CUDA and Fortran block of the manual. A block passes as one of:

- a whole program, which is built against BUILD and run on two ranks;
- an excerpt of a source file of the repository, where a line that is only "..." (or a comment of it) skips lines;
- statements or definitions that compile. They may use the handles below, and whatever a comment on the line before
  the block declares: <!-- given: double *u; void interior(void); -->
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from links import PAGES, ROOT

BLOCK = re.compile(r"(?:<!-- given:((?:(?!-->).)*)-->\s*)?^ *```(c|cpp|cuda|fortran)\n(.*?)^ *```", re.S | re.M)
GAP = re.compile(r"^\s*(?:/\*|//|!)?\s*\.\.\.\s*(?:\*/)?\s*$", re.M)
PROGRAM = re.compile(r"^(int main\(|program \w)", re.M)
SUFFIX = {"c": ".c", "cpp": ".cpp", "cuda": ".cu", "fortran": ".F90"}

C_HEAD = """#include <halo/halo.h>
#ifdef __cplusplus
#include <halo/halo.hpp>
#include <vector>
#endif
#include <stdio.h>
#include <stdlib.h>
"""
C_HANDLES = """extern halo_context *ctx; extern halo_grid *grid; extern halo_plan *plan; extern halo_field *field;
extern void *stream; extern int rank;
"""
FORTRAN_HANDLES = """type(halo_context) :: ctx; type(halo_grid) :: grid; type(halo_plan) :: plan
type(halo_field) :: field; type(c_ptr) :: stream; integer :: rank
"""


def squeezed(code: str) -> str:
    return " ".join(code.split())


def is_excerpt(code: str, sources: list[str]) -> bool:
    pattern = re.compile(".*?".join(re.escape(squeezed(part)) for part in GAP.split(code)))
    return any(pattern.search(source) for source in sources)


def lifted(pattern: str, code: str) -> tuple[str, str]:
    """The lines that match, and the rest."""
    return "".join(re.findall(pattern, code, re.M | re.I)), re.sub(pattern, "", code, flags=re.M | re.I)


def units_around(language: str, given: str, code: str) -> list[str]:
    """The fragment as statements, and as definitions."""
    if language == "fortran":
        uses, code = lifted(r"^ *use[ ,].*\n", code)
        head = f"module snippet\nuse halo_f08\nuse mpi_f08\nuse iso_c_binding\nuse iso_fortran_env\n{uses}"
        head += f"implicit none\n{FORTRAN_HANDLES}contains\nsubroutine outer\n{given}\n"
        return [f"{head}{between}{code}end subroutine\nend module\n" for between in ("", "contains\n")]
    includes, code = lifted(r"^ *#include.*\n", code)
    head = C_HEAD + includes + C_HANDLES
    return [f"{head}int snippet(void) {{\n{given}\n{{\n{code}}}\nreturn 0;\n}}\n", f"{head}{given}\n{code}"]


def compiler(language: str, build: Path) -> list[str]:
    includes = [f"-I{ROOT}/include", f"-I{build}/include"]
    if language == "fortran":
        return ["mpifort", "-ffree-line-length-none", f"-I{build}/src/fortran/halo_fortran.modules"]
    if language == "cuda":
        return ["nvcc", "-ccbin=mpicxx", *includes]
    if shutil.which("nvcc"):
        includes.append(f"-isystem{Path(shutil.which('nvcc')).parents[1]}/include")
    strict = ["-Werror", "-Wall", "-Wno-unused", "-Wno-uninitialized", "-Wno-maybe-uninitialized"]
    return [*(["mpicc", "-std=gnu11"] if language == "c" else ["mpicxx", "-std=c++17"]), *strict, *includes]


def fault_of(language: str, given: str, code: str, build: Path, folder: Path) -> str:
    """Empty if the block is sound."""

    def run(*command: object) -> str:
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
        return f"exit code {result.returncode}\n{result.stdout}{result.stderr}" if result.returncode else ""

    def build_unit(unit: str, *flags: object) -> str:
        (folder / f"snippet{SUFFIX[language]}").write_text(unit)
        return run(*compiler(language, build), f"snippet{SUFFIX[language]}", *flags)

    if language != "cuda" and PROGRAM.search(code):
        libraries = [*build.glob("src/**/libhalo_fortran.so")] * (language == "fortran") + [build / "src/libhalo.so"]
        paths = [f"-Wl,-rpath,{library.parent}" for library in libraries]
        return build_unit(code, *libraries, *paths, "-lm") or run("mpiexec", "-n", "2", "./a.out")
    statements, definitions = units_around(language, given, code)
    fault = build_unit(statements, "-c")
    return fault if fault and build_unit(definitions, "-c") else ""


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    files = [path for name in ("src", "include", "examples", "tests", "bench") for path in (ROOT / name).rglob("*.*")]
    sources = [squeezed(path.read_text()) for path in files if re.fullmatch(r"\.([ch](pp)?|cu|[fF]90)", path.suffix)]
    passed = failed = 0
    for page in map(Path, sys.argv[2:] or PAGES):
        text = page.read_text()
        for block in BLOCK.finditer(text):
            given, language, code = block.groups("")
            fault = ""
            if not is_excerpt(code, sources):
                with tempfile.TemporaryDirectory() as folder:
                    fault = fault_of(language, given, code, Path(sys.argv[1]).resolve(), Path(folder))
            if fault:
                print(f"{page}:{len(text[: block.start(3)].splitlines())}: no excerpt of a source file, and {fault}")
            passed, failed = passed + (not fault), failed + bool(fault)
    print(f"snippets: {passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
