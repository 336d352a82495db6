/* This runs inside the learner's program, and gives up quietly where CUPTI does.
 *
 * CUPTI hands over buffers of records, in any order and from any thread. A launch or a copy is
 * joined to the call that asked for it by their correlation number, once all have come. Each record
 * is read through the oldest structure that has the members we need: newer ones only add to it. */
#include "tracer/tracer.h"

#include "base/map.h"
#include "wire/program_report.h"

#define dim3 cuda_dim3 /* ours has that name */
#include <cupti.h>
#undef dim3

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

enum { BUFFER_BYTES = 4 << 20 };

struct traced_work {
    struct activity activity; /* its stream has CUPTI's number */
    uint32_t call;
    size_t arrival;
};

static struct {
    pthread_mutex_t lock;
    pid_t pid;
    int reports;     /* -1 once they have been written */
    uint64_t origin; /* in CUPTI's nanoseconds */
    struct arena arena;
    struct program_figures figures;
    VEC(struct traced_work) work;
    struct strmap calls;            /* the counts, by name */
    struct intmap called, returned; /* the times of the calls that ask for work, by their number */
    struct strmap allocated;        /* sizes, by the bytes of the address */
    struct intmap streams;          /* 1 more than our number for each of CUPTI's */
} trace = {.lock = PTHREAD_MUTEX_INITIALIZER};

static double microseconds(uint64_t time)
{
    return (double)(int64_t)(time - trace.origin) / 1e3;
}

/* ---- Records ---- */

/* "cudaMemcpy", where CUPTI says "cudaMemcpy_ptds_v7000". Empty if there is no such function. */
static struct bytes function_name(CUpti_CallbackId id)
{
    const char *name;
    if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_RUNTIME_API, id, &name) != CUPTI_SUCCESS || !name)
        return (struct bytes){"", 0};
    name += strspn(name, "_");
    return (struct bytes){name, strcspn(name, "_")};
}

/* "sum<int>", for "void sum<int>(int*)". */
static const char *kernel_name(const char *symbol)
{
    char *plain = __cxa_demangle(symbol, NULL, NULL, NULL);
    if (!plain)
        return arena_string(&trace.arena, symbol, strlen(symbol));
    size_t start = strncmp(plain, "void ", strlen("void ")) == 0 ? strlen("void ") : 0;
    size_t end = strlen(plain);
    for (int depth = 0; end > start && (depth > 0 || plain[end] != '(');) {
        end--;
        depth += (plain[end] == ')') - (plain[end] == '(');
    }
    const char *name = end > start ? arena_string(&trace.arena, plain + start, end - start)
                                   : arena_string(&trace.arena, symbol, strlen(symbol));
    free(plain);
    return name;
}

static void add_work(struct activity activity, uint32_t call, uint64_t began, uint64_t ended)
{
    struct traced_work work = {activity, call, trace.work.count};
    work.activity.when.began = microseconds(began);
    work.activity.when.ended = microseconds(ended);
    if (trace.work.count < MOST_WORK_LISTED)
        VEC_PUSH(&trace.work, work);
    else
        trace.figures.untimed++;
}

static bool mentions(struct bytes name, const char *word)
{
    return memmem(name.at, name.size, word, strlen(word));
}

static void take_call(const CUpti_ActivityAPI *call)
{
    struct bytes name = function_name(call->cbid);
    bool waits = mentions(name, "Synchronize");
    strmap_at(&trace.calls, name.at, name.size)->number++;
    if ((waits || mentions(name, "Launch") || mentions(name, "Memcpy")) &&
        trace.called.count < (size_t)2 * MOST_WORK_LISTED) {
        *intmap_at(&trace.called, call->correlationId) = call->start;
        *intmap_at(&trace.returned, call->correlationId) = call->end;
    }
    if (waits)
        add_work((struct activity){.kind = ACTIVITY_WAIT}, call->correlationId, call->start,
                 call->end);
}

static void take_kernel(const CUpti_ActivityKernel9 *kernel)
{
    struct activity launch = {ACTIVITY_LAUNCH, .device = DEVICE_GPU,
                              .stream.number = kernel->streamId};
    if (trace.work.count < MOST_WORK_LISTED)
        launch.kernel = kernel_name(kernel->name ? kernel->name : "kernel");
    trace.figures.totals.launches++;
    add_work(launch, kernel->correlationId, kernel->start, kernel->end);
}

static void take_copy(const CUpti_ActivityMemcpy5 *copy)
{
    uint8_t kind = copy->copyKind;
    bool both = kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
    bool in = kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
    bool out = kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
    bool pageable = copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                    copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    struct program_totals *totals = &trace.figures.totals;
    totals->copies++;
    totals->bytes_to_device += in ? copy->bytes : 0;
    totals->bytes_to_host += out ? copy->bytes : 0;
    totals->pageable_bytes += pageable && (in || out) ? copy->bytes : 0;
    add_work((struct activity){ACTIVITY_COPY, .from = in || both ? "host" : "device",
                               .to = out || both ? "host" : "device", .bytes = copy->bytes,
                               .stream.number = copy->streamId,
                               .direction = direction_of(in || both, out || both),
                               .pageable = pageable},
             copy->correlationId, copy->start, copy->end);
}

