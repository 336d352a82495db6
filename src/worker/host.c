/* Building a plain function with the host compiler, and timing it in a process of its own.
 *
 * That process gets a file in memory: a header, then each array. It calls the function on private
 * copies, fresh each time, and at the end leaves the times in the header and the results in place
 * of the arrays. Whatever the function does wrong, only that process suffers. */
#include "base/child.h"
#include "base/file.h"
#include "base/headroom.h"
#include "base/scratch.h"
#include "base/spread.h"
#include "cxx/diagnostic.h"
#include "worker/results.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FLAGS "-O3 -march=native"

enum { MOST_REPEATS = 101, HEADER = 4096 };

/* Numbers come through a volatile pointer, so that the compiler cannot tailor the code to them. */
static const char prologue[] =
    "#include <assert.h>\n#include <float.h>\n#include <limits.h>\n#include <math.h>\n"
    "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#define restrict __restrict__\n"
    "template <class T> T min(T a, T b) { return b < a ? b : a; }\n"
    "template <class T> T max(T a, T b) { return a < b ? b : a; }\n"
    "template <class T> T gridsh_number(const char *volatile bytes)\n"
    "{ T value; memcpy((void *)&value, bytes, sizeof value); return value; }\n"
    "template <class T> struct gridsh_pointer {\n"
    "    T *at;\n"
    "    gridsh_pointer(char *bytes) : at((T *)bytes) {}\n"
    "    template <class Row> operator Row *() const { return (Row *)at; }\n"
    "};\n";

/* It is compiled apart from the function, so that neither's names can disturb the other's. Its
 * arguments are the time limit, the size of the header, the most repeats, the file's descriptor,
 * and the arrays' sizes. */
static const char driver[] =
    "#include <stdlib.h>\n#include <string.h>\n#include <sys/mman.h>\n"
    "#include <time.h>\n#include <unistd.h>\n"
    "void gridsh_call(char **arrays);\n"
    "static double now() {\n"
    "    timespec t; clock_gettime(CLOCK_MONOTONIC, &t);\n"
    "    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;\n"
    "}\n"
    "int main(int argc, char **argv) {\n"
    "    int fd = atoi(argv[4]);\n"
    "    char *file = (char *)mmap(0, lseek(fd, 0, SEEK_END), PROT_READ, MAP_SHARED, fd, 0);\n"
    "    char **sizes = argv + 5, **arrays = new char *[argc];\n"
    "    size_t header = atol(argv[2]), at;\n"
    "    for (int a = 0; sizes[a]; a++)\n"
    "        if (posix_memalign((void **)&arrays[a], 256, atol(sizes[a]))) return 1;\n"
    "    double start = now();\n"
    "    for (int n = 0; n < atoi(argv[3]) && (n == 0 || now() - start < 5e5); n++) {\n"
    "        at = header;\n"
    "        for (int a = 0; sizes[a]; at += atol(sizes[a++]))\n"
    "            memcpy(arrays[a], file + at, atol(sizes[a]));\n"
    "        alarm(atoi(argv[1]));\n"
    "        double begun = now();\n"
    "        gridsh_call(arrays);\n"
    "        double taken = now() - begun + 1e-3;\n"
    "        alarm(0);\n"
    "        if (pwrite(fd, &taken, sizeof taken, n * sizeof taken) < 0) return 1;\n"
    "    }\n"
    "    lseek(fd, header, SEEK_SET);\n"
    "    for (int a = 0; sizes[a]; a++)\n"
    "        for (long done = 0, n; done < atol(sizes[a]); done += n)\n"
    "            if ((n = write(fd, arrays[a] + done, atol(sizes[a]) - done)) < 0) return 1;\n"
    "    _exit(77);\n"
    "}\n";

enum { DRIVER_FINISHED = 77 }; /* so that a function that calls exit(0) does not pass for it */

struct job {
    struct worker *worker;
    const struct host_request *request;
    struct diag *err;
    struct arena arena;
    struct scratch scratch;
    const struct device_array **arrays;
    int fd;
    char *file;
    size_t size;
};

static char *in_folder(struct job *job, const char *name)
{
    return arena_adopt(&job->arena, path_resolve(job->scratch.folder, name));
}

/* ---- Building ---- */

