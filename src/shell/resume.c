#include "shell/resume.h"

#include "base/file.h"
#include "session/queue.h"
#include "session/script.h"

#include <stdlib.h>

static char *resume_path(void)
{
    char *folder = user_folder("XDG_STATE_HOME", ".local/state");
    char *path = folder ? path_resolve(folder, "resume.gsh") : NULL;
    free(folder);
    return path;
}

/* A statement that no longer works is reported and passed over, and stays in the transcript. */
static void replay(struct session *session, const char *path, const char *text)
{
    struct script script = {.source = {path, text, 1, false}};
    struct diag err;
    script.rest = source_span(&script.source);
    session->recording = false;
    for (bool done = false; !done && !interrupted;) {
        session->muted = true;
        done = script_run(session, &script, &err) && queue_settle(session, &err);
        session->muted = false;
        if (!done)
            emit_failure(session, &err, false);
    }
    session->recording = true;
    text_add(&session->transcript, text);
}

bool resume_restore(struct shell *shell, struct diag *err)
{
    struct text text = {0};
    char *path = resume_path();
    bool ok = ((path && file_exists(path)) || fail(err, "there is no earlier run to resume")) &&
              file_read_text(path, &text, err);
    if (ok)
        replay(&shell->session, path, text_string(&text));
    if (ok && shell->course.own)
        emit_note(&shell->session, "you are at step %u of lesson %s; `lesson` shows it again",
                  shell->course.step, shell->course.id);
    free(path);
    text_free(&text);
    return ok;
}

void resume_save(struct shell *shell, struct text *saved)
{
    const struct text *transcript = &shell->session.transcript;
    struct diag err;
    if (streq(text_string(saved), text_string(transcript)))
        return;
    char *path = resume_path();
    bool ok = path ? file_replace(path, text_string(transcript), transcript->length, &err)
                   : fail(&err, "there is no home folder");
    if (!ok && !saved->length)
        emit_note(&shell->session, "this run cannot be saved for --resume: %s", err.message);
    text_truncate(saved, 0);
    text_add(saved, text_string(transcript));
    free(path);
}
