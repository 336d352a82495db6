/* lesson, next and back. */
#include "commands/command.h"

#include "base/file.h"
#include "session/module.h"
#include "session/queue.h"
#include "session/script.h"
#include "session/workspace.h"

#include <stdlib.h>

/* ---- Which lessons have been read to the end: a file for each, so that there is nothing to damage
 * ---- */

static char *finished_path(const char *id)
{
    char *folder = user_folder("XDG_DATA_HOME", ".local/share");
    char *path = folder ? xasprintf("%s/finished-%s", folder, id) : NULL;
    free(folder);
    return path;
}

static bool is_finished(const char *id)
{
    char *path = finished_path(id);
    bool finished = path && file_exists(path);
    free(path);
    return finished;
}

static void mark_finished(const char *id)
{
    struct diag ignored; /* the lesson is no worse for it */
    char *path = finished_path(id);
    if (path)
        file_replace(path, "", 0, &ignored);
    free(path);
}

/* ---- Walking ---- */

static const struct page_entry *find_lesson(const struct catalogue *lessons, const char *word)
{
    char *end;
    unsigned long number = strtoul(word, &end, 10);
    for (size_t i = 0; i < lessons->count; i++)
        if (streq(lessons->at[i].id, word) || (!*end && lessons->at[i].number == number))
            return &lessons->at[i];
    return NULL;
}

static const struct page_entry *lesson_after(const struct catalogue *lessons, const char *id)
{
    const struct page_entry *current = find_lesson(lessons, id);
    return current && current + 1 < lessons->at + lessons->count ? current + 1 : NULL;
}

static bool show_step(struct shell *shell, unsigned step, struct diag *err)
{
    struct course *course = &shell->course;
    const char *suggestion;
    course->step = step;
    if (!lesson_play(&shell->session, &course->lesson, step, &suggestion, err))
        return false;
    struct catalogue lessons = shell_catalogue(shell, "lessons");
    const struct page_entry *following = lesson_after(&lessons, course->id);
    emit(&shell->session, "step",
         json_pack("{ss si si ss* ss*}", "id", course->id, "step", step, "steps",
                   course->lesson.steps, "try", suggestion, "following",
                   following ? following->id : NULL));
    catalogue_free(&lessons);
    free(shell->suggestion);
    shell->suggestion = suggestion ? xstrdup(suggestion) : NULL;
    if (step == course->lesson.steps)
        mark_finished(course->id);
    return true;
}

/* Start from an empty workspace, run the steps before STEP unseen, and show it. */
static bool rebuild(struct shell *shell, unsigned step, struct diag *err)
{
    struct session *session = &shell->session;
    struct course *course = &shell->course;
    const char *ignored;
    if (course->own)
        workspace_free(session, session->workspace);
    else
        course->own = session->workspace;
    session->workspace = workspace_new();

    bool was_muted = session->muted, ok = true;
    session->muted = true;
    for (unsigned earlier = 1; ok && earlier < step; earlier++)
        ok = lesson_play(session, &course->lesson, earlier, &ignored, err);
    session->muted = was_muted;
    course->step = step;
    return ok && show_step(shell, step, err);
}

static bool can_change_workspace(struct session *session, struct diag *err)
{
    return (!session->control_depth ||
            fail(err, "a lesson cannot be walked from inside a loop or a block")) &&
           (!session->in_lesson_code ||
            fail(err, "a lesson's own code cannot open or leave a lesson")) &&
           queue_settle(session, err);
}

bool course_leave(struct shell *shell, struct diag *err)
{
    struct course *course = &shell->course;
    if (!course->own)
        return true;
    bool ok = queue_settle(&shell->session, err);
    workspace_free(&shell->session, shell->session.workspace);
    shell->session.workspace = course->own;
    modules_outdate(&shell->session); /* the device may have changed meanwhile */
    lesson_free(&course->lesson);
    free(course->id);
    *course = (struct course){0};
    return ok;
}

static bool open_lesson(struct call *call, const struct page_entry *entry, const char *step_word)
{
    struct course *course = &call->shell->course;
    struct lesson lesson;
    char *end = NULL;
    unsigned long step = step_word ? strtoul(step_word, &end, 10) : 1;
    if (!can_change_workspace(call->session, call->err) ||
        !lesson_read(&lesson, entry->path, call->err))
        return false;
    if (step < 1 || step > lesson.steps || (end && *end)) {
        diag_set(call->err, DIAG_ERROR, "lesson %s has steps 1 to %u, and no step %s", entry->id,
                 lesson.steps, step_word);
        lesson_free(&lesson);
        return false;
    }
    const struct workspace *own = call->session->workspace;
    if (!course->own && (own->symbols.count || own->program.definitions.count))
        emit_note(call->session, "your own work is set aside until `lesson end`");
    lesson_free(&course->lesson);
    free(course->id);
    course->lesson = lesson;
    course->id = xstrdup(entry->id);
    return rebuild(call->shell, step, call->err);
}

static bool no_such_lesson(struct call *call, const struct catalogue *lessons)
{
    struct suggestion suggestion = {.word = call->words[0]};
    if (show_help_page(call->shell, call->words[0])) {
        emit_note(call->session, "there is no lesson on %s yet, so that was its page of help",
                  call->words[0]);
        return true;
    }
    for (size_t i = 0; i < lessons->count; i++)
        suggest(&suggestion, lessons->at[i].id);
    diag_set(call->err, DIAG_ERROR, "there is no lesson called '%s'", call->words[0]);
    return suggestion.best ? hint(call->err, "Did you mean '%s'?", suggestion.best)
                           : hint(call->err, "`lesson list` shows them all.");
}

