"""Every run at the prompt can be resumed, with the very values that it had."""

import json
import os
import random
import resource
import time

from tests import harness
from tests.shell.prompt import CTRL_U, Terminal
from tests.wire.go_between import NUMBERS

TWICE = "__global__ void twice(int *x) { x[threadIdx.x] *= 2; }"
COMPACT = [
    "int count[1] = 0",
    "__global__ void compact(int *out, int *count) { out[atomicAdd(count, 1)] = clock() + "
    "blockIdx.x * blockDim.x + threadIdx.x; }",
    "compact<<<len(out) / 256, 256>>>(out, count)",
]
OTHERS = [None, True, "", "(", "a,b", "x\n", "\033]0;title\a", "y" * 5000, [], [[]], [None], {}]


def slots(value):
    """Each (container, key) within VALUE."""
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def tamper_with_json(text, dice):
    value = json.loads(text)
    choices = list(slots(value))
    for container, key in dice.sample(choices, min(len(choices), 1 + len(choices) // 30)):
        old = container[key]
        if isinstance(old, (int, float)) and dice.random() < 0.9:
            container[key] = dice.choice(NUMBERS)
        elif isinstance(old, (str, list)) and dice.random() < 0.6:
            container[key] = dice.choice([old[: len(old) // 2], old[:-1], old[1:], old * 9])
        else:
            container[key] = dice.choice(OTHERS + NUMBERS)
    return json.dumps(value).encode()


class Resuming(harness.Test):
    def start(self, *statements, args=()):
        terminal = Terminal(self, "--json", *args)
        for statement in statements:
            terminal.enter(CTRL_U + statement)
        return terminal

    def ask(self, terminal, statement):
        lines = terminal.enter(statement).splitlines()
        return harness.Run(0, "\n".join(line for line in lines if line.startswith('{"')), "")

    def resume(self, script, option="--resume", **options):
        return self.json(script, "-k", option, env={"HOME": str(self.folder)}, **options)

    def notes(self, run):
        return " ".join(event["text"] for event in run.events("note"))

    def comes_back(self, terminal, probe):
        """Kill the shell. PROBE must then show what it would have, and nothing be lost."""
        expected = self.ask(terminal, probe).values()
        terminal.kill()
        run = self.resume(probe)
        self.assertEqual(run.events("error", "finding"), [])
        self.assertNotIn("unwritten", self.notes(run))
        self.assertEqual(run.values(), expected)
        return expected

    def folder_of(self, number):
        return self.folder / f".local/state/gridsh/runs/{number}"


@harness.on_each_device
class Values(Resuming):
    def test_random_numbers_and_those_still_to_come(self):
        work = ["print random(0, 1000)", "int x[4] = random(0, 1000)", "x = random(0, 9) / 0"]
        drawn = "print x, random(0, 1000000)"
        self.start(*work).kill()
        resumed = self.resume(drawn).values()
        self.assertEqual(resumed, self.ask(self.start(*work), drawn).values())

    def test_an_array_is_kept_under_a_digest_that_never_changes(self):
        def scramble(bits):
            for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
                bits = (bits ^ bits >> shift) * factor % 2**64
            return bits ^ bits >> 31

        data = bytes(range(1, 100))
        self.start("unsigned char x[99] = i + 1 + (now() < 0)").kill()
        words = [int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data), 8)]
        digest = sum(scramble((w + n * 0x9E3779B97F4A7C15) % 2**64) for n, w in enumerate(words, 1))
        (file,) = self.folder_of(1).glob("*.bin")
        self.assertEqual(file.name, f"{digest % 2**64 >> 1 | 1:x}-0-99x1.bin")

    def test_assignments_within_other_statements(self):
        work = ["int n = 1, x[2] = 0", "print n++", "n ? x[0] = 5 : 0", "expect n++ == 2"]
        self.assertEqual(
            self.comes_back(self.start(*work, "save s.gsh"), "print n, x"), [3, [5, 0]]
        )
        self.assertEqual(self.passes("source s.gsh\nprint n, x").values()[-2:], [3, [5, 0]])

    def test_compare_still_knows_the_results_of_an_earlier_launch(self):
        self.start(
            "__global__ void all(int *y) { y[threadIdx.x] = threadIdx.x + 1; }",
            "int y[4] = 0",
            "all<<<1, 4>>>(y)",
            "y[0] = 0",
        ).kill()
        run = self.resume("compare all<<<1, 4>>>(y), all<<<1, 1>>>(y)")
        self.assertEqual([event["agree"] for event in run.events("compare")], [False])

    def test_a_data_file_that_was_saved_over(self):
        self.write("d.csv", "1\n2\n3\n")
        terminal = self.start('int x[] = file("d.csv")', "x = x * 2", "save x d.csv")
        self.assertEqual(self.comes_back(terminal, "print x"), [[2, 4, 6]])

    def test_files_that_are_gone(self):
        data, code = self.write("d.csv", "1\n2\n"), self.write("k.cu", TWICE)
        self.start('int x[] = file("d.csv")', "load k.cu", "twice<<<1, 2>>>(x)").kill()
        data.unlink()
        code.unlink()
        self.assertEqual(self.resume("print x; run; print x").values(), [[2, 4], [4, 8]])

    def test_a_loaded_file_that_has_changed_counts_from_the_next_launch(self):
        self.write("k.cu", TWICE)
        self.start("int x[2] = i + 1", "load k.cu", "twice<<<1, 2>>>(x)").kill()
        self.write("k.cu", TWICE.replace("2;", "100;"))
        self.assertEqual(self.resume("print x; run; print x").values(), [[2, 4], [200, 400]])

    def test_a_loop_that_failed_or_was_interrupted(self):
        terminal = self.start("int x[4] = 0", "for (int t = 0; t < 5; t++) x[t] = 9", "long n = 0")
        terminal.press('while (1) if (++n == 5) printf("%s\\n", "go" "ing")\r')
        terminal.wait_for("going")
        terminal.press("\x03")
        terminal.wait_for("\n> ")
        self.assertEqual(self.comes_back(terminal, "print x, n")[0], [9, 9, 9, 9])

    def test_every_kind_of_name(self):
        terminal = self.start(
            "double nothing = NAN, tiny = -4.9e-324; unsigned long most = -1; int unset",
            "const int N = 3; dim3 shape(2, 3); float4 v = {1, 2, 3, now()}; half h = 0.1",
            "pinned short p[2][N]; p[1][2] = now() * 100; managed uchar3 m[1] = 7",
            "host int blank[2]",
            "__constant__ float c[2]; __device__ int d = 5;",
            "c = now(); d += 2",
            "float row[4] = now() + i; texture t = row linear; texture f = row fetch; row[0] = 1",
            "stream s[2]; event a, b; record a; record b; sync",
            "__global__ void look(float *out, cudaTextureObject_t t, cudaTextureObject_t f) "
            "{ out[0] = tex1D<float>(t, 1); out[1] = tex1Dfetch<float>(f, 0) + N + c[1] + d; }",
            "float out[2]; set grid shape.x - 1; set stream s[1]; run look(out, t, f)",
        )
        names = "nothing, tiny, most, shape, v, h, p, m, blank, c, d, out"
        self.comes_back(terminal, f"print {names}, elapsed(a, b), last.time_us")
        run = self.resume("float before[2] = out; out = 0; run; expect out == before")
        self.assertEqual(run.status, 0, run.out)

    def test_an_order_that_atomics_chose(self):
        terminal = self.start("int out[1 << 21] = 0", *COMPACT)
        self.comes_back(terminal, "print sum((long)out[i] * (i % 1000))")

    def test_a_large_array_is_saved_at_the_end_and_otherwise_made_again_or_named(self):
        self.write("d.csv", "1\n")
        work = ['int one[] = file("d.csv")', "int big[5 << 20] = one[0], plain[5 << 20] = i"]
        self.start(*work).leave()
        self.start(*work).kill()
        self.write("d.csv", "2\n")
        self.assertEqual(self.resume("print big[7], plain[7]", "--resume=1").values(), [1, 7])
        killed = self.resume("print big[7], plain[7], one", "--resume=2")
        self.assertEqual(killed.values(), [None, 7, [1]])
        self.assertRegex(self.notes(killed), r"big has no saved copy.* is now unwritten")

    def test_the_heap(self):
        work = [
            "__device__ int *block;",
            "__global__ void make(int n) { *(block = (int *)malloc(4)) = n; }",
            "__global__ void get(int *x) { *x = *block; }",
            "int x[1] = 0, n = 5; make<<<1, 1>>>(n)",
        ]
        self.assertEqual(self.comes_back(self.start(*work), "get<<<1, 1>>>(x); print x"), [[5]])
        self.start(*work, "n = now() * 1000; make<<<1, 1>>>(n)").kill()
        self.assertIn("block held addresses", self.notes(self.resume("list")))

    def test_on_another_device(self):
        self.start("int out[1 << 21] = 0", *COMPACT, "long total = sum((long)out[i] * i)").kill()
        run = self.resume("print total == sum((long)out[i] * i)", "--resume")
        self.assertEqual(run.values(), [1])
        run = harness.gridsh(
            *("-d", "sim:T4", "--resume", "-c", "expect total == sum((long)out[i] * i)"),
            env={"HOME": str(self.folder)},
        )
        self.assertEqual(run.status, 0, run.err)


class Code(Resuming):
    def test_an_edit_that_renamed_a_kernel(self):
        terminal = Terminal(self, EDITOR="sed -i s/twice/doubled/")
        for statement in TWICE, "edit twice", "save work.gsh":
            terminal.enter(statement)
        terminal.kill()
        for run in self.resume("list"), self.passes("source work.gsh; list"):
            self.assertEqual([row["name"] for row in run.events("names")[0]["names"]], ["doubled"])

    def test_bytes_that_are_not_utf8(self):
        (self.folder / "k.cu").write_bytes(b'__global__ void k(int *x) { *x = "\xe9"[0] & 255; }')
        self.start("load k.cu", "int x[1]").kill()
        (self.folder / "k.cu").unlink()
        self.assertEqual(self.resume("k<<<1, 1>>>(x); print x").values(), [[0xE9]])

    def test_export_and_sweep_know_the_earlier_statements(self):
        self.start("int n = 2", "int x[n] = i", "// Doubles.", TWICE, "twice<<<1, n>>>(x)").kill()
        run = self.resume("export p.cu; sweep n 2..8")
        self.assertEqual(run.status, 0, run.out)
        self.assertEqual(run.events("export")[0]["differences"], [])
        self.assertIn("twice<<<1, n>>>(x)", (self.folder / "p.cu").read_text())

    def test_an_export_says_so_when_the_statements_give_other_values(self):
        self.write("d.csv", "1\n")
        self.start('int x[] = file("d.csv")').kill()
        self.write("d.csv", "2\n")
        (difference,) = self.resume("export p.cu").events("export")[0]["differences"]
        self.assertIn("no longer give", difference["why"])

    def test_resuming_writes_no_file(self):
        self.start("int x[1] = 1", "for (int t = 0; t < 2; t++) { x += 1; save x x.csv }").kill()
        (self.folder / "x.csv").unlink()
        self.assertEqual(self.resume("print x").values(), [[3]])
        self.assertFalse((self.folder / "x.csv").exists())

    def test_a_lesson_and_the_work_behind_it(self):
        self.start("int mine = now() + 7", "lesson hello 3", TWICE, "int y[2] = 4").kill()
        run = self.resume("twice<<<1, 2>>>(y); print y; lesson end; print mine >= 7")
        self.assertEqual(run.values(), [[8, 8], 1])
        self.assertIn("step 3 of lesson hello", self.notes(run))
        self.assertIn("what you typed (twice, y)", self.notes(run))

    def test_more_statements_than_the_script_holds(self):
        self.write("long.gsh", "int n = 0\n" + f"n = n + 1{' ' * 2000} + 0\n" * 1300)
        self.assertEqual(self.comes_back(self.start("source long.gsh"), "print n"), [1300])

    def test_random_work(self):
        """The saved script gives the same values too, since nothing reads a file or a clock."""
        choices = [
            "x = random(0, 99)",
            "print random(0, 9)",
            "n += x[1] + random(0, 9)",
            "x[n % 6] = n",
            "int y[3] = n, z[n % 2] = 1",
            "for (int t = 0; t < n % 7; t++) x[t] += t",
            "twice<<<1, 1 + n % 6>>>(x)",
            "twice<<<1, 1 + n % 6, 0, s>>>(x); n++; sync",
            "if (n % 2) run",
            "if (n % 3) set seed n",
            "expect error: { n++; n = n / 0 }",
            "x = random(0, 9) / (n % 2)",
        ]
        for seed in range(4):
            with self.subTest(seed):
                dice = random.Random(seed)
                work = ["int n = 1, x[4] = 1, y[3]; stream s", TWICE, "twice<<<1, 1>>>(x)"]
                terminal = self.start(*work, *dice.choices(choices, k=25), "save work.gsh")
                expected = self.comes_back(terminal, "print n, x, y")
                script = self.json("source work.gsh; print n, x, y", "-k")
                self.assertEqual(script.values()[-3:], expected)


class Runs(Resuming):
    def numbers(self):
        return [run["number"] for run in self.resume("", "--resume=list").events("runs")[0]["runs"]]

    def let_a_tick_pass(self):
        """Runs are ordered by their files' times, which move in steps of some milliseconds."""
        time.sleep(0.05)

    def test_later_runs_and_other_shells_spare_earlier_ones(self):
        self.start("int x = 1").leave()
        second, third = self.start("int x = 2"), self.start("int x = 3")
        self.let_a_tick_pass()
        second.enter("x = 22")
        self.assertEqual(self.resume("print x").values(), [1])  # the latest that is not open
        third.leave()
        self.let_a_tick_pass()
        second.leave()
        self.assertEqual(self.numbers(), [2, 3, 1])
        for number, value in (1, 1), (2, 22), (3, 3):
            self.assertEqual(self.resume("print x", f"--resume={number}").values(), [value])

    def test_a_resumed_run_goes_on_unless_another_shell_has_it(self):
        self.start("int x = 1").leave()
        first = self.start("x = 2", args=["--resume", "1"])
        self.start("x += 10", args=["--resume=1"]).leave()
        first.leave()
        self.assertEqual(self.resume("print x; resume 1; print x", "--resume=2").values(), [12, 2])

    def test_reset_and_resume_keep_what_they_leave(self):
        terminal = self.start("int x = 1")
        self.assertIn("`resume 1` brings it back", self.notes(self.ask(terminal, "reset")))
        terminal.enter("int x = 2")
        self.assertEqual(self.ask(terminal, "resume 1; print x").values(), [1])
        self.assertEqual(self.ask(terminal, "resume 2; print x").values(), [2])

    def test_the_latest_twenty_are_kept(self):
        terminal = self.start(*(f"int x = {n}; reset" for n in range(23)))
        terminal.leave()
        self.assertEqual(self.numbers(), list(range(23, 3, -1)))
        run = self.resume("", "--resume=3")
        self.assertEqual(run.status, 2)
        self.assertIn("no saved run '3'", run.events("error")[0]["message"])

    def test_a_disk_that_fills_is_announced_then_and_on_resuming(self):
        terminal = self.start("int x[2] = 1")
        resource.prlimit(terminal.shell.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        self.assertIn("cannot be saved", self.notes(self.ask(terminal, "x = 2")))
        run = self.resume("print x", "--resume=1")
        self.assertEqual(run.values(), [[1, 1]])
        self.assertIn("could not be saved", self.notes(run))

        resource.prlimit(terminal.shell.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self.assertIn("saved for --resume again", self.notes(self.ask(terminal, "x = 3")))
        self.assertEqual(self.resume("print x", "--resume=1").values(), [[3, 3]])

    def test_a_damaged_array_is_named(self):
        self.start("double x[2] = now()").kill()
        (file,) = self.folder_of(1).glob("*.bin")
        file.write_bytes(bytes(16))
        run = self.resume("print x")
        self.assertEqual(run.values(), [[None, None]])
        self.assertIn("x has no saved copy", self.notes(run))

    def test_a_later_versions_run_is_left_as_it_is(self):
        self.start("int x = 1").kill()
        state = self.folder_of(1) / "state.json"
        later = state.read_text().replace('"version":1', '"version":2')
        state.write_text(later)
        terminal = self.start("x = 5", args=["--resume"])
        self.assertIn("a newer gridsh", terminal.banner)
        self.assertEqual(state.read_text(), later)

    def test_a_state_that_is_tampered_with_crashes_nothing(self):
        self.start(
            "int n = 2; float x[n][2] = 1; dim3 d; stream s; event e[2]; texture t = x",
            "texture f = x fetch; __device__ int v;",
            TWICE,
            "lesson hello 2",
        ).kill()
        state = self.folder_of(1) / "state.json"
        whole = state.read_text()
        for seed in range(int(os.environ.get("TAMPERINGS", 12))):
            with self.subTest(seed):
                state.write_bytes(tamper_with_json(whole, random.Random(seed)))
                self.assertIn(self.resume("lesson end; list; set; print x").status, (0, 1))


harness.main()
