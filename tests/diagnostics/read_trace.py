"""Reads the trace that reports_test.cpp has halo write: 500 exchanges on three ranks, of which rank 0 began late."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    events = json.load(file)["traceEvents"]

# Perfetto takes 0 for the idle task, and a thread's id for one that is unique on the machine.
processes = {e["args"]["name"]: e["pid"] for e in events if e["name"] == "process_name"}
threads = {(e["pid"], e["tid"]) for e in events}
assert all(pid > 0 and tid > 0 for pid, tid in threads), threads
assert len({tid for _, tid in threads}) == len(threads) == 6, threads
assert all((pid, pid) in threads for pid in processes.values()), threads

for rank in range(3):
    pid = processes[f"rank {rank}"]
    spans = sorted((e for e in events if e["ph"] == "X" and e["pid"] == pid), key=lambda e: e["ts"])
    phases = [span["cat"] for span in spans]
    assert phases[0] == "commit", phases[0]
    assert phases.count("pack") >= 500 and phases.count("unpack") >= 500, phases
    assert rank == 0 or "wait" in phases, phases
    assert all(span["name"] == span["cat"] + ' plan "a"b\\c\n\u00e9\ufffd"' for span in spans), spans[0]
    for earlier, later in zip(spans, spans[1:]):
        assert earlier["ts"] + earlier["dur"] <= later["ts"] + 0.002, (earlier, later)
