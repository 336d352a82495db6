#!/usr/bin/env python3
"""What the checks cost: in speed beside plain C, in memory, and in the wait for an edited kernel.

    bench/checks.py [path/to/gridsh]

Every time is the least, or the median, of a few runs, so use a machine that is otherwise idle.
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from simulator import GRIDSH, KERNELS, MATMUL, plain_c, row, share, simulated, table

EDITS = 25


def compare_speed(folder):
    table("Kernel, every check on", "n", "C, ms", "One core, ms", "Speed / C's")
    for kernel in [MATMUL] + [kernel for kernel in KERNELS if kernel is not MATMUL]:
        c, checked = plain_c(folder, kernel), simulated(kernel, check="on", runs=3)
        row(kernel.name, kernel.n, f"{c.ms:.1f}", f"{checked.ms:.0f}", share(c.ms / checked.ms))


def compare_memory():
    """The second launch is the costlier: it keeps the first one's record in case it fails."""
    table("Kernel", "Touched, MB", "More memory with checks, MB", "Ratio")
    by_name = {kernel.name: kernel for kernel in KERNELS}
    for name, floats in [("add", 3), ("reduce", 1), ("stencil", 2), ("matmul", 3)]:
        kernel = replace(by_name[name], n=768) if name == "matmul" else by_name[name]
        touched = 4 * floats * kernel.n ** min(kernel.power, 2) / 2**20
        off, on = (simulated(kernel, check=check, runs=1).megabytes for check in ("off", "on"))
        row(name, f"{touched:.0f}", f"{on - off:.0f}", f"{(on - off) / touched:.1f}")


class Shell:
    """A running gridsh, with a cache of its own so that every edit is really compiled."""

    def __init__(self, cache, check):
        self.process = subprocess.Popen(
            [GRIDSH, "--json"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "XDG_CACHE_HOME": str(cache)},
        )
        self.ask(f"set check {check}; float a[1024] = i; float c[1024]; print 0")

    def ask(self, statements):
        """Milliseconds until STATEMENTS print their value."""
        start = time.perf_counter()
        print(statements, file=self.process.stdin, flush=True)
        while json.loads(self.process.stdout.readline())["event"] != "value":
            pass
        return (time.perf_counter() - start) * 1e3

    def edit(self, number):
        return self.ask(
            "__global__ void scale(float *c, const float *a, int n) {"
            " int i = blockIdx.x * blockDim.x + threadIdx.x;"
            f" if (i < n) c[i] = {number}.5f * a[i]; }}\n"
            "scale<<<4, 256>>>(c, a, 1024); print c[1]"
        )


def compare_edits(folder):
    shells = [Shell(folder / check, check) for check in ("off", "auto")]
    times = [[shell.edit(number) for shell in shells] for number in range(EDITS)]
    for shell in shells:
        shell.process.communicate()
    off, checked = map(statistics.median, zip(*times, strict=True))
    table("An edited kernel to its result: checks off, ms", "Checked, ms", "Ratio")
    row(f"{off:.0f}", f"{checked:.0f}", f"{checked / off:.2f}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        compare_edits(Path(folder))
        compare_memory()
        compare_speed(Path(folder))


if __name__ == "__main__":
    main()
