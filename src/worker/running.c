#include "worker/running.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void shut(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* ---- Starting ---- */

enum { OURS, THEIRS };

/* The learner's own terminal does the echoing, and deals with line ends and Ctrl-C. */
static bool open_terminal(int ends[2])
{
    struct termios modes;
    ends[OURS] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    const char *name = ends[OURS] >= 0 && unlockpt(ends[OURS]) == 0 ? ptsname(ends[OURS]) : NULL;
    ends[THEIRS] = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (ends[THEIRS] < 0 || tcgetattr(ends[THEIRS], &modes) != 0) {
        shut(&ends[OURS]);
        shut(&ends[THEIRS]);
        return false;
    }
    modes.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
    modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[THEIRS], TCSANOW, &modes);
    return true;
}

/* Input goes through a socket, to which we can write with no fear of SIGPIPE. */
static bool open_stream(struct running *running, int stream, enum channel channel, int borrowed,
                        int *theirs)
{
    int ends[2] = {-1, -1};
    if (channel == CHANNEL_SHARED)
        ends[THEIRS] = fcntl(borrowed, F_DUPFD_CLOEXEC, STANDARD_STREAMS);
    else if (channel == CHANNEL_TERMINAL && open_terminal(ends))
        running->typed_at |= stream == STDIN_FILENO;
    else if (stream == STDIN_FILENO ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                                    : pipe2(ends, O_CLOEXEC))
        return false;
    if (ends[OURS] >= 0)
        fcntl(ends[OURS], F_SETFL, O_NONBLOCK);
    running->streams[stream] = ends[OURS];
    return (*theirs = ends[THEIRS]) >= 0;
}

bool running_start(struct running *running, struct child_spec spec, const enum channel *channels,
                   const int *borrowed, struct diag *err)
{
    int code = 0;
    for (int stream = 0; stream < STANDARD_STREAMS; stream++) {
        spec.streams[stream] = -1;
        if (!code && !open_stream(running, stream, channels[stream], borrowed[stream],
                                  &spec.streams[stream]))
            code = errno;
    }
    code = code ? code : child_start(&running->pid, &spec);
    for (int stream = 0; stream < STANDARD_STREAMS; stream++)
        shut(&spec.streams[stream]);
    for (size_t i = 0; i < REPORTERS; i++)
        if (running->reports[i].fd >= 0)
            fcntl(running->reports[i].fd, F_SETFL, O_NONBLOCK);
    return !code || fail(err, "the program was built, but cannot be started: %s", strerror(code)) ||
           (code == EACCES && hint(err, "Set TMPDIR to a folder from which programs may be run."));
}

/* ---- Visits ---- */

/* Returns how much of it has been dealt with. Input that nobody reads is dropped. */
static size_t give_input(struct running *running, const struct program_visit *visit)
{
    int *fd = &running->streams[STDIN_FILENO];
    struct bytes input = visit->input;
    ssize_t put = (ssize_t)input.size;
    if (*fd >= 0 && input.size)
        put = running->typed_at ? write(*fd, input.at, input.size)
                                : send(*fd, input.at, input.size, MSG_NOSIGNAL);
    if (put < 0 && errno == EAGAIN)
        return 0;
    bool ends = visit->input_ends && (size_t)put == input.size;
    /* To close a terminal would lose what it holds, so there Ctrl-D is typed. */
    if (put < 0 || (ends && (!running->typed_at || write(*fd, "\4", 1) < 0)))
        shut(fd);
    return put < 0 ? input.size : (size_t)put;
}

/* Append what can be read without waiting. False if there may be more of that. */
static bool drain(int *fd, struct text *out)
{
    enum { AT_ONCE = 1 << 16, MOST_READS = 16 };
    char chunk[AT_ONCE];
    for (int reads = 0; reads < MOST_READS && *fd >= 0; reads++) {
        ssize_t got = read(*fd, chunk, sizeof chunk);
        if (got < 0 && errno == EAGAIN)
            return true;
        if (got > 0)
            text_append(out, chunk, got);
        else
            shut(fd);
    }
    return *fd < 0;
}

