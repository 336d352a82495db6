/* A worker process, and the socket to it. */
#ifndef GRIDSH_SESSION_LINK_H
#define GRIDSH_SESSION_LINK_H

#include "wire/inbox.h"
#include "wire/protocol.h"

#include <signal.h>
#include <sys/types.h>

/* Set by the handler of Ctrl-C, and cleared by the read loop. */
extern volatile sig_atomic_t interrupted;

struct link {
    pid_t pid; /* 0 when there is no worker */
    struct inbox inbox;
    VEC(pid_t) dying; /* killed, and not yet reaped */
};

enum link_status { LINK_REPLIED, LINK_INTERRUPTED, LINK_OVERDUE, LINK_LOST };

bool link_start(struct link *link, const char *worker_path, struct diag *err);
/* A failure shows at the next link_receive. */
void link_send(struct link *link, const void *messages, size_t size);
/* DEADLINE is in seconds_now's terms, or 0. *REPLY lasts until the next call. */
enum link_status link_receive(struct link *link, double deadline, struct reply *reply);
/* End the worker at once. */
void link_kill(struct link *link);
/* After LINK_LOST: end the worker, and say what became of it. */
void link_explain_loss(struct link *link, struct diag *err);
/* Let an idle worker end by itself, and wait for that if WAIT. False if it then did not end well.
 */
bool link_close(struct link *link, bool wait);

#endif