static bool explain_log(struct job *job, const char *log)
{
    struct diagnostic first;
    if (!diagnostic_first_error(log, &first, &job->arena))
        return fail(job->err, "the host compiler says: %.*s", (int)strcspn(log, "\n"), log);
    diag_set(job->err, DIAG_ERROR, "the host compiler says: %s", first.message);
    place_set(&job->err->at, first.file, first.line);
    return false;
}

static bool build(struct job *job)
{
    enum { NOT_FOUND = 127, LONGEST_LOG = 1 << 20 };
    const char *code = job->request->source;
    struct text text = {0};
    text_add(&text, "#include <vector_functions.h>\n");
    for (enum scalar s = 0; s < SCALAR_COUNT; s++)
        if (scalar_is_narrow(s) && strstr(code, scalar_table[s].name))
            text_addf(&text, "#include <%s>\n", scalar_table[s].header);
    text_addf(&text, "%s%s", prologue, code);
    /* $CXX may hold options, so a shell reads it. */
    char script[] = "${CXX:-c++} " FLAGS " -w -I\"$0\" *.cc -o function";
    struct child_spec compiler = {(char *[]){"sh", "-c", script, CUDA_INCLUDEDIR, NULL},
                                  {CHILD_NULL, CHILD_CAPTURE, CHILD_CAPTURE},
                                  .variables = (char *[]){"TMPDIR=.", "LC_ALL=C", NULL},
                                  .folder = job->scratch.folder,
                                  .cpu_seconds = job->request->compile_limit};
    struct text log = {0};
    bool ok = file_replace(in_folder(job, "function.cc"), text.at, text.length, job->err) &&
              file_replace(in_folder(job, "driver.cc"), driver, strlen(driver), job->err);
    int status = ok ? child_run(compiler, &log, LONGEST_LOG) : 0;
    if (status < 0 || WEXITSTATUS(status) == NOT_FOUND)
        ok = fail(job->err, "there is no host compiler to build the function with") ||
             hint(job->err, "Install g++ or clang++, or name yours in the variable CXX.");
    else if (status)
        ok = explain_log(job, text_string(&log));
    text_free(&log);
    text_free(&text);
    return ok;
}

/* ---- Running ---- */

static bool fetch_arrays(struct job *job)
{
    for (size_t i = 0, at = HEADER; i < job->request->array_count; at += job->arrays[i++]->size)
        if (!engine_read(job->arrays[i], 0, job->file + at, job->arrays[i]->size, job->err))
            return false;
    return true;
}

static bool share_arrays(struct job *job)
{
    size_t count = job->request->array_count;
    job->arrays = arena_alloc(&job->arena, count * sizeof(const struct device_array *));
    job->size = HEADER;
    for (size_t i = 0; i < count; i++) {
        if (!(job->arrays[i] = array_find(job->worker, job->request->arrays[i], 0, 0, job->err)))
            return false;
        job->size += job->arrays[i]->size;
    }
    if (posix_fallocate(job->fd, 0, (off_t)job->size) != 0 ||
        (job->file = mmap(NULL, job->size, PROT_READ | PROT_WRITE, MAP_SHARED, job->fd, 0)) ==
            MAP_FAILED)
        return fail(job->err, "this computer has too little free memory for a copy of the arrays");
    return fetch_arrays(job);
}

