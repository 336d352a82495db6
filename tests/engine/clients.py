"""The engine's two clients agree: random work goes through a script and through a whole program.

Results and findings are also held to what the generator knows of them. CLIENT_SEEDS=1-500 makes it
a long run.
"""

import functools
import os
import random
from collections import namedtuple

from tests import harness
from tests.cudart import stand_in

CASES = harness.SRCDIR / "tests" / "cases" / "engine"
FIRST, LAST = map(int, os.environ.get("CLIENT_SEEDS", "1-24").split("-"))
MISTAKES = "out-of-bounds", "uninitialised", "race", "stream-race"
STREAMS, ON_DEVICE, ARRAYS = 3, 4, 6  # stream 0 is the default one; the last arrays are pinned
WORD = 1 << 32

# A and B are arrays or events, N counts elements, and S is a stream.
Step = namedtuple("Step", "word a b n s", defaults=(0, 0, 0, 0))


def as_input(steps):
    """What steps.cu reads."""
    return "\n".join(" ".join(map(str, step)) for step in steps)


def statement(step):
    """What steps.cu does for STEP, in the shell's language."""
    word, a, b, n, s = step
    on, stream = (f" on s{s}", f"s{s}") if s else ("", "0")
    return {
        "device": f"unsigned a{a}[{n}]",
        "pinned": f"pinned unsigned a{a}[{n}]",
        "managed": f"managed unsigned a{a}[{n}]",
        "free": f"free a{a}",
        "memset": f"a{a} = {b * 0x01010101}u",
        "copy": f"copy a{b} to a{a} on {stream}",
        "record": f"record e{a}{on}",
        "wait": f"wait e{a}{on}",
        "begin": "if (true) {",  # outside such a block, the shell waits for the default stream
        "end": "}",
        "sync": "sync",
        "sync_stream": f"sync {stream}",
        "sync_event": f"sync e{a}",
        "elapsed": f"print elapsed(e{a}, e{b})",
        "digest": f"print sum(a{a} % 1009 * (i % 7 + 1))",
    }.get(word, f"{word}<<<{-(-n // 64)}, 64, 0, {stream}>>>(a{a}, a{b}, {n})")


