#!/usr/bin/env python3
"""Measure the scripts in bench/model on a GPU, or compare the simulator's estimates with that.

A script ends with a paragraph of statements, one to a line, each of which is timed by itself.
"""

import argparse
import json
import math
import statistics
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent / "model"
SETS = ["calibration", "copies", "held-out"]
REPEATS = 11


def times(gridsh, device, name, spell, env=None, every=1):
    """For each statement of a set, the microseconds that SPELL(statement) reports."""
    setup, _, timed = (FOLDER / f"{name}.gsh").read_text().rpartition("\n\n")
    statements = timed.splitlines()[::every]
    script = [setup, "set check off", "sync"]
    for statement in statements:
        script += ["print 0", spell(statement)]
    output = subprocess.run(
        [gridsh, "--json", "--device", device],
        input="\n".join(script) + "\n",
        stdout=subprocess.PIPE,
        text=True,
        env=env,
        check=False,
    ).stdout
    found = []
    for event in map(json.loads, output.splitlines()):
        if event["event"] in ("error", "finding"):
            raise RuntimeError(f"{name}: {event}")
        if event["event"] == "value":
            found.append([])
        elif event["event"] in ("batch", "time") and found:
            found[-1].append(event["time_us"])
    return dict(zip(statements, map(statistics.median, found), strict=True))


def measure(gridsh, name):
    return times(gridsh, "gpu", name, lambda statement: f"{statement}\nsync\n" * REPEATS)


def compare(gridsh, name, env=None, every=1):
    """Rows of (statement, measured, estimated). `time` spares us running a whole launch."""

    def spell(statement):
        return f"{statement}\nsync" if name == "copies" else f"time {statement}"

    measured = json.loads((FOLDER / f"{name}.json").read_text())
    estimated = times(gridsh, "sim:H100", name, spell, env, every)
    return [(statement, measured[statement], time) for statement, time in estimated.items()]


def factors(rows):
    """How many times too long or too short each estimate is."""
    return [math.exp(abs(math.log(estimated / measured))) for _, measured, estimated in rows]


def report(name, rows):
    print(f"{'measured':>10} {'estimated':>10} {'ratio':>6}  {name}, in microseconds")
    for statement, measured, estimated in rows:
        print(f"{measured:10.1f} {estimated:10.1f} {estimated / measured:6.2f}  {statement}")
    off = factors(rows)
    within = ", ".join(f"{sum(f <= most for f in off)} within {most}" for most in (1.25, 1.5, 2))
    print(f"of {len(off)}: {within}; median {statistics.median(off):.2f}, worst {max(off):.2f}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gridsh")
    parser.add_argument("--set", choices=SETS, action="append", help="only this one")
    parser.add_argument("--measure", type=Path, metavar="FOLDER", help="write a GPU's times here")
    options = parser.parse_args()
    for name in options.set or SETS:
        if options.measure:
            measured = json.dumps(measure(options.gridsh, name), indent=1)
            (options.measure / f"{name}.json").write_text(measured + "\n")
        else:
            report(name, compare(options.gridsh, name))


if __name__ == "__main__":
    main()
