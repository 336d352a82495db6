/* Starting another program, talking to it, and learning how it ended. */
#ifndef GRIDSH_BASE_CHILD_H
#define GRIDSH_BASE_CHILD_H

#include "base/diag.h"
#include "base/text.h"

#include <sys/socket.h>
#include <sys/types.h>

#ifndef MSG_NOSIGNAL /* in older macOS, where socket_pair sets SO_NOSIGPIPE instead */
#define MSG_NOSIGNAL 0
#endif

/* Two joined sockets, which no child inherits unless it is given one. */
bool socket_pair(int ends[2], struct diag *err);
void set_nonblocking(int fd);

/* A list of strings that ends in NULL, such as a command line. Zero it to start. */
struct strings {
    char **at;
    size_t count, capacity;
};

PRINTF_LIKE(2) void strings_add(struct strings *list, const char *format, ...);
/* Add each part of TEXT that is not empty. */
void strings_split(struct strings *list, const char *text, const char *separators);
/* Its strings, even if it has none. */
char *const *strings_all(const struct strings *list);
void strings_free(struct strings *list);

enum {
    CHILD_NULL = -1,     /* as a stream: /dev/null */
    CHILD_CAPTURE = -2,  /* as a stream, for child_run: collect what is written there */
    CHILD_NEW_GROUP = -1 /* Ctrl-C then misses it, and a signal to the group reaches its children */
};

/* Only the first two are needed. Every child starts with no signal caught, ignored or blocked. */
struct child_spec {
    char *const *argv;
    int streams[3];         /* its standard input, output and error */
    const char *file;       /* to run, if not argv[0]; a name with no slash is looked for on PATH */
    int inherited[2];       /* more descriptors for it to keep, if they are above 2 */
    char *const *variables; /* NAME=VALUE, to put in its environment, and then NULL */
    const char *folder;     /* to run in */
    pid_t group;            /* the process group to join; 0 for ours */
    double cpu_seconds;     /* for it and for each process that it starts; 0 for no limit */
    bool dies_with_us;      /* on Linux only */
};

/* Returns 0; or an errno, and *PID is then 0. Several threads may call these two at once. */
int child_start(pid_t *pid, const struct child_spec *spec);
/* Start it and wait for it. What is captured is appended to *OUTPUT, until that has MOST bytes.
 * Returns its wait status; or -1, with errno set, if it could not be started. */
int child_run(struct child_spec spec, struct text *output, size_t most);

/* These return its wait status. The second ends its whole group first. */
int child_wait(pid_t pid);
int child_kill(pid_t pid);
/* Give it SECONDS to end by itself. */
bool child_ends_within(pid_t pid, double seconds, int *status);

/* Append "ended with status 1", or "was ended by a signal (Killed)". */
void format_ending(struct text *out, int status);

#endif
