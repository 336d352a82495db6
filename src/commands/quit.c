/* reset and quit. */
#include "commands/command.h"

#include "session/queue.h"
#include "session/workspace.h"

static bool reset_run(struct call *call)
{
    struct session *session = call->session;
    if (session->control_depth || session->in_lesson_code)
        return fail(call->err, "there can be no reset inside a loop, a block or a lesson's code");
    if (!queue_settle(session, call->err) || !course_leave(call->shell, call->err))
        return false;
    emit_trace(session, "cudaDeviceReset();");
    workspace_free(session, session->workspace);
    session->workspace = workspace_new();
    json_decref(session->last);
    session->last = NULL;
    text_free(&session->transcript);
    session->transcript_full = false;
    return true;
}

static bool quit_run(struct call *call)
{
    call->session->quitting = true;
    return true;
}

const struct command cmd_reset = {
    .name = "reset",
    .usage = "reset",
    .group = GROUP_SHELL,
    .syntax = SYNTAX_WORDS,
    .help = "Forgets all arrays, device code and settings, and leaves any lesson. The device stays "
            "the same.",
    .example = "int x[4] = 1\nreset\nlist",
    .run = reset_run,
};

const struct command cmd_quit = {
    .name = "quit",
    .usage = "quit",
    .group = GROUP_SHELL,
    .syntax = SYNTAX_WORDS,
    .help =
        "Ends the shell, as Ctrl-D and `exit` do. `gridsh --resume` goes on from where you were.",
    .example = "quit",
    .run = quit_run,
};
