"""scripts/gpu-report never passes a fallback, and puts each target beside its figure."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from launch import run

SCRIPT = Path(__file__).parents[2] / "scripts" / "gpu-report"
GEMM = "GEMM       0.02 s, 5e+04 GFLOP/s in one dense call on each rank; the multiply has 98.7% of that rate\n"
HEADER = "case,contestant,median_us,hidden,host_us,skipped\n"
ONE_RANK = HEADER + (
    "fields,halo,25,0.95,,\nfields,halo-blocking,20,,,\nfields,kernels,600,,,\nfields,fused,20,,,\n"
    "slab,halo-blocking,100,,,\nslab,limit,80,,,\n"
)


def report(part: str, files: dict[str, str], *flags: str) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        result = subprocess.run([sys.executable, SCRIPT, part, folder, *flags], capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


class Routes(unittest.TestCase):
    """On the simulator, with an MPI that is GPU-aware unless SIM_MPI_AWARE says no."""

    def judge(self, **variables: str) -> tuple[int, str]:
        return report("routes", {"halo-info.log": run("halo-info", "--check", ranks=2, **variables).stdout})

    def test_each_route_is_taken(self) -> None:
        self.assertEqual(self.judge(), (0, "IPC: ok\nIPC, host-free: ok\ndevice buffers: ok\npinned memory: ok\n"))

    def test_a_route_that_the_machine_lacks_is_not_tried(self) -> None:
        code, text = self.judge(SIM_MPI_AWARE="yes,no")
        self.assertEqual(code, 0, text)
        self.assertIn("device buffers: not tried: another rank's MPI says no", text)

    def test_a_fallback_fails(self) -> None:
        code, text = self.judge(HALO_CHECK="on")
        self.assertEqual(code, 1, text)
        self.assertIn("IPC: FAILED: not by IPC: ", text)

    def test_no_log_fails(self) -> None:
        self.assertEqual(report("routes", {})[0], 1)


class Targets(unittest.TestCase):
    def judge(self, host_free: str, *flags: str) -> tuple[int, str]:
        files = {"bench-1.csv": ONE_RANK, "bench-2.csv": HEADER + host_free, "cannon-gemm.log": GEMM}
        return report("targets", files, *flags)

    def test_figures(self) -> None:
        code, text = self.judge("fields,halo-host-free,90,,16.5,\n")
        self.assertEqual(code, 0, text)
        outcomes = ["30x, met", "1x, MISSED", "80%, MISSED", "16.5 us, MISSED", "95%, met", "98.7%, met"]
        self.assertEqual([line.split("  ")[-1].strip() for line in text.splitlines()], outcomes)

    def test_a_skipped_contestant_fails(self) -> None:
        code, text = self.judge('fields,halo-host-free,,,,"refused, for a reason"\n')
        self.assertEqual(code, 1, text)
        self.assertIn("NOT MEASURED: halo-host-free: refused, for a reason", text)

    def test_a_rehearsal_shows_no_times(self) -> None:
        code, text = self.judge("fields,halo-host-free,,,,\n", "--untimed")
        self.assertEqual((code, text.count("not timed")), (0, 6), text)


if __name__ == "__main__":
    unittest.main()
