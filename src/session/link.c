#include "session/link.h"

#include "base/system.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

volatile sig_atomic_t interrupted;

/* The worker gets a process group of its own, so that Ctrl-C reaches the shell alone. */
static int spawn(pid_t *pid, const char *path, int socket)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int code =
        posix_spawn(pid, path, &actions, &attributes, (char *[]){(char *)path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

bool link_start(struct link *link, const char *worker_path, struct diag *err)
{
    for (size_t i = link->dying.count; i-- > 0;)
        if (waitpid(link->dying.at[i], NULL, WNOHANG) != 0)
            VEC_REMOVE(&link->dying, i);

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(err, "cannot make a socket for the worker: %s", strerror(errno));
    int code = spawn(&link->pid, worker_path, ends[1]);
    close(ends[1]);
    if (code == 0) {
        link->inbox = (struct inbox){.fd = ends[0]};
        return true;
    }
    close(ends[0]);
    link->pid = 0;
    return fail(err, "cannot start the worker '%s': %s", worker_path, strerror(code)) ||
           hint(err, "It is built and installed along with gridsh.");
}

void link_send(struct link *link, const void *messages, size_t size)
{
    for (size_t done = 0; done < size && !interrupted;) {
        ssize_t sent =
            send(link->inbox.fd, (const char *)messages + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return;
        done += MAX(sent, 0);
    }
}

enum link_status link_receive(struct link *link, double deadline, struct reply *reply)
{
    enum { GLANCE_MS = 200 }; /* in case Ctrl-C comes between the test and the wait */
    const char *message;
    size_t size;
    while (!interrupted) {
        if (inbox_take(&link->inbox, &message, &size))
            return reply_read(reply, message, size) ? LINK_REPLIED : LINK_LOST;
        double left = deadline ? fmax(deadline - seconds_now(), 0) : INFINITY;
        struct pollfd wanted = {link->inbox.fd, POLLIN, 0};
        int ready = poll(&wanted, 1, (int)fmin(ceil(left * 1e3), GLANCE_MS));
        if (ready > 0 && !inbox_fill(&link->inbox))
            return LINK_LOST;
        if (ready == 0 && left == 0)
            return LINK_OVERDUE;
    }
    return LINK_INTERRUPTED;
}

static void disconnect(struct link *link)
{
    close(link->inbox.fd);
    text_free(&link->inbox.bytes);
    link->pid = 0;
}

static int reap(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

void link_kill(struct link *link)
{
    if (!link->pid)
        return;
    kill(link->pid, SIGKILL);
    VEC_PUSH(&link->dying, link->pid); /* the driver may take a while to let it go */
    disconnect(link);
}

void link_explain_loss(struct link *link, struct diag *err)
{
    kill(link->pid, SIGKILL);
    int status = reap(link->pid);
    disconnect(link);
    if (WIFSIGNALED(status))
        diag_set(err, DIAG_ERROR, "the worker was ended by a signal (%s)",
                 strsignal(WTERMSIG(status)));
    else
        diag_set(err, DIAG_ERROR, "the worker ended with status %d", WEXITSTATUS(status));
}

bool link_close(struct link *link, bool wait)
{
    pid_t pid = link->pid;
    free(link->dying.at);
    if (pid)
        disconnect(link);
    *link = (struct link){0};
    return !pid || !wait || reap(pid) == 0;
}
