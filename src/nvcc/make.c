/* The sources are always copied, into a mirror of their folders: they may come from another
 * computer, or have been normalised on the way. Each unit is compiled and cached by itself, under a
 * recipe that holds the options and the learner's files. What else the compiler or the linker read
 * goes in a manifest beside the result, which stands only while none of that changes.
 *
 * A manifest cannot show that a new header would now be found first. So where the build looks in
 * folders that the shell has not searched, the preprocessor is run each time, and its output joins
 * the recipe. Likewise a program that names libraries is always linked afresh.
 *
 * A unit of CUDA that is not in the cache goes through pipeline.c, which may find parts of it. */
#include "nvcc/make.h"

#include "base/file.h"
#include "base/manifest.h"
#include "base/system.h"
#include "compile/cache.h"
#include "cxx/annotate.h"
#include "cxx/includes.h"
#include "nvcc/nvcc.h"
#include "nvcc/pipeline.h"
#include "nvcc/retired.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_AT_ONCE = 4 }; /* compilers, each of which may take a gigabyte */

enum part { PART_RESULT, PART_LOG, PART_MANIFEST, PART_DEBUG_PTX, PART_FATBIN, PART_COUNT };

/* One run of nvcc, or the memory of one. */
struct step {
    const struct program_source *source; /* NULL for the link */
    const char *result;                  /* the path of what it makes */
    struct text recipe, parts[PART_COUNT];
    bool done, cached;
    bool pipelined; /* so its -G build has been seen to */
};

struct maker {
    struct nvcc nvcc;
    const char *runtime;
    const char *toolchain;               /* the part of each recipe that is about the compilers */
    char *marked_mirror, *marked_folder; /* as in NVCC, with the checker's marks */
    struct made *made;
    bool preprocesses; /* each unit, for its recipe */
    bool links_afresh;
    char *stand_ins; /* the text of the header for retired names, or NULL */
    VEC(struct step) units;
    void (*task)(const struct maker *maker, struct step *unit);
    atomic_size_t next_unit;
};

/* ---- The cache ---- */

/* These can change what the compilers read. */
static const char *const variables[] = {
    "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH",           "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH", "COMPILER_PATH",     "GCC_EXEC_PREFIX",
};

static const char *variable(const char *name)
{
    return getenv(name) ? getenv(name) : "";
}

/* The shell searches the folders of -I for itself, unless they are the system's. */
static bool adds_unseen_headers(const struct program_option *option)
{
    if (option->role == OPTION_FOLDER)
        return !streq(option->name, "-I") || starts_with(option->value, "/usr/");
    return streq(option->name, "-ccbin") ||
           (streq(option->name, "-Xcompiler") && strpbrk(option->value, "Ii@"));
}

/* See where the recipes and the manifests would not be enough. */
static void choose_precautions(struct maker *maker)
{
    const struct program_build *order = maker->nvcc.order;
    for (size_t i = 0; i < COUNT(variables); i++)
        if (*variable(variables[i]))
            maker->preprocesses = maker->links_afresh = true;
    for (size_t i = 0; i < order->options.count; i++) {
        const struct program_option *option = &order->options.at[i];
        maker->preprocesses |= adds_unseen_headers(option) || preprocessing_may_vary(option->value);
        maker->links_afresh |= option->role == OPTION_LINKING || option->role == OPTION_LIBRARIES;
    }
    for (size_t i = 0; !maker->preprocesses && i < order->sources.count; i++)
        maker->preprocesses = preprocessing_may_vary(order->sources.at[i].text);
}

static char *describe_toolchain(const struct nvcc *nvcc)
{
    struct text recipe = {0};
    text_add(&recipe, PACKAGE_VERSION "\n");
    manifest_add(&recipe, nvcc->path);
    manifest_add(&recipe, nvcc->host_compiler);
    for (size_t i = 0; i < COUNT(variables); i++)
        text_addf(&recipe, "%s\n", variable(variables[i]));
    return text_take(&recipe);
}