class Work:
    """Random steps with no race among them, and the arrays that they leave."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.length = self.random.choice((50, 256, 1000))
        self.steps, self.arrays, self.events = [], {}, 0
        self.user = {}  # the stream that last used each array, since the device was idle
        for a in range(ARRAYS):
            self.add("device" if a < ON_DEVICE else "pinned", a, n=self.length)
            self.memset(a)
        for _ in range(2):
            self.round()

    def add(self, *fields, **named):
        self.steps.append(Step(*fields, **named))

    def record(self, s):
        self.events += 1
        self.add("record", self.events, s=s)
        return self.events

    def sync(self):
        self.add("sync")
        self.user.clear()

    def memset(self, a):
        """The shell's assignment is no work for a stream, so the device is idle around it."""
        byte = self.random.randrange(256)
        self.add("memset", a, byte, self.length)
        self.arrays[a] = [byte * 0x01010101] * self.length
        self.sync()

    def claim(self, array, s):
        """Put stream S after the last use of ARRAY. The default stream is in order with all."""
        other = self.user.get(array, 0)
        self.user[array] = s
        if other in (0, s) or s == 0:
            return
        match self.random.choice(("wait", "wait", "sync_event", "sync_stream")):
            case "wait":
                self.add("wait", self.record(other), s=s)
            case "sync_event":
                self.add("sync_event", self.record(other))
            case "sync_stream":
                self.add("sync_stream", s=other)

    def task(self):
        word = self.random.choice(("add", "churn", "copy"))
        a, b = self.random.sample(range(ARRAYS if word == "copy" else ON_DEVICE), 2)
        s = self.random.choice((0, 1, 1, 2, 2))
        self.claim(a, s)
        self.claim(b, s)
        self.add(word, a, b, self.length, s)
        to, source = self.arrays[a], self.arrays[b]
        if word == "copy":
            self.arrays[a] = source
        elif word == "add":
            self.arrays[a] = [(to[i] + source[i] + i) % WORD for i in range(self.length)]
        else:
            factor = 5 ** (source[0] % 256)
            self.arrays[a] = [(x * factor + (factor - 1) // 4) % WORD for x in to]

    def round(self):
        self.add("begin")
        start, ends = self.record(0), []
        for _ in range(self.random.randrange(3, 10)):
            self.task()
            ends.append(self.record(self.steps[-1].s))
        self.sync()
        self.add("end")
        for end in ends:
            self.add("elapsed", start, end)
        self.memset(self.random.randrange(ARRAYS))

    def plant(self, mistake):
        n = self.length
        if mistake == "out-of-bounds":
            self.add("add", 0, 1, n + 1, self.random.randrange(STREAMS))
        elif mistake == "uninitialised":
            self.add("device", ARRAYS, n=n)
            self.add("add", 0, ARRAYS, n, self.random.randrange(STREAMS))
        elif mistake == "race":
            self.add("collide", 0, 1, n, self.random.randrange(STREAMS))
        else:
            self.add(self.random.choice(("add", "copy")), 1, 2, n, 1)
            self.add("add", 0, 1, n, 2)
        self.sync()

    def digests(self):
        for a in range(ARRAYS):
            self.add("digest", a, n=self.length)
        return [
            sum(x % 1009 * (i % 7 + 1) for i, x in enumerate(self.arrays[a])) for a in range(ARRAYS)
        ]


class Clients(harness.Test):
    def setUp(self):
        super().setUp()
        if not harness.has_nvcc():
            self.skipTest("no nvcc")

    def by_script(self, steps, *options):
        events = ", ".join(f"e{number}" for number in range(64))
        opening = [f"load {CASES / 'steps.cu'}", "stream s1, s2", f"event {events}"]
        return self.json("\n".join(opening + [statement(step) for step in steps]), *options)

    def by_program(self, steps, *options):
        words = as_input(steps)
        run = harness.gridsh("--json", "-d", "sim", *options, "steps.cu", stdin=words, cwd=CASES)
        self.assertNotIn("Sanitizer", run.err)
        return run

    def by_recording(self, steps):
        """On a real GPU, where there is one."""
        words = as_input(steps)
        on_gpu = functools.partial(harness.gridsh, "--json", "-d", "gpu")
        run = (on_gpu if harness.has_gpu() else stand_in.gridsh)("steps.cu", stdin=words, cwd=CASES)
        self.assertNotIn("Sanitizer", run.err)
        self.assertNotIn("the checks end here", run.out)
        return run

    def printed(self, run, label):
        lines = "".join(event["text"] for event in run.events("output")).splitlines()
        return [float(line.split()[1]) for line in lines if line.startswith(label)]

    def test_results_and_times(self):
        for seed in range(FIRST, LAST + 1):
            with self.subTest(seed=seed):
                work = Work(seed)
                digests = work.digests()
                script, program = self.by_script(work.steps), self.by_program(work.steps)
                for run in script, program, self.by_recording(work.steps):
                    self.assertEqual((run.status, run.events("error", "finding")), (0, []))
                ours, theirs = script.values(), self.printed(program, "value")
                self.assertEqual(ours[-ARRAYS:], digests)
                self.assertEqual(theirs[-ARRAYS:], digests)
                for shell_ms, program_ms in zip(ours, theirs, strict=True):
                    self.assertAlmostEqual(shell_ms, program_ms, delta=1e-6)

    def test_findings(self):
        lines = (CASES / "steps.cu").read_text().splitlines()
        for seed in range(FIRST, LAST + 1, 3):
            mistake = MISTAKES[seed % len(MISTAKES)]
            (line,) = (
                number
                for number, text in enumerate(lines, 1)
                if mistake in text.partition("; // ")[2].split(", ")
            )
            with self.subTest(seed=seed, mistake=mistake):
                work = Work(seed)
                work.plant(mistake)
                for by in self.by_script, self.by_program, self.by_recording:
                    run = by(work.steps)
                    found = {(each["kind"], each["line"]) for each in run.events("finding")}
                    self.assertEqual((run.status, found), (1, {(mistake, line)}))

    def test_the_memory_limit(self):
        limit = 1 << 20
        for seed in range(FIRST, LAST + 1, 6):
            chance = random.Random(seed)
            steps, live, refused = [], {}, []
            for a in range(40):
                room = (limit - 4 * sum(step.n for step in live.values())) // 4
                n = max(chance.choice((room, room + 1, chance.randrange(limit // 8))), 1)
                steps.append(Step(chance.choice(("device", "pinned", "managed")), a, n=n))
                if n > room:
                    refused.append(a)
                else:
                    live[a] = steps[-1]
                if live and chance.random() < 0.5:
                    freed = live.pop(chance.choice(list(live)))
                    steps.append(Step("free", freed.a, int(freed.word == "pinned")))
            with self.subTest(seed=seed):
                errors = self.by_script(steps, "-k", f"--memory-limit={limit}").events("error")
                self.assertEqual(
                    [error["message"].partition(" needs ")[0] for error in errors],
                    [f"out of memory: a{a}" for a in refused],
                )
                program = self.by_program(steps, f"--memory-limit={limit}")
                self.assertEqual(self.printed(program, "refused"), refused)


class PartialWait(harness.Test):
    """A wait for one stream leaves the other's work running, on the simulator's clock too."""

    def test_the_host_goes_on_when_that_stream_ends(self):
        run = self.passes("""
        __global__ void spin(int *x, int n) { while (n--) *x = *x * 5 % 7; }
        int x[2] = 1
        stream s, t
        event start, slow, later
        record start
        spin<<<1, 1, 0, s>>>(x, 20000)
        record slow on s
        spin<<<1, 1, 0, t>>>(x + 1, 1)
        sync t
        spin<<<1, 1, 0, t>>>(x + 1, 1)
        record later on t
        print elapsed(start, later) < elapsed(start, slow) / 2
        """)
        self.assertEqual(run.values(), [1])


if __name__ == "__main__":
    harness.main()
