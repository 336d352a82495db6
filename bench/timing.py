#!/usr/bin/env python3
"""How well `time` agrees with Nsight Compute, on the same launches in the same run.

Usage: bench/timing.py [PATH-TO-GRIDSH]. It needs a GPU, and ncu with the right to profile. It fails
if a kernel that takes over 300 us is more than 3% off.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
GRIDSH = sys.argv[1] if len(sys.argv) > 1 else HERE.parent / "build" / "gridsh"
REPEATS = 9

SETUP = f"""
set check off
load "{HERE / "timing.cu"}"
float a[1 << 27] = i % 97
float b[1 << 27] = i % 89
float c[1 << 27] = 1
float small[1 << 20] = i % 2
float sum[1] = 0
"""
LAUNCHES = [
    "add<<<1 << 19, 256>>>(c, a, b)",
    "scale_in_place<<<1 << 19, 256>>>(c, -1)",
    "transpose<<<dim3(256, 1024), dim3(32, 8)>>>(c, a, 8192)",
    "multiply<<<dim3(64, 64), dim3(16, 16)>>>(c, a, b, 1024)",
    "iterate<<<4096, 256>>>(small, 5000)",
    "iterate<<<1, 32>>>(small, 80000)",
    "total<<<1024, 256>>>(sum, a)",
]


def run(script, *wrapper):
    command = [*wrapper, GRIDSH, "--device", "gpu", "--json", "-c", SETUP + script]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout[-2000:] + done.stderr[-2000:])
    return done.stdout


def by_gridsh():
    lines = run("\n".join(f"time {launch}" for launch in LAUNCHES)).splitlines()
    return [event["time_us"] for event in map(json.loads, lines) if event["event"] == "time"]


def by_ncu():
    with tempfile.NamedTemporaryFile("r") as log:
        run(
            "\n".join(f"for (int r = 0; r < {REPEATS}; r++) {launch}" for launch in LAUNCHES),
            *("ncu", "--clock-control", "none", "--cache-control", "none"),
            *("--target-processes", "all", "--metrics", "gpu__time_duration.sum"),
            *("--csv", "--print-units", "base", "--log-file", log.name),
        )
        rows = csv.DictReader(line for line in log if line.startswith('"'))
        times = [float(row["Metric Value"].replace(",", "")) / 1e3 for row in rows]
    return [statistics.median(times[at : at + REPEATS]) for at in range(0, len(times), REPEATS)]


def main():
    missed = False
    print(f"{'launch':56} {'time':>7} {'ncu':>7}  ratio")
    for launch, ours, theirs in zip(LAUNCHES, by_gridsh(), by_ncu(), strict=True):
        print(f"{launch:56} {ours:7.1f} {theirs:7.1f}  {ours / theirs:.3f}")
        missed |= theirs > 300 and abs(ours / theirs - 1) > 0.03
    return missed


if __name__ == "__main__":
    sys.exit(main())
