#!/usr/bin/env python3
"""How quickly the shell answers on a GPU, beside CuPy and a compiled program in the same run.

Usage: bench/shell.py [PATH-TO-GRIDSH]. It needs a GPU, CuPy and nvcc. Every figure is a median.
"""

import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
GRIDSH = sys.argv[1] if len(sys.argv) > 1 else HERE.parent / "build" / "gridsh"
ARRAYS = "int a[] = {1, 2, 3, 4, 5}\nint b[5] = 10 * (i + 1)\nint c[5]\n"

CUPY = """
import sys, cupy
a = cupy.asarray([1, 2, 3, 4, 5], dtype="int32")
b = cupy.asarray([10, 20, 30, 40, 50], dtype="int32")
c = cupy.empty(5, dtype="int32")
for source in sys.stdin:
    cupy.RawKernel('extern "C" ' + source, "add")((1,), (5,), (c, a, b))
    print(c.get(), flush=True)
"""


def new_kernel():
    """One that no cache has seen."""
    return (
        "__global__ void add(int *c, const int *a, const int *b) { int i = threadIdx.x; "
        f"c[i] = a[i] + b[i] + {random.randrange(1 << 30)}; }}\n"
    )


class Process:
    def __init__(self, *command):
        self.begun = time.perf_counter()
        self.child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def send(self, text):
        self.child.stdin.write(text)
        self.child.stdin.flush()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.stdin.close()
        self.child.wait()
        time.sleep(0.5)  # so that the next process does not pay for this one's context


class Cupy(Process):
    def __init__(self):
        super().__init__(sys.executable, "-c", CUPY)

    def run_kernel(self, source):
        self.send(source)
        assert self.child.stdout.readline().startswith("[")


class Shell(Process):
    def __init__(self, check="off"):
        super().__init__(GRIDSH, "--json", "--keep-going", "--device", "gpu")
        self.compiles = 0
        self.send(f"set check {check}\n{ARRAYS}")

    def until(self, wanted):
        for line in self.child.stdout:
            event = json.loads(line)
            self.compiles += event["event"] == "compile" and not event["cached"]
            if event["event"] == wanted:
                return event
            assert event["event"] not in ("error", "finding"), event
        raise EOFError

    def ask(self, statements, wanted="value"):
        self.send(statements + "\n")
        return self.until(wanted)

    def run_kernel(self, source):
        self.ask(source + "add<<<1, 5>>>(c, a, b)\nprint c")


def seconds(action, *args):
    begun = time.perf_counter()
    action(*args)
    return time.perf_counter() - begun


def first_result(start, source=None):
    with start() as process:
        process.run_kernel(source or new_kernel())
        return time.perf_counter() - process.begun


def edits(start):
    with start() as process:
        return statistics.median([seconds(process.run_kernel, new_kernel()) for _ in range(21)])


def launch_loop():
    with Shell() as shell:
        shell.send(
            "float x[1024] = 0, y[1024] = 0, z[1024]\nevent start, stop\n"
            "__global__ void add(float *c, const float *a, const float *b)"
            "{ c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x]; }\n"
        )
        loop = (
            "record start\nfor (int n = 0; n < 1000; n++) add<<<1, 1024>>>(z, x, y)\n"
            "record stop\nprint elapsed(start, stop)"
        )
        return statistics.median(shell.ask(loop)["value"] for _ in range(21))


def compiled_loop(folder):
    program = Path(folder) / "launch_loop"
    subprocess.run(["nvcc", "-arch=native", "-o", program, HERE / "launch_loop.cu"], check=True)
    return float(subprocess.check_output([program]))


def fill():
    with Shell() as shell:
        shell.ask("print a")
        statement = "float x[1 << 28] = i * 0.5f\nprint x[12345]"
        times = [seconds(shell.ask, statement) for _ in range(5)]
        status = Path(f"/proc/{shell.child.pid}/status").read_text()
        return statistics.median(times), int(status.split("VmHWM:")[1].split()[0]) / 1000


def recovery():
    """From a launch that faults to its report, and to the next result."""
    with Shell() as shell:
        shell.send("__global__ void stray(int *p) { p[1ll << 40] = 1; }\n")
        shell.run_kernel(new_kernel())
        pairs = []
        for _ in range(5):
            reported = seconds(shell.ask, "stray<<<1, 1>>>(c)", "finding")
            pairs.append((reported, reported + seconds(shell.ask, "print c")))
        return [statistics.median(column) for column in zip(*pairs, strict=True)]


def row(what, ours, unit, peer=None, name=""):
    versus = f"{name} {peer:.3g} {unit}; ratio {ours / peer:.2f}" if peer else ""
    print(f"{what:<44}{ours:8.3g} {unit:<3} {versus}", flush=True)


def main():
    signal.alarm(300)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=folder, CUPY_CACHE_DIR=folder)
        starts = {"cupy": Cupy, "off": Shell, "auto": lambda: Shell("auto")}
        rounds = [{key: first_result(start) for key, start in starts.items()} for _ in range(7)]
        first = {key: statistics.median(r[key] for r in rounds) for key in starts}
        row("Start to first result", first["auto"], "s", first["cupy"], "CuPy")
        row("  with checks off", first["off"], "s", first["cupy"], "CuPy")

        edit = {key: edits(start) * 1e3 for key, start in starts.items()}
        row("Edited kernel to result, checks off", edit["off"], "ms", edit["cupy"], "CuPy")
        row("  with checks on", edit["auto"], "ms", edit["off"], "off")

        seen = new_kernel()
        first_result(starts["auto"], seen)
        with Shell("auto") as shell:
            shell.run_kernel(seen)
            row("Start to result of a kernel seen before", time.perf_counter() - shell.begun, "s")
            row("  compiles", shell.compiles, "")

        row("1000 launches between two events", launch_loop(), "ms", compiled_loop(folder), "C++")
        filling, megabytes = fill()
        row("Filling 2^28 floats", filling, "s")
        row("  the shell's peak memory", megabytes, "MB")
        reported, resumed = recovery()
        row("Illegal address to its report", reported, "s")
        row("  and to the next result", resumed, "s")


if __name__ == "__main__":
    main()
