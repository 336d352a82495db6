/* A whole program while it runs: its process, its standard streams, and the reports about it. */
#ifndef GRIDSH_WORKER_RUNNING_H
#define GRIDSH_WORKER_RUNNING_H

#include "base/child.h"
#include "wire/inbox.h"
#include "wire/program.h"
#include "wire/program_report.h"

enum reporter_kind { BY_SERVER, BY_TRACER, REPORTERS };

/* A descriptor that is closed is -1. */
struct running {
    pid_t pid;                     /* 0 once it has ended, */
    int status;                    /* as waitpid gave this */
    pid_t server;                  /* the worker behind its runtime, or 0 */
    int streams[STANDARD_STREAMS]; /* our ends of those that are not shared */
    bool typed_at;                 /* its input is a terminal of ours */
    bool is_recorded;              /* so its server works on after it has ended */
    struct report_pipe {
        int fd;
        struct inbox unread;
    } reports[REPORTERS];
};

/* SPEC lacks only the streams, which CHANNELS describe. BORROWED are the shell's, if it shares any.
 * The caller sets SERVER, IS_RECORDED and REPORTS first, and calls running_end in any case. */
bool running_start(struct running *running, struct child_spec spec, const enum channel *channels,
                   const int *borrowed, struct diag *err);
/* Wait a moment for news. Returns the answer to VISIT, and appends the bytes that go with it. */
struct visit_answer running_visit(struct running *running, const struct program_visit *visit,
                                  struct text *bytes, struct arena *arena);
void running_end(struct running *running);

#endif
