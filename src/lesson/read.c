#include "base/file.h"
#include "lesson/lesson.h"

#include <stdlib.h>

struct reader {
    struct lesson *lesson;
    const char *line; /* the next one */
    uint32_t number;  /* and its number */
    bool has_heading;
};

static void take_line(struct reader *r, struct text *into, size_t skipped)
{
    size_t length = strcspn(r->line, "\n");
    if (into) {
        text_append(into, r->line + skipped, length - skipped);
        text_add(into, "\n");
    }
    r->line += length + (r->line[length] != '\0');
    r->number++;
}

static struct text *start_passage(struct reader *r, enum passage_kind kind, enum audience audience)
{
    struct lesson *lesson = r->lesson;
    VEC_PUSH(&lesson->passages, (struct passage){kind, audience, lesson->steps, r->number, {0}});
    return &lesson->passages.at[lesson->passages.count - 1].text;
}

/* fence = "```" ("gridsh" | "try" | other) ("gpu" | "sim")? line* "```" */
static bool fence(struct reader *r, struct diag *err)
{
    char info[32];
    uint32_t opened = r->number;
    SET_STRING(info, "%.*s", (int)strcspn(r->line + 3, "\n"), r->line + 3);
    enum audience audience = ends_with(info, " gpu")   ? FOR_GPU
                             : ends_with(info, " sim") ? FOR_SIM
                                                       : FOR_ALL;
    info[strcspn(info, " ")] = '\0';
    enum passage_kind kind = streq(info, "gridsh") ? PASSAGE_RUN
                             : streq(info, "try")  ? PASSAGE_TRY
                                                   : PASSAGE_SHOWN;

    take_line(r, NULL, 0);
    struct text *text = start_passage(r, kind, audience);
    while (*r->line && !starts_with(r->line, "```"))
        take_line(r, text, 0);
    if (!*r->line) {
        diag_set(err, DIAG_ERROR, "this block of code is never closed with ```");
        place_set(&err->at, r->lesson->path, opened);
        return false;
    }
    take_line(r, NULL, 0);
    text_truncate(text, text->length - (text->length > 0));
    return true;
}

static bool at_aside(const char *line)
{
    return starts_with(line, "> [gpu]") || starts_with(line, "> [sim]");
}

/* aside = "> [" ("gpu" | "sim") "]" line (">" line)* */
static void aside(struct reader *r)
{
    struct text *text = start_passage(r, PASSAGE_PROSE, r->line[3] == 'g' ? FOR_GPU : FOR_SIM);
    take_line(r, text, strlen("> [gpu]"));
    while (*r->line == '>' && !at_aside(r->line))
        take_line(r, text, 1);
}

/* prose = ("## " heading)? line* */
static void prose(struct reader *r)
{
    if (starts_with(r->line, "## ")) {
        r->lesson->steps += r->has_heading; /* the first step takes in what comes before it */
        r->has_heading = true;
    }
    struct text *text = start_passage(r, PASSAGE_PROSE, FOR_ALL);
    do
        take_line(r, text, 0);
    while (*r->line && !starts_with(r->line, "## ") && !starts_with(r->line, "```") &&
           !at_aside(r->line));
}

bool lesson_read(struct lesson *lesson, const char *path, struct diag *err)
{
    struct text text = {0};
    *lesson = (struct lesson){.path = xstrdup(path), .steps = 1};
    bool ok = file_read_text(path, &text, err);
    struct reader r = {lesson, text_string(&text), 1, false};
    while (ok && *r.line) {
        if (*r.line == '\n')
            take_line(&r, NULL, 0);
        else if (starts_with(r.line, "```"))
            ok = fence(&r, err);
        else if (at_aside(r.line))
            aside(&r);
        else
            prose(&r);
    }
    text_free(&text);
    if (!ok)
        lesson_free(lesson);
    return ok;
}

void lesson_free(struct lesson *lesson)
{
    for (size_t i = 0; i < lesson->passages.count; i++)
        text_free(&lesson->passages.at[i].text);
    free(lesson->passages.at);
    free(lesson->path);
    *lesson = (struct lesson){0};
}
