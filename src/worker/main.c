/* gridsh-worker: compiles and runs device code for one shell, over standard input and output.
 *
 * It is a process of its own because a fault spoils a CUDA process for good, and because ending
 * the process is the only way to stop a running kernel. */
#include "wire/inbox.h"
#include "worker/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static handler *const handlers[REQUEST_KIND_COUNT] = {
    [REQUEST_HELLO] = handle_hello,
    [REQUEST_DEVICES] = handle_devices,
    [REQUEST_LOAD] = handle_load,
    [REQUEST_PTX] = handle_ptx,
    [REQUEST_ARRAY] = handle_array,
    [REQUEST_TEXTURE] = handle_texture,
    [REQUEST_RELEASE] = handle_release,
    [REQUEST_WRITE] = handle_write,
    [REQUEST_READ] = handle_read,
    [REQUEST_FILL] = handle_fill,
    [REQUEST_FOLD] = handle_fold,
    [REQUEST_WRITER] = handle_writer,
    [REQUEST_RUN] = handle_run,
    [REQUEST_DIGEST] = handle_digest,
    [REQUEST_TIME] = handle_time,
    [REQUEST_RESULTS] = handle_results,
    [REQUEST_HOST_CALL] = handle_host_call,
    [REQUEST_DEBUG] = handle_debug,
    [REQUEST_COUNT] = handle_count,
    [REQUEST_OCCUPANCY] = handle_occupancy,
    [REQUEST_MAP] = handle_map,
    [REQUEST_SASS] = handle_sass,
};

static bool in_order(const struct worker *worker, enum request_kind kind, struct diag *err)
{
    bool anytime = kind == REQUEST_RUN || kind == REQUEST_DEVICES || kind == REQUEST_PTX ||
                   kind == REQUEST_SASS;
    if (!worker->device != (kind == REQUEST_HELLO) || (worker->queue.submitted && !anytime) ||
        (worker->debugging && kind != REQUEST_DEBUG))
        return fail(err, "the worker got request %d out of turn", kind);
    return true;
}

static void serve(struct worker *worker, const struct request *request)
{
    if (request_is_work(request->kind)) {
        queue_work(worker, request);
        return;
    }
    struct answer answer = {0};
    bool ok = in_order(worker, request->kind, &answer.err) &&
              handlers[request->kind](worker, request, &answer);
    char *json = answer.json ? json_dumps(answer.json, JSON_COMPACT) : NULL;
    reply_send(&(struct reply){
        .kind = ok ? REPLY_DONE : REPLY_FAILED,
        .json = json,
        .bytes = answer.bytes.at,
        .size = answer.bytes.length,
        .written = answer.written.at,
        .written_size = answer.written.length,
        .spoiled = answer.spoiled,
        .diag = answer.err,
    });
    free(json);
    json_decref(answer.json);
    text_free(&answer.bytes);
    text_free(&answer.written);
}

static bool serve_all(struct worker *worker, struct inbox *inbox)
{
    bool sound = true;
    while (sound && inbox_fill(inbox)) {
        const char *message;
        size_t size;
        while (sound && inbox_take(inbox, &message, &size)) {
            struct arena arena = {0};
            struct request request;
            if ((sound = request_read(&request, message, size, &arena)))
                serve(worker, &request);
            arena_free(&arena);
        }
    }
    return sound;
}

int main(void)
{
    if (isatty(STDIN_FILENO)) {
        fputs("gridsh-worker is started by gridsh, and is of no use by itself.\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* an endless kernel must not outlive the shell */
    replies_open(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
    dup2(STDERR_FILENO, STDOUT_FILENO); /* so that no library's printing passes for a reply */

    struct worker worker = {0};
    struct inbox inbox = {.fd = STDIN_FILENO};
    bool sound = serve_all(&worker, &inbox);
    if (!sound)
        fputs("gridsh-worker: a request made no sense; is the shell of another version?\n", stderr);

    debug_close(&worker);
    queue_clear(&worker.queue);
    results_free(worker.reference);
    objects_release(&worker);
    if (worker.device) {
        checker_destroy(worker.checker);
        worker.device->ops->close(worker.device);
    }
    text_free(&inbox.bytes);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
