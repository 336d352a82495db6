"""Every lesson, try line and help page that ships, on each device."""

import re

import harness

LESSONS = sorted((harness.SRCDIR / "lessons").glob("*.md"))
PAGES = sorted((harness.SRCDIR / "help").glob("*.md"))

FINDING_KINDS = """out-of-bounds misaligned race barrier uninitialised warp-mask stream-race launch
    assert divide-by-zero hang host-pointer api""".split()
# Findings send the learner to these, by a lesson where there is one and otherwise by a page.
CITED_TOPICS = """grid dimensions memory barriers atomics shared streams warps shuffle errors spaces
    constant functions debugging vectors""".split()


def fences(kind, text):
    return re.findall(rf"^```{kind}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def steps(lesson):
    """The text of each step, starting with its heading."""
    return re.split(r"^## ", lesson.read_text(), flags=re.MULTILINE)[1:]


def lesson_id(lesson):
    return lesson.stem.partition("-")[2]


def words(page):
    """The words that open a page, its title first."""
    title, second = page.read_text().splitlines()[:2]
    others = second.removeprefix("Also: ").split(", ") if second else []
    return [title.removeprefix("# "), *others]


def for_each(files, name):
    """Make each method check_X(self, file) of a class into a test for every file."""

    def decorate(cls):
        for method in [method for method in vars(cls) if method.startswith("check_")]:
            for file in files:
                test = f"test_{name(file)}_{method.removeprefix('check_')}"
                setattr(cls, test, lambda self, m=method, f=file: getattr(self, m)(f))
        return cls

    return decorate


@harness.on_each_device
@for_each(LESSONS, lesson_id)
class Lessons(harness.Test):
    def check_plays_to_the_end(self, lesson):
        headings = [step.splitlines()[0] for step in steps(lesson)]
        run = self.text(f"lesson {lesson_id(lesson)}\n" + "next\n" * (len(headings) - 1))
        self.assertEqual(run.status, 0, run.out[-2000:] + run.err)
        self.assertRegex(run.out, re.compile(".*".join(map(re.escape, headings)), re.DOTALL))
        self.assertNotRegex(run.out, r"\{\{[a-z]|\b(?i:nan|inf)\b|\[gpu\]|\[sim\]")

    def check_works_with_every_try_line(self, lesson):
        tries = ["".join(fences("try", step)) for step in steps(lesson)]
        self.passes(f"lesson {lesson_id(lesson)}\n" + "next\n".join(tries))

    def check_can_be_joined_at_the_end_and_gone_back_through(self, lesson):
        self.passes(f"lesson {lesson_id(lesson)} {len(steps(lesson))}\nback\nback\nnext\n")


@harness.on_each_device
@for_each([page for page in PAGES if fences("gridsh", page.read_text())], lambda page: page.stem)
class Examples(harness.Test):
    def check_runs(self, page):
        self.passes("".join(fences("gridsh", page.read_text())))


class Writing(harness.Test):
    def test_each_word_belongs_to_one_page(self):
        every = [word.lower() for page in PAGES for word in words(page)]
        self.assertEqual([word for word in every if every.count(word) > 1], [])

    def test_each_title_opens_its_page(self):
        for page in PAGES:
            opening = page.read_text().split("\n\n")[1]
            run = self.text(f"help {words(page)[0]}")
            self.assertIn(re.sub(r"\W", "", opening), re.sub(r"\W", "", run.out), page.name)

    def test_every_finding_and_cited_topic_has_a_page(self):
        known = {word for page in PAGES for word in words(page)}
        self.assertEqual(set(FINDING_KINDS + CITED_TOPICS) - known, set())

    def test_references_lead_somewhere(self):
        text = " ".join(file.read_text() for file in LESSONS + PAGES)
        lessons = set(re.findall(r"`lesson\s([\w-]+)`", text))
        self.assertEqual(lessons - {"end", *map(lesson_id, LESSONS)}, set())
        self.passes("\n".join(f"help {word}" for word in re.findall(r"`help\s(\S+?)`", text)))

    def test_each_lesson_proves_its_results_and_shows_the_host_code(self):
        for lesson in LESSONS:
            with self.subTest(lesson.name):
                self.assertIn("\nexpect ", "".join(fences("gridsh", lesson.read_text())))
                self.assertRegex("".join(fences("cuda", lesson.read_text())), r"\bcuda[A-Z]\w+\(")
                self.assertTrue(steps(lesson)[-1].startswith("What to remember\n"))

    def test_a_try_line_is_one_line_and_ends_its_step(self):
        for step in (step for lesson in LESSONS for step in steps(lesson) if "```try" in step):
            self.assertRegex(step[step.index("```try") :], r"\A```try\n.+\n```\n*\Z")

    def test_code_fits_an_80_column_terminal(self):
        for file in LESSONS + PAGES:
            for line in "".join(fences(r"\w[\w ]*", file.read_text())).splitlines():
                self.assertLessEqual(len(line), 76, f"{file.name}: {line}")

    def test_every_file_is_listed_for_installing(self):
        listed = (harness.SRCDIR / "lessons" / "local.mk").read_text().split()
        for file in [*LESSONS, *PAGES, *(harness.SRCDIR / "kernels_src").glob("*.cu")]:
            self.assertIn(str(file.relative_to(harness.SRCDIR)), listed)


harness.main()