static bool explain_status(int status, double limit, struct diag *err)
{
    if (status < 0)
        return fail(err, "the function was built, but could not be started") ||
               hint(err, "Set TMPDIR to a folder from which programs may be run.");
    if (!WIFSIGNALED(status))
        return fail(err, "the function ended its program, with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return fail(err, "the function was still running after %g s", limit) ||
               hint(err, "If it is only slow, use less data, or allow more with `set timeout`.");
    return fail(err, "the function crashed on the CPU: %s", strsignal(WTERMSIG(status))) ||
           hint(err, "%s It worked on copies, so the arrays are unharmed.",
                WTERMSIG(status) == SIGFPE ? "Look for a division by zero."
                                           : "Look for an index outside an array.");
}

static bool run(struct job *job, double seconds, unsigned repeats)
{
    double limit = ceil(fmin(seconds, INT32_MAX));
    struct strings line = {0};
    strings_add(&line, "%s", in_folder(job, "function"));
    strings_add(&line, "%.0f", limit);
    strings_add(&line, "%d", HEADER);
    strings_add(&line, "%u", repeats);
    strings_add(&line, "%d", job->fd);
    for (size_t i = 0; i < job->request->array_count; i++)
        strings_add(&line, "%zu", (size_t)job->arrays[i]->size);
    struct child_spec function = {line.at,
                                  {CHILD_NULL, CHILD_NULL, CHILD_NULL},
                                  .inherited = {job->fd},
                                  .dies_with_us = true};
    int status = child_run(function, NULL, 0);
    strings_free(&line);
    return (status > 0 && WIFEXITED(status) && WEXITSTATUS(status) == DRIVER_FINISHED) ||
           explain_status(status, limit, job->err);
}

/* ---- Reading what it left ---- */

static struct compare_entry describe(const struct job *job)
{
    double *samples = (double *)job->file;
    size_t count = 1;
    while (count < MOST_REPEATS && samples[count] > 0)
        count++;
    struct timing time = {round(spread_of(samples, count, 0).median * 1e3) / 1e3, TIME_MEASURED,
                          .repeats = count};
    return (struct compare_entry){.measured.launch = {.device = DEVICE_CPU, .time = time},
                                  .flags = FLAGS,
                                  .array_bytes = job->size - HEADER};
}

static bool is_writable(const struct host_request *request, uint32_t id)
{
    for (size_t i = 0; i < request->writable_count; i++)
        if (request->writable[i] == id)
            return true;
    return false;
}

static char *place_of(const struct job *job, uint32_t id)
{
    char *place = job->file + HEADER;
    for (size_t i = 0; job->arrays[i]->info.id != id; i++)
        place += job->arrays[i]->size;
    return place;
}

/* Call the function again with R disguised: see results.c. It has read R if any result is now
 * different, or if it crashes or runs for over SECONDS. Its own process takes any harm. */
static bool probe(struct job *job, const struct results *results, struct result *r, bool is_suspect,
                  double seconds)
{
    if (!fetch_arrays(job))
        return false;
    char *place = place_of(job, r->info.id);
    result_disguise(r, place);
    bool reads = !run(job, seconds, 1) || !result_explains(r, place);
    for (const struct result *other = results->list.at;
         other < results->list.at + results->list.count; other++)
        reads |= other != r &&
                 memcmp(other->bytes, place_of(job, other->info.id), array_size(&other->info)) != 0;
    r->is_input = reads && !r->changes;
    if (!reads && is_suspect)
        result_probed(r, place);
    return true;
}

static bool probe_all(struct job *job, struct results *results, double microseconds)
{
    const struct trial_request *trial = &job->request->trial;
    for (struct result *r = results->list.at; r < results->list.at + results->list.count; r++) {
        bool is_suspect = result_is_suspect(results, r, trial);
        r->updates = true; /* for all that we can see */
        if ((is_suspect || !r->changes) &&
            !probe(job, results, r, is_suspect, 1 + 10 * microseconds / 1e6))
            return false;
    }
    return true;
}

static bool collect(struct job *job, struct answer *answer)
{
    struct results results = {0};
    struct compare_entry entry = describe(job);
    bool ok = true;
    for (size_t i = 0; ok && i < job->request->array_count; i++) {
        const struct device_array *array = job->arrays[i];
        struct device_array after = {.host = (uint8_t *)place_of(job, array->info.id)};
        if (is_writable(job->request, array->info.id))
            ok = results_add(job->worker, &results, &array->info, array, &after, job->err);
    }
    ok = ok && probe_all(job, &results, entry.measured.launch.time.us);
    if (ok)
        entry.results = results_enter(job->worker, &results, &job->request->trial, &answer->arena);
    results_free(&results);
    return ok && answer_record(answer, RECORD(compare_entry, &entry));
}

bool handle_host_call(struct worker *worker, const struct request *request, struct answer *answer)
{
    struct job job = {worker, &request->host, &answer->err,
                      .fd = memfd_create("arrays", MFD_CLOEXEC), .file = MAP_FAILED};
    bool ok = (job.fd >= 0 || fail(job.err, "cannot make a temporary file")) &&
              scratch_open(&job.scratch, job.err) && build(&job) && share_arrays(&job) &&
              run(&job, request->host.trial.run.time_limit, MOST_REPEATS) && collect(&job, answer);
    if (job.file != MAP_FAILED)
        munmap(job.file, job.size);
    if (job.fd >= 0)
        close(job.fd);
    scratch_close(&job.scratch);
    arena_free(&job.arena);
    return ok;
}
