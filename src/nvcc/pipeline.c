/* nvcc runs its steps in a row, though they form a graph:
 *
 *     preprocessor --> cudafe++ --------------------> host compiler --> the object
 *                                  ,-- the stub ----'
 *     preprocessor --> cicc ------'--> ptxas --> fatbinary -----------> the fatbin's object
 *     preprocessor --> cicc -G ---------------------------------------> the checker's PTX
 *
 * Two more edges are cut. We choose the module id, for which cicc would wait on cudafe++. And the
 * fatbin gets an object of its own, where nvcc has the host compiler include it.
 *
 * The preprocessors always run. Every other step is cached under its command and its input. For
 * cudafe++ and cicc -G, that input is taken without the other side's bodies (see elide.c). So an
 * edit of a kernel skips the top row, and an edit of host code skips the bottom row and ptxas. The
 * plain cicc reads the whole text after any edit, since some warnings about host code come from it
 * alone, and since host code may instantiate kernels. */
#include "nvcc/pipeline.h"

#include "base/file.h"
#include "base/map.h"
#include "base/system.h"
#include "compile/cache.h"
#include "nvcc/elide.h"
#include "nvcc/plan.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* In the order of nvcc's own log. */
enum job { JOB_HOST_FRONT, JOB_DEVICE_FRONT, JOB_FATBIN, JOB_HOST_BACK, JOB_TWIN, JOB_COUNT };

struct pipeline {
    const struct pipeline_order *order;
    struct plan plan;
    const char *folder; /* for the steps' files */
    struct text logs[JOB_COUNT];

    pthread_mutex_t lock;
    pthread_cond_t progress;
    unsigned started, finished; /* sets of jobs */
    atomic_uint failed;
};

/* ---- Files ---- */

static bool read_file(const char *path, struct text *out, struct text *log)
{
    struct diag err;
    return file_read(path, out, &err) || (text_addf(log, "error: %s\n", err.message), false);
}

static bool write_file(const char *path, const struct text *text, struct text *log)
{
    struct diag err;
    return file_replace(path, text_string(text), text->length, &err) ||
           (text_addf(log, "error: %s\n", err.message), false);
}

/* This one frees STRING. */
static bool write_string(const char *path, char *string, struct text *log)
{
    bool ok = write_file(path, &(struct text){string, .length = strlen(string)}, log);
    free(string);
    return ok;
}

static bool write_module_id(const struct pipeline *p, const struct plan *plan, struct text *log)
{
    return write_string(plan->files[FILE_MODULE_ID], xasprintf("_unit_%zu", p->order->number), log);
}

/* ---- The cache ---- */

enum { MOST_PRODUCTS = 2 };

/* Commands whose results are cached together. */
struct stage {
    const char *commands[3];
    const char *products[MOST_PRODUCTS];
    const struct text *input;
    bool is_elided; /* a warning may be about what the input lacks, so only silence is cached */
};

/* Append TEXT without the name of the build directory, which is new each time. */
static void add_relocated(struct text *out, const char *text, const char *build_dir)
{
    for (const char *at; (at = strstr(text, build_dir)); text = at + strlen(build_dir))
        text_append(out, text, at - text);
    text_add(out, text);
}

static char *recipe_for(const struct pipeline *p, const struct stage *stage)
{
    const struct nvcc *nvcc = p->order->nvcc;
    struct text recipe = {0};
    text_addf(&recipe, "%s%s\n", p->order->toolchain, nvcc->order->folder);
    for (size_t i = 0; i < COUNT(stage->commands) && stage->commands[i]; i++)
        add_relocated(&recipe, stage->commands[i], nvcc->build_dir);
    add_relocated(&recipe, text_string(stage->input), nvcc->build_dir);
    return text_take(&recipe);
}

static bool run_stage(const struct pipeline *p, const struct plan *plan, struct stage stage,
                      struct text *log)
{
    struct text parts[MOST_PRODUCTS + 1] = {0}, *said = &parts[MOST_PRODUCTS];
    char *recipe = recipe_for(p, &stage);
    bool cached = cache_fetch(CACHE_PROGRAMS, recipe, parts, COUNT(parts)), ok = true;
    for (size_t i = 0; ok && !cached && i < COUNT(stage.commands) && stage.commands[i]; i++)
        ok = plan_run(plan, stage.commands[i], said);
    text_add(log, text_string(said));
    for (size_t i = 0; ok && i < MOST_PRODUCTS && stage.products[i]; i++)
        ok = cached ? write_file(stage.products[i], &parts[i], log)
                    : read_file(stage.products[i], &parts[i], log);
    if (ok && !cached && !(stage.is_elided && said->length))
        cache_store(CACHE_PROGRAMS, recipe, parts, COUNT(parts));
    for (size_t i = 0; i < COUNT(parts); i++)
        text_free(&parts[i]);
    free(recipe);
    return ok;
}

/* ---- The front ends ---- */