/* With no UNIT, it stands for them all. */
static struct text recipe_for(const struct maker *maker, const struct program_source *unit)
{
    const struct program_build *order = maker->nvcc.order;
    struct text recipe = {0};
    text_addf(&recipe, "%s%s %td %u %d %d\n", maker->toolchain, unit ? unit->name : "retired",
              unit ? unit - order->sources.at : 0, /* its number is in its symbols */
              maker->nvcc.capability, order->on_simulator, order->checked);
    manifest_add(&recipe, "/usr/local/include"); /* where a header would hide the system's own */
    for (size_t i = 0; i < order->options.count; i++) /* any of them might hold a relative path */
        text_addf(&recipe, "%s %s in %s\n", order->options.at[i].name, order->options.at[i].value,
                  order->folder);
    text_add(&recipe, unit && maker->stand_ins ? maker->stand_ins : "");
    for (size_t i = 0; i < order->sources.count; i++) {
        const struct program_source *source = &order->sources.at[i];
        if (!unit || source == unit || source->is_included)
            text_addf(&recipe, "%s %zu\n%s", source->path, strlen(source->text), source->text);
    }
    return recipe;
}

static void clear_parts(struct step *step)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        text_free(&step->parts[i]);
}

static bool recall(struct step *step)
{
    struct diag ignored;
    const struct text *result = &step->parts[PART_RESULT], *fatbin = &step->parts[PART_FATBIN];
    char *fatbin_path = xasprintf("%s" FATBIN_SUFFIX, step->result);
    step->done = step->cached =
        cache_fetch(CACHE_PROGRAMS, step->recipe.at, step->parts, PART_COUNT) &&
        !manifest_update(&step->parts[PART_MANIFEST]) &&
        file_replace(step->result, result->at, result->length, &ignored) &&
        (!fatbin->length || file_replace(fatbin_path, fatbin->at, fatbin->length, &ignored));
    if (!step->done)
        clear_parts(step);
    free(fatbin_path);
    return step->done;
}

static void remember(struct step *step)
{
    struct diag ignored;
    if (!step->cached && file_read(step->result, &step->parts[PART_RESULT], &ignored))
        cache_store(CACHE_PROGRAMS, step->recipe.at, step->parts, PART_COUNT);
}

static void step_free(struct step *step)
{
    clear_parts(step);
    text_free(&step->recipe);
}

/* Add to STEP's manifest the files that LIST names, a line each, but not the build directory's. */
static void note_inputs(const struct maker *maker, struct step *step, const struct text *list)
{
    struct strings lines = {0};
    strings_split(&lines, text_string(list), "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.at[i] == '/' && !starts_with(lines.at[i], maker->made->build_dir.folder))
            manifest_add(&step->parts[PART_MANIFEST], lines.at[i]);
    strings_free(&lines);
}

/* ---- Compiling ---- */

/* Make a side PRODUCT of UNIT, and append it to *OUT. A failure adds nothing. */
static void derive(const struct maker *maker, const struct step *unit, enum nvcc_product product,
                   struct text *out)
{
    struct diag ignored;
    struct text log = {0};
    char *path = xasprintf("%s.%s", unit->result, product == NVCC_DEBUG_PTX ? "ptx" : "i");
    if (nvcc_compile(&maker->nvcc, unit->source, product, path, &log))
        file_read(path, out, &ignored);
    text_free(&log);
    free(path);
}

/* Elision needs both sides to see the same code, and all headers but the system's to be known. */
static bool may_elide(const struct maker *maker)
{
    for (size_t i = 0; i < maker->nvcc.order->sources.count; i++)
        if (strstr(maker->nvcc.order->sources.at[i].text, "__CUDA_ARCH__"))
            return false;
    return !maker->preprocesses;
}

/* The units that are compiled at once share the cores. */
static bool try_pipeline(const struct maker *maker, struct step *unit, struct text *inputs)
{
    struct diag ignored;
    struct nvcc marked = maker->nvcc;
    marked.mirror = maker->marked_mirror;
    marked.folder = maker->marked_folder;
    struct pipeline_order order = {
        .nvcc = &maker->nvcc,
        .marked = maker->nvcc.order->checked ? &marked : NULL,
        .unit = unit->source,
        .number = unit->source - maker->nvcc.order->sources.at,
        .toolchain = maker->toolchain,
        .threads = MAX(MIN(core_count(), MOST_AT_ONCE) / maker->units.count, 1),
        .may_elide = may_elide(maker),
        .object = unit->result,
        .log = &unit->parts[PART_LOG],
        .inputs = inputs,
        .debug_ptx = &unit->parts[PART_DEBUG_PTX],
    };
    char *fatbin = xasprintf("%s" FATBIN_SUFFIX, unit->result);
    unit->pipelined =
        nvcc_sees_cuda_in(&maker->nvcc, unit->source) && pipeline_run(&order, &unit->done);
    unit->done = unit->done && file_read(fatbin, &unit->parts[PART_FATBIN], &ignored);
    free(fatbin);
    return unit->pipelined;
}

static void compile_unit(const struct maker *maker, struct step *unit)
{
    if (maker->preprocesses) /* if that fails, so will the compile */
        derive(maker, unit, NVCC_PREPROCESSED, &unit->recipe);
    if (recall(unit))
        return;
    struct text inputs = {0};
    char *rule = xasprintf("%s" RULE_SUFFIX, unit->result);
    if (!try_pipeline(maker, unit, &inputs))
        unit->done = nvcc_compile(&maker->nvcc, unit->source, NVCC_OBJECT, unit->result,
                                  &unit->parts[PART_LOG]) &&
                     list_inputs(rule, RULE_BY_NVCC, &inputs);
    note_inputs(maker, unit, &inputs);
    text_free(&inputs);
    free(rule);
}

static void compile_for_checker(const struct maker *maker, struct step *unit)
{
    struct text *ptx = &unit->parts[PART_DEBUG_PTX];
    if (!unit->cached && !unit->pipelined && !ptx->length &&
        nvcc_sees_cuda_in(&maker->nvcc, unit->source))
        derive(maker, unit, NVCC_DEBUG_PTX, ptx);
}

static void *take_units(void *context)
{
    struct maker *maker = context;
    for (size_t i; (i = maker->next_unit++) < maker->units.count;)
        maker->task(maker, &maker->units.at[i]);
    return NULL;
}

static void for_each_unit(struct maker *maker, void (*task)(const struct maker *, struct step *))
{
    maker->task = task;
    maker->next_unit = 0;
    run_on_threads(MIN(MIN(core_count(), MOST_AT_ONCE), maker->units.count), take_units, maker);
}

static bool write_with_folders(const char *path, const char *text, struct diag *err)
{
    make_folders(path, S_IRWXU);
    return file_replace(path, text, strlen(text), err);
}

static bool write_sources(const struct maker *maker, const char *mirror, bool marked,
                          struct diag *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < maker->nvcc.order->sources.count; i++) {
        const struct program_source *source = &maker->nvcc.order->sources.at[i];
        char *path = xasprintf("%s%s", mirror, source->path);
        char *text = marked ? annotate_for_checker(source->text) : xstrdup(source->text);
        ok = write_with_folders(path, text, err);
        free(text);
        free(path);
    }
    return ok;
}

