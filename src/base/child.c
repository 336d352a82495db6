/* A child is made with vfork, which copies no page tables however many arrays this process holds.
 * posix_spawn does the same, but can neither set a limit nor tie the child's life to ours. Until it
 * has called exec the child shares our memory, so it makes nothing but system calls, and signals
 * are blocked until it has dropped our handlers. If it fails, it sends its errno down a pipe that
 * a successful exec closes. */
#include "base/child.h"

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

bool socket_pair(int ends[2], struct diag *err)
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return fail(err, "cannot make a socket: %s", strerror(errno));
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
#ifdef SO_NOSIGPIPE /* macOS sends SIGPIPE to the whole process, whichever thread blocks it */
        setsockopt(ends[i], SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
    }
    return true;
}

void set_nonblocking(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

void strings_add(struct strings *list, const char *format, ...)
{
    char *word;
    va_list args;
    va_start(args, format);
    if (vasprintf(&word, format, args) < 0)
        abort();
    va_end(args);
    VEC_RESERVE(list, list->count + 2);
    list->at[list->count++] = word;
    list->at[list->count] = NULL;
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        strings_add(list, "%.*s", (int)length, text);
    }
}

char *const *strings_all(const struct strings *list)
{
    static char *const none[] = {NULL};
    return list->at ? list->at : none;
}

void strings_free(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i]);
    free(list->at);
    *list = (struct strings){0};
}

/* ---- Starting ---- */

/* VARIABLES, and then those of ours that they do not replace. The caller frees the list. */
static char **environment_with(char *const *variables)
{
    VEC(char *) all = {0};
    for (; variables && *variables; variables++)
        VEC_PUSH(&all, *variables);
    size_t added = all.count;
    for (char **variable = environ; *variable; variable++) {
        bool replaced = false;
        for (size_t i = 0; i < added; i++)
            replaced |= strncmp(*variable, all.at[i], strcspn(all.at[i], "=") + 1) == 0;
        if (!replaced)
            VEC_PUSH(&all, *variable);
    }
    VEC_PUSH(&all, NULL);
    return all.at;
}

/* The signal that enforces the limit would otherwise leave a core file. */
static void limit_cpu_time(double seconds)
{
    rlim_t limit = (rlim_t)MIN(seconds, INT32_MAX) + 1;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){limit, limit + 1});
}

static void redirect(int fd, int source)
{
    if (source == CHILD_NULL)
        source = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(source, fd);
    fcntl(fd, F_SETFD, 0); /* which dup2 does not do if the two are one */
}

/* The child's side of vfork. */
static _Noreturn void become(const struct child_spec *spec, char *const *envp, int failure)
{
    if (spec->group)
        setpgid(0, MAX(spec->group, 0));
    if (spec->cpu_seconds > 0)
        limit_cpu_time(spec->cpu_seconds);
#ifdef __linux__
    if (spec->dies_with_us)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (spec->streams[fd] != fd)
            redirect(fd, spec->streams[fd]);
    for (size_t i = 0; i < COUNT(spec->inherited); i++)
        if (spec->inherited[i] > STDERR_FILENO)
            fcntl(spec->inherited[i], F_SETFD, 0);

    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);

    /* Given a path, execvpe would hand a file that is no program to sh. */
    const char *file = spec->file ? spec->file : spec->argv[0];
    if (!spec->folder || chdir(spec->folder) == 0)
        (strchr(file, '/') ? execve : execvpe)(file, spec->argv, envp);
    _exit(write(failure, &errno, sizeof errno) < 0);
}

/* It is a function apart, so that the child overwrites no variable of its caller's. */
__attribute__((noinline)) static pid_t fork_child(const struct child_spec *spec, char *const *envp,
                                                  int failure)
{
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0)
        become(spec, envp, failure); /* NOLINT(clang-analyzer-unix.Vfork) */
    return pid;
}

int child_start(pid_t *pid, const struct child_spec *spec)
{
    int failure[2];
    *pid = 0;
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    char **envp = environment_with(spec->variables);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = fork_child(spec, envp, failure[1]);
    int code = child < 0 ? errno : 0;
    close(failure[1]);
    if (read(failure[0], &code, sizeof code) > 0)
        child_wait(child);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(failure[0]);
    free(envp);
    *pid = code ? 0 : child;
    return code;
}

int child_run(struct child_spec spec, struct text *output, size_t most)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (spec.streams[fd] == CHILD_CAPTURE)
            spec.streams[fd] = ends[1];
    pid_t pid;
    int code = child_start(&pid, &spec);
    close(ends[1]);
    char chunk[4096];
    for (ssize_t got; (got = read(ends[0], chunk, sizeof chunk)) > 0 || (got && errno == EINTR);)
        if (got > 0 && output->length < most)
            text_append(output, chunk, got);
    close(ends[0]);
    errno = code;
    return code ? -1 : child_wait(pid);
}

/* ---- Ending ---- */

int child_wait(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

int child_kill(pid_t pid)
{
    kill(-pid, SIGKILL);
    return child_wait(pid);
}

bool child_ends_within(pid_t pid, double seconds, int *status)
{
    enum { GLANCE_MS = 2 };
    for (double end = seconds_now() + seconds; waitpid(pid, status, WNOHANG) == 0;) {
        if (seconds_now() >= end)
            return false;
        poll(NULL, 0, GLANCE_MS);
    }
    return true;
}

void format_ending(struct text *out, int status)
{
    if (WIFSIGNALED(status))
        text_addf(out, "was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else
        text_addf(out, "ended with status %d", WEXITSTATUS(status));
}