static bool preprocess(const struct plan *plan, enum side side, struct text *out, struct text *log)
{
    bool is_host = side == SIDE_HOST;
    return plan_run(plan, plan->commands[is_host ? PLAN_HOST_CPP : PLAN_DEVICE_CPP], log) &&
           read_file(plan->files[is_host ? FILE_HOST_TEXT : FILE_DEVICE_TEXT], out, log);
}

/* cicc says all that cudafe++ would about the bodies that are not in the recipe. */
static bool translate_host(const struct pipeline *p, struct text *log)
{
    const struct plan *plan = &p->plan;
    struct text whole = {0};
    struct elision elision = {0};
    struct stage stage = {
        {plan->commands[PLAN_CUDAFE]}, {plan->files[FILE_HOST_CODE]}, .input = &whole};
    bool ok = preprocess(plan, SIDE_HOST, &whole, log);
    if (ok && p->order->may_elide) {
        elision = elide_for(SIDE_HOST, text_string(&whole));
        stage.input = &elision.text;
        stage.is_elided = true;
    }
    ok = ok && run_stage(p, plan, stage, log);
    text_free(&elision.text);
    text_free(&whole);
    return ok;
}

static bool translate_device(const struct pipeline *p, struct text *log)
{
    const struct plan *plan = &p->plan;
    struct text whole = {0};
    struct stage stage = {{plan->commands[PLAN_CICC]},
                          {plan->files[FILE_PTX], plan->files[FILE_STUB]},
                          .input = &whole};
    bool ok = preprocess(plan, SIDE_DEVICE, &whole, log) && run_stage(p, plan, stage, log);
    text_free(&whole);
    return ok;
}

/* ---- The back ends ---- */

#define FATBIN_SYMBOL "gridsh_fatbin_%zu"

/* These two do what the header from fatbinary does. The wrapper, which has a magic number, a
 * version and the fatbin's address, must be in the fatbin's own object, or nvlink rejects it. */
#define FATBIN_ASSEMBLY                                                                      \
    ".section .nv_fatbin, \"a\"\n.balign 8\n1: .incbin \"%s\"\n"                             \
    ".section .nvFatBinSegment, \"aw\"\n.balign 8\n.globl " FATBIN_SYMBOL "\n" FATBIN_SYMBOL \
    ": .long 0x466243b1, 1\n.quad 1b, 0\n.section .note.GNU-stack, \"\"\n"
#define FATBIN_HEADER                    \
    "#include \"fatbinary_section.h\"\n" \
    "extern \"C\" const __fatBinC_Wrapper_t __fatDeviceText __asm__(\"" FATBIN_SYMBOL "\");\n"

static bool make_fatbin(const struct pipeline *p, struct text *log)
{
    const struct plan *plan = &p->plan;
    const char *compiler = plan->commands[PLAN_HOST_COMPILER], *options = strstr(compiler, " -D");
    size_t n = p->order->number;
    char *source = xasprintf("%s/fatbin.s", p->folder);
    char *object = xasprintf("%s" FATBIN_SUFFIX, p->order->object);
    char *assemble = xasprintf("%.*s -c \"%s\" -o \"%s\"", options ? (int)(options - compiler) : 0,
                               compiler, source, object);
    struct text ptx = {0};
    struct stage stage = {{plan->commands[PLAN_PTXAS], plan->commands[PLAN_FATBINARY], assemble},
                          {object},
                          .input = &ptx};
    bool ok =
        write_string(source, xasprintf(FATBIN_ASSEMBLY, plan->files[FILE_FATBIN], n, n), log) &&
        read_file(plan->files[FILE_PTX], &ptx, log) && run_stage(p, plan, stage, log);
    text_free(&ptx);
    free(assemble);
    free(object);
    free(source);
    return ok;
}

/* cicc numbers the stub's temporaries, such as __T12, after those of the kernels' bodies. Append
 * STUB with them numbered from 1. */
static void add_renumbered(struct text *out, const char *stub)
{
    struct intmap numbers = {0};
    for (char *at; (at = strstr(stub, "__T"));) {
        bool is_temporary = at > stub && !is_word_byte(at[-1]) && isdigit((unsigned char)at[3]);
        at += strlen("__T");
        text_append(out, stub, at - stub);
        if (is_temporary) {
            uint64_t *number = intmap_at(&numbers, (uint32_t)strtoul(at, &at, 10));
            *number = *number ? *number : numbers.count;
            text_addf(out, "%u", (unsigned)*number);
        }
        stub = at;
    }
    text_add(out, stub);
    intmap_free(&numbers);
}