static void forget_units(struct maker *maker)
{
    while (maker->units.count)
        step_free(&maker->units.at[--maker->units.count]);
}

/* Compile every unit, with stand-ins for the retired names that are known so far. */
static bool compile_units(struct maker *maker, struct diag *err)
{
    struct made *made = maker->made;
    forget_units(maker);
    if (made->retired.names.count) {
        maker->stand_ins = arena_adopt(&made->arena, retired_header(&made->retired));
        maker->nvcc.stand_ins = arena_printf(&made->arena, "%s/retired.h", made->build_dir.folder);
        if (!write_with_folders(maker->nvcc.stand_ins, maker->stand_ins, err))
            return false;
    }
    for (size_t i = 0; i < maker->nvcc.order->sources.count; i++) {
        const struct program_source *source = &maker->nvcc.order->sources.at[i];
        if (source->is_unit)
            VEC_PUSH(&maker->units,
                     (struct step){
                         source, arena_printf(&made->arena, "%s/%zu.o", made->build_dir.folder, i),
                         .recipe = recipe_for(maker, source)});
    }
    for_each_unit(maker, compile_unit);
    text_truncate(&made->log, 0);
    for (size_t i = 0; i < maker->units.count; i++)
        text_add(&made->log, text_string(&maker->units.at[i].parts[PART_LOG]));
    return true;
}

/* Each try may bring more retired names to light. They are remembered, to save the tries. */
static bool compile_with_stand_ins(struct maker *maker, struct diag *err)
{
    struct made *made = maker->made;
    struct text known = {0}, recipe = recipe_for(maker, NULL);
    if (cache_fetch(CACHE_PROGRAMS, recipe.at, &known, 1))
        retired_find(text_string(&known), &made->retired, &made->arena);
    bool ok;
    while ((ok = compile_units(maker, err)) &&
           retired_find(text_string(&made->log), &made->retired, &made->arena)) {
        text_add(&known, made->log.at);
        cache_store(CACHE_PROGRAMS, recipe.at, &known, 1);
    }
    text_free(&known);
    text_free(&recipe);
    return ok;
}

/* Where nvcc itself compiles a unit, the marked sources must take the very place of the plain ones,
 * since the symbols of an unnamed namespace then hold a digest of the file's path. */
