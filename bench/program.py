#!/usr/bin/env python3
"""The times that a program measures on a GPU while gridsh records it, beside the same program built
by nvcc alone; and how long the checks then take.

Usage: bench/program.py [PATH-TO-GRIDSH]. It needs nvcc and a GPU. Every figure is a median.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).parent
GRIDSH = sys.argv[1] if len(sys.argv) > 1 else HERE.parent / "build" / "gridsh"
SOURCE = HERE / "program.cu"
ROUNDS = 5


def measure(command, figures):
    begun = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    ended = time.perf_counter()
    for line in done.stdout.splitlines():
        name, _, value = line.rpartition(": ")
        figures[name].append(float(value))
    figures["The whole run, with any checks"].append((ended - begun) * 1e6)


def main():
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "program"
        subprocess.run(["nvcc", "-arch=native", "-o", plain, SOURCE], check=True)
        commands = {"plain": [plain], "recorded": [GRIDSH, "--device", "gpu", SOURCE]}
        measure(commands["recorded"], defaultdict(list))  # which builds it
        figures = {key: defaultdict(list) for key in commands}
        for _ in range(ROUNDS):
            for key, command in commands.items():
                measure(command, figures[key])
    for name in figures["plain"]:
        plain, recorded = (statistics.median(figures[key][name]) for key in commands)
        print(f"{name:<54}{recorded:11.1f} us; nvcc {plain:11.1f} us; ratio {recorded / plain:.2f}")


if __name__ == "__main__":
    main()