static bool compile_host(const struct pipeline *p, struct text *log)
{
    const struct plan *plan = &p->plan;
    size_t n = p->order->number;
    struct text input = {0}, stub = {0};
    struct stage stage = {
        {plan->commands[PLAN_HOST_COMPILER]}, {plan->files[FILE_OBJECT]}, .input = &input};
    bool ok = write_string(plan->files[FILE_FATBIN_HEADER], xasprintf(FATBIN_HEADER, n), log) &&
              read_file(plan->files[FILE_HOST_CODE], &input, log) &&
              read_file(plan->files[FILE_STUB], &stub, log);
    add_renumbered(&input, text_string(&stub));
    ok = ok && run_stage(p, plan, stage, log) &&
         rename(plan->files[FILE_OBJECT], p->order->object) == 0;
    text_free(&input);
    text_free(&stub);
    return ok;
}

/* ---- The -G build ---- */

/* The kernels of Thrust and CUB are never checked. So unless there are other templates, the host's
 * bodies can really be left out, and then none of those kernels is even instantiated. */
static bool try_twin(const struct pipeline *p, const struct nvcc *nvcc, bool may_elide)
{
    struct plan plan;
    struct text whole = {0}, log = {0};
    char *folder = xasprintf("%s/debug", p->folder);
    bool ok = plan_make(&plan, nvcc, p->order->unit, NVCC_DEBUG_PTX, folder) &&
              write_module_id(p, &plan, &log) && preprocess(&plan, SIDE_DEVICE, &whole, &log);
    struct elision elision = elide_for(SIDE_DEVICE, text_string(&whole));
    struct stage stage = {{plan.commands[PLAN_CICC]}, {plan.files[FILE_PTX]}, .input = &whole};
    if (ok && elision.has_kernels && may_elide && !elision.has_templates) {
        stage.input = &elision.text;
        ok = write_file(plan.files[FILE_DEVICE_TEXT], &elision.text, &log);
    }
    if (ok && elision.has_kernels)
        ok = run_stage(p, &plan, stage, &log) &&
             read_file(plan.files[FILE_PTX], p->order->debug_ptx, &log);
    text_free(&elision.text);
    text_free(&whole);
    text_free(&log);
    plan_free(&plan);
    free(folder);
    return ok;
}

/* The marks help the checker, but the learner's own text is tried if they do not compile. */
static bool make_twin(const struct pipeline *p, struct text *log)
{
    (void)log;
    if (p->order->marked && !try_twin(p, p->order->marked, p->order->may_elide) && !p->failed)
        try_twin(p, p->order->nvcc, false);
    return true;
}

/* ---- Scheduling ---- */

static const struct {
    bool (*run)(const struct pipeline *p, struct text *log);
    unsigned needs;
} jobs[JOB_COUNT] = {
    [JOB_HOST_FRONT] = {translate_host, 0},
    [JOB_DEVICE_FRONT] = {translate_device, 0},
    [JOB_FATBIN] = {make_fatbin, 1 << JOB_DEVICE_FRONT},
    [JOB_HOST_BACK] = {compile_host, 1 << JOB_HOST_FRONT | 1 << JOB_DEVICE_FRONT},
    [JOB_TWIN] = {make_twin, 0},
};

/* List scheduling: a free thread takes the first job that is ready, until one has failed. */
static void *take_jobs(void *context)
{
    struct pipeline *p = context;
    pthread_mutex_lock(&p->lock);
    while (!p->failed && p->started != (1 << JOB_COUNT) - 1) {
        enum job job = 0;
        while (job < JOB_COUNT && (p->started >> job & 1 || jobs[job].needs & ~p->finished))
            job++;
        if (job == JOB_COUNT) {
            pthread_cond_wait(&p->progress, &p->lock);
            continue;
        }
        p->started |= 1U << job;
        pthread_mutex_unlock(&p->lock);
        bool ok = jobs[job].run(p, &p->logs[job]);
        pthread_mutex_lock(&p->lock);
        p->finished |= 1U << job;
        p->failed |= (unsigned)!ok << job;
        pthread_cond_broadcast(&p->progress);
    }
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

bool pipeline_run(const struct pipeline_order *order, bool *compiled)
{
    char *folder = xasprintf("%s.steps", order->object);
    struct pipeline p = {order, .folder = folder, .lock = PTHREAD_MUTEX_INITIALIZER,
                         .progress = PTHREAD_COND_INITIALIZER};
    bool planned = plan_make(&p.plan, order->nvcc, order->unit, NVCC_OBJECT, folder) &&
                   write_module_id(&p, &p.plan, order->log);
    if (planned) {
        run_on_threads(order->threads, take_jobs, &p);
        list_inputs(p.plan.files[FILE_HOST_RULE], RULE_BY_HOST_COMPILER, order->inputs);
        list_inputs(p.plan.files[FILE_DEVICE_RULE], RULE_BY_HOST_COMPILER, order->inputs);
    }
    for (enum job job = 0; job < JOB_COUNT; job++) {
        if (!(p.failed & ((1U << job) - 1))) /* nvcc would have stopped at the first failure */
            text_add(order->log, text_string(&p.logs[job]));
        text_free(&p.logs[job]);
    }
    *compiled = planned && !p.failed;
    plan_free(&p.plan);
    free(folder);
    return planned;
}