static bool list_lessons(struct session *session, const struct catalogue *lessons)
{
    for (const struct page_entry *l = lessons->at; l < lessons->at + lessons->count; l++)
        emit(session, "lesson",
             json_pack("{ss so si sb si}", "id", l->id, "title", json_text(l->title), "exercises",
                       0, "done", is_finished(l->id), "number", l->number));
    return true;
}

static bool choose_lesson(struct call *call, const struct catalogue *lessons)
{
    const struct course *course = &call->shell->course;
    const char *word = call->words[0];
    if (lessons->count == 0)
        return fail(call->err, "there are no lessons in %s/lessons", call->shell->data) ||
               hint(call->err, "They are installed along with gridsh.");
    if (word && streq(word, "list"))
        return list_lessons(call->session, lessons);
    if (word && streq(word, "end"))
        return (course->own || fail(call->err, "no lesson is open")) &&
               can_change_workspace(call->session, call->err) &&
               course_leave(call->shell, call->err);
    if (!word && course->own)
        return can_change_workspace(call->session, call->err) &&
               rebuild(call->shell, course->step, call->err);

    const struct page_entry *entry = word ? find_lesson(lessons, word) : lessons->at;
    for (size_t i = lessons->count; !word && i-- > 0;)
        entry = is_finished(lessons->at[i].id) ? entry : &lessons->at[i];
    return entry ? open_lesson(call, entry, word ? call->words[1] : NULL)
                 : no_such_lesson(call, lessons);
}

/* Where the learner now is. What `lesson` alone opens depends on the day, so it cannot be replayed.
 */
static void record_position(struct call *call, bool was_open)
{
    const struct course *course = &call->shell->course;
    char *statement =
        course->own ? xasprintf("lesson %s %u", course->id, course->step) : xstrdup("lesson end");
    if (course->own || was_open)
        script_record(call->session, statement, strlen(statement));
    free(statement);
}

static bool lesson_run(struct call *call)
{
    struct catalogue lessons = shell_catalogue(call->shell, "lessons");
    bool was_open = call->shell->course.own, ok = choose_lesson(call, &lessons);
    if (ok &&
        (!call->words[0] || streq(call->words[0], "end") || find_lesson(&lessons, call->words[0])))
        record_position(call, was_open);
    catalogue_free(&lessons);
    return ok;
}

static bool in_lesson(struct call *call)
{
    return (call->shell->course.own || fail(call->err, "no lesson is open") ||
            hint(call->err, "`lesson` opens the first that you have not finished.")) &&
           can_change_workspace(call->session, call->err);
}

/* A step goes on from what the learner has made of the last. If that has removed or changed
 * something that the step relies on, it is rebuilt. */
static bool advance(struct call *call)
{
    unsigned step = call->shell->course.step + 1;
    if (show_step(call->shell, step, call->err))
        return true;
    if (interrupted)
        return false;
    forget_aftermath(call->session);
    emit_note(call->session,
              "this step needs the lesson's own arrays and kernels, so it starts again with those");
    return queue_settle(call->session, call->err) && rebuild(call->shell, step, call->err);
}

static bool next_run(struct call *call)
{
    const struct course *course = &call->shell->course;
    if (!in_lesson(call))
        return false;
    struct catalogue lessons = shell_catalogue(call->shell, "lessons");
    const struct page_entry *following = lesson_after(&lessons, course->id);
    bool ok = course->step < course->lesson.steps ? advance(call)
              : following                         ? open_lesson(call, following, NULL)
                                                  : fail(call->err, "that was the last lesson") ||
                                hint(call->err, "`lesson end` brings back your own work.");
    catalogue_free(&lessons);
    return ok;
}

static bool back_run(struct call *call)
{
    return in_lesson(call) && rebuild(call->shell, MAX(call->shell->course.step, 2) - 1, call->err);
}

static void complete_lessons(struct completer *completer)
{
    struct catalogue lessons = shell_catalogue(completer->shell, "lessons");
    for (size_t i = 0; i < lessons.count; i++)
        offer_word(completer, lessons.at[i].id);
    offer_word(completer, "list");
    offer_word(completer, "end");
    catalogue_free(&lessons);
}

const struct command cmd_lesson = {
    .name = "lesson",
    .usage = "lesson [ID [STEP]]\nlesson list\nlesson end",
    .group = GROUP_LEARN,
    .syntax = SYNTAX_WORDS,
    .most_words = 2,
    .help = "Opens a lesson by its name or number, at its start or at STEP. Alone, it opens the "
            "first one that "
            "you have not finished, or shows the present step again.\n\n"
            "A lesson has arrays and kernels of its own. Yours are set aside, and `lesson end` "
            "brings them back.",
    .example = "lesson threads",
    .complete = complete_lessons,
    .run = lesson_run,
};

const struct command cmd_next = {
    .name = "next",
    .usage = "next",
    .group = GROUP_LEARN,
    .syntax = SYNTAX_WORDS,
    .help = "Goes on to the lesson's next step, or from its last to the next lesson.",
    .example = "lesson hello\nnext",
    .replayed = true,
    .run = next_run,
};

const struct command cmd_back = {
    .name = "back",
    .usage = "back",
    .group = GROUP_LEARN,
    .syntax = SYNTAX_WORDS,
    .help =
        "Goes back one step of the lesson, and puts its arrays and kernels back as they were then.",
    .example = "lesson hello 2\nback",
    .replayed = true,
    .run = back_run,
};
