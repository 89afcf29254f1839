"""Usage: layers.py CHECKER. Shows scripts/check-layers small trees of sources, and sees which it refuses."""

import subprocess
import sys
import tempfile
from pathlib import Path


def expect(files: dict[str, str], fault: str) -> None:
    """An empty `fault` stands for a tree that passes."""
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            path = Path(root, "src", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        run = subprocess.run([sys.executable, sys.argv[1], root], capture_output=True, text=True, check=False)
    if run.returncode != bool(fault) or fault not in run.stdout:
        sys.exit(f"expected {fault or 'no fault'} for {files}, but got:\n{run.stdout}{run.stderr}")


def include(header: str) -> str:
    return f'#include "{header}"\n'


def define(name: str, body: str = "") -> str:
    return f"void {name}(void) {{\n    {body}\n}}\n"


CHAIN = {
    "plan/match/a.h": "void halo_a(void);\n",
    "plan/match/a.c": include("plan/match/b.h") + define("halo_a"),
    "plan/match/b.h": include("plan/match/c.h"),
    "plan/match/c.h": include("plan/spec/d.h") + "/* halo_a() calls this. */\nvoid halo_c(void);\n",
    "plan/spec/d.h": "",
    "plan/top.c": include("plan/match/a.h"),
}
expect(CHAIN, "")
expect(CHAIN | {"plan/match/c.c": include("plan/match/a.h")}, "a circle")
expect(CHAIN | {"plan/match/c.c": include("a.h")}, "a circle")
expect(CHAIN | {"plan/match/part_of_c.c": include("plan/match/a.h") + define("halo_c")}, "a circle")
expect(CHAIN | {"plan/spec/e.c": include("plan/match/a.h")}, "src/plan/spec may not use src/plan/match/a")
expect(CHAIN | {"plan/other/e.h": ""}, "src/plan/other has no place")
expect(CHAIN | {"core/e.c": include("plan/spec/d.h")}, "src/core may not use src/plan")

SHARED = {
    "core/shared.h": "void halo_a(void);\nvoid halo_b(void);\n",
    "core/a.h": "",
    "core/b.h": "",
    "core/a.c": include("core/shared.h") + define("halo_a", "halo_b();"),
}
expect(SHARED | {"core/b.c": include("core/shared.h") + define("halo_b")}, "")
expect(SHARED | {"core/b.c": include("core/shared.h") + define("halo_b", "halo_a();")}, "src/core/b.c calls halo_a")