static void take_allocation(const CUpti_ActivityMemory3 *memory)
{
    bool is_programs = memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
                       memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ||
                       memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED;
    bool is_new = memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
    /* Records from different threads come in any order, so each address keeps a balance. */
    if (is_programs)
        strmap_at(&trace.allocated, &memory->address, sizeof memory->address)->number +=
            is_new ? memory->bytes : -memory->bytes;
}

static void take_record(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME)
        take_call((const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        take_kernel((const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        take_copy((const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMORY2)
        take_allocation((const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_CONTEXT)
        *intmap_at(&trace.streams, ((const CUpti_ActivityContext *)record)->nullStreamId) = 1;
}

/* ---- The report ---- */

static int by_call(const void *a, const void *b)
{
    const struct traced_work *first = a, *second = b;
    double x = first->activity.when.called, y = second->activity.when.called;
    return x != y ? (x > y) - (x < y)
                  : (first->arrival > second->arrival) - (first->arrival < second->arrival);
}

static void join_call(struct traced_work *work)
{
    struct interval *when = &work->activity.when;
    uint64_t called = intmap_get(&trace.called, work->call);
    when->called = called ? microseconds(called) : when->began;
    when->returned = called ? microseconds(intmap_get(&trace.returned, work->call)) : when->began;
}

/* List the work in the order of its calls, and number the streams as they are first used. */
static void add_work_in_order(struct program_figures *figures)
{
    uint32_t streams = 0;
    for (size_t i = 0; i < trace.work.count; i++)
        join_call(&trace.work.at[i]);
    if (trace.work.count)
        qsort(trace.work.at, trace.work.count, sizeof *trace.work.at, by_call);
    for (size_t i = 0; i < trace.work.count; i++) {
        struct activity activity = trace.work.at[i].activity;
        if (activity.kind != ACTIVITY_WAIT) {
            uint64_t *number = intmap_at(&trace.streams, activity.stream.number);
            *number = *number ? *number : 1 + ++streams;
            activity.stream.number = *number - 1;
        }
        figures->total_us =
            MAX(figures->total_us, activity.when.ended - trace.work.at[0].activity.when.called);
        ARENA_PUSH(&trace.arena, &figures->work, activity);
    }
}

static void add_counts(struct program_figures *figures)
{
    for (size_t i = 0; i < trace.allocated.entries.count; i++) {
        int64_t size = (int64_t)trace.allocated.entries.at[i].value.number;
        figures->totals.leaks += size > 0;
        figures->totals.leaked_bytes += MAX(size, 0);
    }
    if (&gridsh_padding)
        figures->totals.leaked_bytes -= MIN(gridsh_padding, figures->totals.leaked_bytes);
    for (size_t i = 0; i < trace.calls.entries.count; i++) {
        const struct strmap_entry *call = &trace.calls.entries.at[i];
        ARENA_PUSH(&trace.arena, &figures->calls,
                   (struct call_count){call->key, call->value.number});
    }
}

static void report(void)
{
    if (getpid() != trace.pid || trace.reports < 0)
        return;
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_lock(&trace.lock);
    struct text message = {0};
    add_work_in_order(&trace.figures);
    add_counts(&trace.figures);
    program_report_write(&message, (struct program_report){.figures = &trace.figures});
    FILE *out = fdopen(trace.reports, "w");
    if (out) {
        fwrite(message.at, 1, message.length, out);
        fclose(out);
    }
    text_free(&message);
    trace.reports = -1;
    pthread_mutex_unlock(&trace.lock);
}

/* ---- CUPTI's calls to us ---- */

/* The runtime is up by now, so this handler comes before the one that takes it down. */
static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    atexit(report);
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)context, (void)stream, (void)size;
    pthread_mutex_lock(&trace.lock);
    for (CUpti_Activity *record = NULL;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
        take_record(record);
    pthread_mutex_unlock(&trace.lock);
    free(buffer);
}

__attribute__((constructor)) static void begin(void)
{
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
    const char *descriptor = getenv(TRACER_VARIABLE);
    if (!descriptor)
        return;
    trace.reports = (int)strtol(descriptor, NULL, 10);
    trace.pid = getpid();
    unsetenv(TRACER_VARIABLE); /* the programs that it starts are not traced */
    fcntl(trace.reports, F_SETFD, FD_CLOEXEC);
    for (CUpti_CallbackId id = 1; id < CUPTI_RUNTIME_TRACE_CBID_SIZE; id++) {
        struct bytes name = function_name(id);
        if (name.size)
            strmap_at(&trace.calls, name.at, name.size)->number = 0;
    }

    bool ok = cuptiActivityRegisterCallbacks(lend_buffer, take_buffer) == CUPTI_SUCCESS;
    for (size_t i = 0; ok && i < COUNT(kinds); i++)
        ok = cuptiActivityEnable(kinds[i]) == CUPTI_SUCCESS;
    if (ok && cuptiGetTimestamp(&trace.origin) == CUPTI_SUCCESS)
        atexit(report);
}