static bool make_debug_builds(struct maker *maker, struct diag *err)
{
    for (int marked = 1; marked >= 0; marked--) {
        if (!write_sources(maker, maker->nvcc.mirror, marked, err))
            return false;
        for_each_unit(maker, compile_for_checker);
    }
    for (size_t i = 0; i < maker->units.count; i++) {
        struct strings *paths = &maker->made->debug_ptx;
        const struct text *ptx = &maker->units.at[i].parts[PART_DEBUG_PTX];
        if (!ptx->length)
            continue;
        strings_add(paths, "%s.ptx", maker->units.at[i].result);
        if (!write_with_folders(paths->at[paths->count - 1], ptx->at, err))
            return false;
    }
    return true;
}

/* ---- Linking ---- */

static void link_units(const struct maker *maker)
{
    struct made *made = maker->made;
    struct strings objects = {0};
    struct step link = {.result = arena_printf(&made->arena, "%s/program", made->build_dir.folder)};
    text_addf(&link.recipe, "link %s\n", maker->runtime ? maker->runtime : "");
    for (size_t i = 0; i < maker->units.count; i++) {
        const struct step *unit = &maker->units.at[i];
        text_addf(&link.recipe, "%s%s", unit->recipe.at, text_string(&unit->parts[PART_MANIFEST]));
        strings_add(&objects, "%s", unit->result);
        if (unit->parts[PART_FATBIN].length)
            strings_add(&objects, "%s" FATBIN_SUFFIX, unit->result);
    }
    if (maker->links_afresh || !made->cached || !recall(&link)) {
        link.done =
            nvcc_link(&maker->nvcc, &objects, maker->runtime, link.result, &link.parts[PART_LOG]);
        note_inputs(maker, &link, &link.parts[PART_LOG]);
    }
    if (link.done && !maker->links_afresh)
        remember(&link);
    if (link.done) {
        chmod(link.result, S_IRWXU);
        made->executable = link.result;
    }
    text_add(&made->log, text_string(&link.parts[PART_LOG]));
    strings_free(&objects);
    step_free(&link);
}

/* ---- The whole ---- */

static bool make(struct maker *maker, struct diag *err)
{
    struct made *made = maker->made;
    choose_precautions(maker);
    make_folders(maker->nvcc.folder, S_IRWXU);
    make_folders(maker->marked_folder, S_IRWXU);
    if (!nvcc_write_shim(&maker->nvcc, err) ||
        !write_sources(maker, maker->nvcc.mirror, false, err) ||
        (maker->nvcc.order->checked && !write_sources(maker, maker->marked_mirror, true, err)) ||
        !compile_with_stand_ins(maker, err))
        return false;
    made->cached = true;
    for (size_t i = 0; i < maker->units.count; i++) {
        made->cached &= maker->units.at[i].cached;
        if (!maker->units.at[i].done)
            return true;
    }
    if (maker->nvcc.order->checked && !make_debug_builds(maker, err))
        return false;
    for (size_t i = 0; i < maker->units.count; i++)
        remember(&maker->units.at[i]);
    link_units(maker);
    return true;
}

bool make_program(struct made *made, const struct program_build *order, unsigned capability,
                  const char *runtime, struct diag *err)
{
    *made = (struct made){0};
    struct maker maker = {
        .nvcc = {.order = order, .capability = capability}, .runtime = runtime, .made = made};
    struct nvcc *nvcc = &maker.nvcc;
    bool ok = (nvcc->path = find_nvcc(err)) && (nvcc->host_compiler = find_host_compiler(err)) &&
              scratch_open(&made->build_dir, err);
    if (ok) {
        nvcc->build_dir = made->build_dir.folder;
        nvcc->mirror = arena_printf(&made->arena, "%s" MIRROR_FOLDER, nvcc->build_dir);
        nvcc->folder = arena_printf(&made->arena, "%s%s/", nvcc->mirror, order->folder);
        maker.marked_mirror =
            arena_printf(&made->arena, "%s/marked" MIRROR_FOLDER, nvcc->build_dir);
        maker.marked_folder =
            arena_printf(&made->arena, "%s%s/", maker.marked_mirror, order->folder);
        maker.toolchain = arena_adopt(&made->arena, describe_toolchain(nvcc));
        ok = make(&maker, err);
    }
    forget_units(&maker);
    free(maker.units.at);
    free(nvcc->path);
    free(nvcc->host_compiler);
    return ok;
}

void made_free(struct made *made)
{
    scratch_close(&made->build_dir);
    strings_free(&made->debug_ptx);
    text_free(&made->log);
    arena_free(&made->arena);
    *made = (struct made){0};
}
