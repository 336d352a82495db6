#include "base/file.h"
#include "lesson/lesson.h"
#include "session/printf.h"
#include "session/queue.h"
#include "session/script.h"

#include <stdlib.h>

/* figure = expression (":" format)?, as it stands between {{ and }} */
static bool add_figure(struct evaluator *ev, struct span figure, struct text *out)
{
    struct parser p = evaluator_parser(ev, figure);
    struct operand value;
    const struct expr *e = parse_assignment(&p);
    if (e && token_is(p.token, ":"))
        return format_arguments(
            ev, arena_string(&ev->arena, span_text(p.lexer.rest), span_length(p.lexer.rest)), e,
            out);
    if (!e || !parser_expect_end(&p) || !eval_operand(ev, e, &value))
        return false;
    if (value.kind == OPERAND_STRING)
        return text_add(out, value.string), true;
    char bytes[MAX_PARTS * sizeof(union number)];
    if (!operand_load(ev, e, &value))
        return false;
    operand_store(&value, bytes);
    type_format(out, value.type, bytes);
    return true;
}

static bool fill_in(struct session *session, const struct source *source, struct text *out,
                    struct diag *err)
{
    struct evaluator ev = evaluator_start(session, err);
    const char *at = source->text, *open, *close;
    uint32_t line = source->first_line;
    bool ok = true;
    for (; ok && (open = strstr(at, "{{")) && (close = strstr(open, "}}")); at = close + 2) {
        text_append(out, at, open - at);
        for (; at < open; at++)
            line += *at == '\n';
        ok = add_figure(
            &ev, (struct span){source, open + 2 - source->text, close - source->text, line}, out);
    }
    text_add(out, at);
    evaluator_end(&ev);
    return ok;
}

static bool show(struct session *session, const struct source *source, enum passage_kind kind,
                 bool spaced, struct diag *err)
{
    struct text markdown = {0};
    bool ok = true;
    if (kind == PASSAGE_SHOWN)
        text_addf(&markdown, "```\n%s\n```\n", source->text);
    else
        ok = fill_in(session, source, &markdown, err);
    if (ok)
        emit(session, "prose",
             json_pack("{so sb}", "markdown", json_take(&markdown), "spaced", spaced));
    text_free(&markdown);
    return ok;
}

bool lesson_play(struct session *session, const struct lesson *lesson, unsigned step,
                 const char **suggestion, struct diag *err)
{
    const char *outer = session->folder;
    char *folder = path_folder(lesson->path);
    bool ok = true, after_prose = false;
    session->folder = folder;
    session->in_lesson_code = true;
    *suggestion = NULL;
    for (size_t i = 0; ok && i < lesson->passages.count; i++) {
        const struct passage *p = &lesson->passages.at[i];
        struct source source = {lesson->path, text_string(&p->text), p->line, false};
        if (p->step != step || p->audience == (session_on_gpu(session) ? FOR_SIM : FOR_GPU))
            continue;
        if (p->kind == PASSAGE_TRY)
            *suggestion = source.text;
        else if (p->kind == PASSAGE_RUN)
            ok = script_run_text(session, &source, true, err) && queue_settle(session, err);
        else if (!session->muted)
            ok = show(session, &source, p->kind, !after_prose, err);
        after_prose = p->kind != PASSAGE_RUN;
    }
    session->folder = outer;
    session->in_lesson_code = false;
    free(folder);
    return ok;
}