/* The tracer's pipe is within the program's reach, so what is no report is passed over. */
static void take_reports(struct report_pipe *pipe, struct visit_answer *answer, struct arena *arena)
{
    struct inbox *unread = &pipe->unread;
    struct program_report report;
    drain(&pipe->fd, &unread->bytes);
    for (struct bytes message; inbox_take(unread, &message.at, &message.size);)
        if (record_read(RECORD(program_report, &report), message, arena))
            ARENA_PUSH(arena, &answer->reports, report);
    if (unread->taken == unread->bytes.length) {
        text_truncate(&unread->bytes, 0);
        unread->taken = 0;
    }
}

static bool awaits_reports(const struct running *running)
{
    return running->reports[BY_SERVER].fd >= 0 || running->reports[BY_TRACER].fd >= 0;
}

/* On a GPU, nothing else would end a program whose kernel hangs. */
static void stop_if_hung(const struct running *running, const struct visit_answer *answer)
{
    for (size_t i = 0; running->is_recorded && running->pid && i < answer->reports.count; i++)
        if (answer->reports.at[i].problem && answer->reports.at[i].problem->kind == DIAG_HANG)
            kill(running->pid, SIGKILL);
}

/* No descriptor tells of the program's end, but its reports end at about the same moment. */
static void await_news(const struct running *running, bool has_input)
{
    enum { VISIT_MS = 50, LAST_MS = 5 };
    struct pollfd wanted[] = {
        {has_input ? running->streams[STDIN_FILENO] : -1, POLLOUT, 0},
        {running->streams[STDOUT_FILENO], POLLIN, 0},
        {running->streams[STDERR_FILENO], POLLIN, 0},
        {running->reports[BY_SERVER].fd, POLLIN, 0},
        {running->reports[BY_TRACER].fd, POLLIN, 0},
    };
    poll(wanted, COUNT(wanted), awaits_reports(running) ? VISIT_MS : LAST_MS);
}

/* A program that was told to stop is not kept waiting for its kernels. But Ctrl-C may be the only
 * way to end it, so one that was recorded is still checked. */
static void notice_end(struct running *running)
{
    if (!running->pid || waitpid(running->pid, &running->status, WNOHANG) == 0)
        return;
    running->pid = 0;
    int number = WIFSIGNALED(running->status) ? WTERMSIG(running->status) : 0;
    bool was_interrupted = number == SIGINT && !running->is_recorded;
    if (running->server && (was_interrupted || number == SIGKILL || number == SIGTERM))
        kill(running->server, SIGTERM);
}

struct visit_answer running_visit(struct running *running, const struct program_visit *visit,
                                  struct text *bytes, struct arena *arena)
{
    if (visit->signal && (running->pid || running->server))
        kill(running->pid ? running->pid : running->server,
             running->pid ? (int)visit->signal : SIGTERM);
    await_news(running, visit->input.size || visit->input_ends);
    size_t taken = give_input(running, visit);
    notice_end(running);

    /* Its children may keep the streams open, so their end is not waited for. */
    bool drained = drain(&running->streams[STDOUT_FILENO], bytes);
    size_t output = bytes->length;
    drained &= drain(&running->streams[STDERR_FILENO], bytes);
    for (int stream = 0; !running->pid && drained && stream < STANDARD_STREAMS; stream++)
        shut(&running->streams[stream]);

    struct visit_answer answer = {taken, .output = output};
    for (size_t i = 0; i < REPORTERS; i++)
        take_reports(&running->reports[i], &answer, arena);
    stop_if_hung(running, &answer);
    answer.has_ended = !running->pid && !awaits_reports(running) &&
                       running->streams[STDOUT_FILENO] < 0 && running->streams[STDERR_FILENO] < 0;
    if (answer.has_ended && WIFSIGNALED(running->status))
        answer.signal = WTERMSIG(running->status);
    else if (answer.has_ended)
        answer.status = WEXITSTATUS(running->status);
    return answer;
}

static void end_process(pid_t pid, int signal)
{
    if (pid && kill(pid, signal) == 0)
        child_wait(pid);
}

void running_end(struct running *running)
{
    end_process(running->pid, SIGKILL);
    end_process(running->server, running->reports[BY_SERVER].fd < 0 ? 0 : SIGKILL);
    for (int stream = 0; stream < STANDARD_STREAMS; stream++)
        shut(&running->streams[stream]);
    for (size_t i = 0; i < REPORTERS; i++) {
        shut(&running->reports[i].fd);
        text_free(&running->reports[i].unread.bytes);
    }
}
