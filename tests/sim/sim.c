/* The simulator, on PTX that no compiler writes, and its promises to observers. */
#include "tests/sim/sim_rig.h"
#include "tests/tap.h"
#include "tools/count/request.h"
#include "tools/model/undo.h"

#include <inttypes.h>

/* In the order of sim.ptx. */
enum { INITIALISERS, CALLS, JUMPS, BARRIERS, MEETINGS, PRINTS, LACKS, DEADLOCKS };

static uint32_t expected(size_t kernel, uint32_t t)
{
    const uint32_t values[] = {[INITIALISERS] = 15 + t * 3 / 2,
                               [CALLS] = t * (t + 1) / 2,
                               [JUMPS] = 10 * (1 + t % 3) + WARP_SIZE,
                               [BARRIERS] = t < WARP_SIZE ? 100 + t : 0,
                               [MEETINGS] = t ^ 1};
    return values[kernel];
}

/* With and without an observer, and under several seeds. */
static bool always_right(struct rig *rig, size_t kernel)
{
    for (unsigned run = 0; run < 8; run++) {
        struct observation observation = {0};
        rig->options.seed = run / 2 + 1;
        memset(rig->array, 0xFF, RIG_THREADS * sizeof *rig->array);
        if (rig_run(rig, kernel, run % 2 ? &observation : NULL) != OUTCOME_FINISHED) {
            printf("# %s\n", rig->err.message);
            return false;
        }
        for (uint32_t t = 0; t < RIG_THREADS; t++)
            if (rig->array[t] != expected(kernel, t))
                return false;
    }
    return true;
}

static void test_results(struct rig *rig)
{
    CHECK(always_right(rig, INITIALISERS));
    CHECK(always_right(rig, CALLS));
    CHECK(always_right(rig, JUMPS));
    CHECK(always_right(rig, BARRIERS));
    CHECK(always_right(rig, MEETINGS));
    rig->options.seed = 1;
}

static void test_kernel_info(const struct rig *rig)
{
    const struct sim_kernel_info *info = sim_program_kernel(rig->program, BARRIERS);
    CHECK_STRING(info->symbol, "barriers");
    CHECK(info->static_shared == 128 && info->max_threads == 64 && !info->cooperative);
    CHECK(info->param_count == 1 && info->params[0].size == 8);
    CHECK(!sim_program_kernel(rig->program, DEADLOCKS + 1));
}

static void test_faults(struct rig *rig)
{
    CHECK(rig_run(rig, LACKS, NULL) == OUTCOME_FAULT && rig->err.kind == DIAG_ERROR);
    CHECK_STRING(rig->err.message, "the simulator cannot run the instruction `frobnicate.b32`");
    CHECK(streq(rig->err.at.file, "kernel.cu") && rig->err.at.line == 7);
    CHECK(rig_run(rig, DEADLOCKS, NULL) == OUTCOME_FAULT && rig->err.kind == DIAG_BARRIER);
    CHECK(rig->err.at.line == 12);
}

/* ---- Observers ---- */

struct tally {
    struct observation *observation;
    unsigned stores, calls, leaves, exits;
    bool stop_at_store;
    lane_mask suppress;
};

static void count_access(void *self, const struct warp *warp, const struct access *access)
{
    struct tally *tally = self;
    (void)warp;
    if (access->kind != ACCESS_STORE || access->space != SPACE_GLOBAL)
        return;
    tally->stores += LANE_COUNT(access->lanes);
    tally->observation->stop = tally->stop_at_store;
    tally->observation->suppressed = tally->suppress;
}

static void count_call(void *self, const struct warp *warp, const struct call_event *event)
{
    (void)warp;
    ((struct tally *)self)->calls += LANE_COUNT(event->lanes);
}

static void count_leave(void *self, const struct warp *warp, const struct call_event *event)
{
    (void)warp;
    ((struct tally *)self)->leaves += LANE_COUNT(event->lanes);
    ((struct tally *)self)->exits += event->frame->caller ? 0 : LANE_COUNT(event->lanes);
}

static enum outcome observe(struct rig *rig, struct tally *tally, uint64_t budget)
{
    struct observer observer = {tally, .access = count_access, .call = count_call,
                                .leave = count_leave};
    *tally->observation = (struct observation){&observer, 1, .budget = budget};
    memset(rig->array, 0, RIG_THREADS * sizeof *rig->array);
    enum outcome outcome = rig_run(rig, JUMPS, tally->observation);
    tally->observation->observers = NULL;
    return outcome;
}

static void test_observers(struct rig *rig)
{
    struct observation observation;
    struct tally all = {.observation = &observation};
    CHECK(observe(rig, &all, 0) == OUTCOME_FINISHED && observation.blocks_finished == 1);
    CHECK(all.stores == RIG_THREADS && all.exits == RIG_THREADS);
    CHECK(all.calls == 2 * RIG_THREADS && all.leaves == all.calls);
    CHECK(observe(rig, &all, 9) == OUTCOME_SPENT && observation.executed == 9);

    struct tally stopping = {&observation, .stop_at_store = true};
    CHECK(observe(rig, &stopping, 0) == OUTCOME_STOPPED && rig->array[0] == 0);
    struct tally suppressing = {&observation, .suppress = LANE_BIT(1)};
    CHECK(observe(rig, &suppressing, 0) == OUTCOME_FINISHED);
    CHECK(rig->array[0] != 0 && rig->array[1] == 0 && rig->array[2] != 0);
}

static void test_seeds(struct rig *rig)
{
    CHECK(rig_run(rig, PRINTS, NULL) == OUTCOME_FINISHED);
    CHECK(starts_with(rig->printed.at, "0 1 2 3 ") && ends_with(rig->printed.at, " 62 63 "));
    unsigned second_warp_first = 0, differences = 0;
    for (rig->options.seed = 2; rig->options.seed < 18; rig->options.seed++) {
        rig_run(rig, PRINTS, NULL);
        char *first = text_take(&rig->printed);
        rig_run(rig, PRINTS, NULL);
        differences += !streq(first, rig->printed.at);
        second_warp_first += starts_with(first, "32 ");
        free(first);
    }
    CHECK(differences == 0 && second_warp_first > 0 && second_warp_first < 16);
}

/* ---- The fast paths to memory, beside the general one that ordered accesses take ---- */

/* The place of thread `t` is element `i` from the start of the `box`, or from its `own` element.
 * The first pass finds the range of memory, which later ones can guess. */
static const struct addressing {
    const char *index, *base, *afterwards;
} addressings[] = {
    {"add.s32 i, t, pass", "box", ""},
    {"add.s32 i, t, pass", "box", "xor.b64 place, place, 0;"}, /* which hides the index */
    {"mov.s32 i, pass", "own", ""},
    {"and.b32 i, t, pass", "own", ""},
    {"mov.s32 i, t", "box", ""},
    {"xor.b32 i, t, pass", "box", ""},
    {"shr.u32 i, t, pass", "box", ""},
    {"shr.u32 i, t, 4; mad.lo.s32 i, i, pass, t", "box", ""},
    /* In the last pass a store strays, a load strays at either end, or all are misaligned. */
    {"mad.lo.s32 i, pass, 32, t", "box", ""},
    {"mad.lo.s32 i, pass, 33, t", "box", ""},
    {"shr.u32 i, pass, 1; sub.s32 i, t, i", "box", ""},
    {"mov.s32 i, t", "box", "and.b32 i, pass, 2; mad.wide.u32 place, i, 1, place;"},
};

static const struct space_use {
    const char *declared, *accessed, *to_generic;
} space_uses[] = {
    {"global", ".global", ""},
    {"shared", ".shared", ""},
    {"global", "", "cvta.global.u64 box, box;"},
    {"shared", "", "cvta.shared.u64 box, box;"},
};

struct memory_case {
    struct addressing addressing;
    struct space_use space;
    unsigned size;
    lane_mask lanes;
};

/* Each thread adds to what it finds, and stores that in the next element. At the end, the array
 * gets a hash of the box. */
static void write_memory_kernel(struct text *ptx, struct memory_case c, bool general)
{
    const char *space = c.space.accessed, *order = general ? ".relaxed.gpu" : "";
    unsigned bits = 8 * c.size;
    text_addf(ptx,
              ".version 8.4\n.target sm_90\n.address_size 64\n.%s .align 8 .b%u elements[128];\n"
              ".entry k(.param .u64 array) {\n"
              ".reg .b32 t, i, pass, bit; .reg .b64 box, own, offset, place, out;\n"
              ".reg .b%u x, y; .reg .pred on, more;\n"
              "mov.u32 t, %%tid.x; mov.u32 pass, 0; mov.u64 box, elements; %s\n"
              "mad.wide.u32 own, t, %u, box; cvt.u%u.u32 y, t;\n"
              "mov.u32 bit, %%lanemask_eq; and.b32 bit, bit, %u; setp.ne.u32 on, bit, 0;\n"
              "again:\n",
              c.space.declared, bits, bits, c.space.to_generic, c.size, bits, c.lanes);
    text_addf(ptx, "%s; mul.wide.s32 offset, i, %u; add.s64 place, %s, offset; %s\n",
              c.addressing.index, c.size, c.addressing.base, c.addressing.afterwards);
    text_addf(ptx,
              "@on ld%s%s.u%u x, [place]; mad.lo.u%u x, x, 3, y; bar.sync 0;\n"
              "@on st%s%s.u%u [place + %u], x; bar.sync 0;\n"
              "add.u32 pass, pass, 1; setp.lt.u32 more, pass, 3; @more bra again;\n",
              order, space, bits, bits, general ? ".release.gpu" : "", space, bits, c.size);
    text_addf(ptx,
              "ld.volatile%s.u%u x, [own]; ld.volatile%s.u%u y, [own + %u];\n"
              "mad.lo.u%u x, x, 65537, y; cvt.u32.u%u i, x;\n"
              "ld.param.u64 out, [array]; mad.wide.u32 out, t, 4, out;\n"
              "st.release.gpu.u32 [out], i; ret;\n}\n",
              space, bits, space, bits, RIG_THREADS * c.size, bits, bits);
}

struct recorder {
    struct text *record;
    struct observation observation;
    lane_mask suppress;
    bool patterns_serve; /* the tools make the same of each access with its pattern and without */
};

static size_t lines_to_undo(const struct warp *warp, const struct access *access)
{
    struct undo undo = {0};
    undo_save(&undo, warp->block->grid->sim, access);
    size_t count = undo.lines.count;
    undo_all(&undo);
    return count;
}

static bool pattern_serves(const struct warp *warp, const struct access *access)
{
    struct access plain = *access;
    plain.follows = plain.repeats = 0;
    uint64_t sectors[2][WARP_SIZE] = {{0}};
    struct bank_cost banks[2] = {request_banks(access), request_banks(&plain)};
    return request_sectors(access, sectors[0]) == request_sectors(&plain, sectors[1]) &&
           !memcmp(sectors[0], sectors[1], sizeof *sectors) &&
           !memcmp(&banks[0], &banks[1], sizeof *banks) &&
           request_addresses(access) == request_addresses(&plain) &&
           request_wavefronts(access) == banks[1].wavefronts &&
           lines_to_undo(warp, access) == lines_to_undo(warp, &plain);
}

static void record_access(void *self, const struct warp *warp, const struct access *a)
{
    struct recorder *recorder = self;
    if (a->space == SPACE_PARAM)
        return;
    text_addf(recorder->record, "%d %d %x %x %x %d %d %" PRIx64 " %" PRIx64 ":", a->kind, a->space,
              a->lanes, a->follows, a->repeats, a->runs, a->aligned, a->lowest, a->highest);
    FOR_LANES (lane, a->lanes)
        text_addf(recorder->record, " %" PRIx64, a->addresses[lane]);
    recorder->patterns_serve &= pattern_serves(warp, a);
    recorder->observation.suppressed = a->kind == ACCESS_LOAD ? recorder->suppress : 0;
}

static const uint8_t *watch_nothing(void *context, const struct code *code)
{
    static const uint8_t never[64] = {WATCH_NEVER};
    (void)context;
    return code->instr_count <= COUNT(never) ? never : NULL;
}

enum watching { UNOBSERVED, OBSERVED, SCREENED, SUPPRESSING, WATCHING_COUNT };

/* Add the events, the fault and the results of a run to RECORD. */
static bool record_run(struct text *record, struct memory_case c, bool general, bool portable,
                       enum watching watching)
{
    struct recorder recorder = {record, .suppress = watching == SUPPRESSING ? LANE_BIT(5) : 0,
                                .patterns_serve = true};
    struct observer observer = {&recorder, .access = record_access};
    recorder.observation =
        (struct observation){&observer, 1, .screen = watching == OBSERVED ? NULL : watch_nothing};
    struct text ptx = {0};
    struct rig rig;
    write_memory_kernel(&ptx, c, general);
    bool ok = rig_open(&rig, &ptx, portable);
    if (ok && rig_run(&rig, 0, watching ? &recorder.observation : NULL) == OUTCOME_FAULT) {
        text_add(record, rig.err.message);
        ok = rig.err.kind != DIAG_ERROR;
    }
    for (unsigned t = 0; ok && t < RIG_THREADS; t++)
        text_addf(record, " %x", rig.array[t]);
    if (!ok)
        printf("# %s\n", rig.err.message);
    rig_close(&rig);
    text_free(&ptx);
    return ok && recorder.patterns_serve;
}

static bool paths_agree(struct memory_case c, bool portable)
{
    bool agree = true;
    for (enum watching watching = 0; agree && watching < WATCHING_COUNT; watching++) {
        struct text fast = {0}, general = {0};
        agree = record_run(&fast, c, false, portable, watching) &&
                record_run(&general, c, true, portable, watching) && streq(fast.at, general.at);
        if (!agree)
            printf("# %s in %s, size %u, lanes %x, watching %d\n", c.addressing.index,
                   c.space.declared, c.size, c.lanes, watching);
        text_free(&fast);
        text_free(&general);
    }
    return agree;
}

static void test_fast_paths(bool portable)
{
    static const lane_mask masks[] = {ALL_LANES, 0xFFFFFF00, 0x55555555};
    for (size_t a = 0; a < COUNT(addressings); a++) {
        bool agree = true;
        for (size_t s = 0; s < COUNT(space_uses); s++)
            for (size_t m = 0; m < COUNT(masks); m++)
                for (unsigned size = 4; size <= 8; size *= 2)
                    agree &= paths_agree(
                        (struct memory_case){addressings[a], space_uses[s], size, masks[m]},
                        portable);
        CHECK(agree);
    }
}

/* ---- Threaded dispatch ---- */

static void count_instruction(void *self, const struct warp *warp, const struct instr *instr,
                              lane_mask lanes)
{
    (void)lanes;
    *(uint64_t *)self += warp->path->pc == instr;
}

/* Handlers go on to each other, but each instruction is still charged for, and a turn still ends.
 * The first warp waits for the second, in a loop that nothing but the end of its turn can break. */
static void test_chains(bool portable)
{
    struct text ptx = {0};
    struct rig rig;
    uint64_t seen = 0;
    struct observer observer = {&seen, .instruction = count_instruction};
    struct observation observation = {&observer, 1, .budget = 1 << 20};
    text_add(&ptx, ".version 8.4\n.target sm_90\n.address_size 64\n.entry k(.param .u64 array) {\n"
                   ".reg .b32 w, flag, laps; .reg .b64 p; .reg .pred second, unset;\n"
                   "ld.param.u64 p, [array]; mov.u32 w, %warpid; setp.eq.u32 second, w, 1;\n"
                   "@second st.u32 [p], 1; mov.u32 laps, 0;\n"
                   "again: add.u32 laps, laps, 1; ld.u32 flag, [p]; setp.eq.u32 unset, flag, 0;\n"
                   "@unset bra again; @!second st.u32 [p + 4], laps; ret;\n}\n");
    if (CHECK(rig_open(&rig, &ptx, portable))) {
        enum { TURN = 8192, LAP = 4 };
        CHECK(rig_run(&rig, 0, NULL) == OUTCOME_FINISHED && rig.array[1] == TURN / LAP + 1);
        rig.array[0] = 0;
        CHECK(rig_run(&rig, 0, &observation) == OUTCOME_FINISHED && rig.array[1] == TURN / LAP);
        CHECK(seen == observation.executed && seen == TURN + 18);
    }
    rig_close(&rig);
    text_free(&ptx);
}

/* ---- Parsing ---- */

static void test_refusal(const char *ptx, const char *message)
{
    struct diag err = {0};
    CHECK(!sim_parse(ptx, strlen(ptx), &err));
    CHECK_STRING(err.message, message);
}

static void test_name(const char *symbol, const char *name)
{
    struct text text = {0};
    ptx_format_name(&text, symbol);
    CHECK_STRING(text.at, name);
    text_free(&text);
}

static void test_parser(void)
{
    test_refusal("", "cannot read the PTX: expected .version, but it ends");
    test_refusal(".version 8.4\n.address_size 32",
                 "cannot read line 2 of the PTX: expected 64-bit addresses at '32'");
    test_refusal(".version 8.4 .entry k() {\n\n@%p ret; }",
                 "cannot read line 3 of the PTX: expected a declared predicate after '@' at 'ret'");
    test_refusal(".version 8.4 .global .b8 x[1] = {1, 2};",
                 "cannot read line 1 of the PTX: expected an initialiser no longer than its "
                 "variable at ';'");
    test_name("_ZZ2shPfE4tile", "tile");
    test_name("_ZZ3sumILi4EEvPiE2E1_0", "E1");
    test_name("_ZN5outer5tableE", "table");
    test_name("_Z3addPi", "add");
    test_name("_Z99short", "_Z99short");
}

static bool loads_pointers(const char *statement)
{
    struct diag err;
    char *ptx = xasprintf(".version 8.4 .entry k(.param .u64 p) {"
                          ".reg .b32 a, b; .reg .b64 x; .reg .b128 q; %s; }",
                          statement);
    struct sim_program *program = sim_parse(ptx, strlen(ptx), &err);
    bool loads = sim_program_kernel(program, 0)->loads_pointers;
    sim_program_free(program);
    free(ptx);
    return loads;
}

/* Only a load of 64 bits or more, or of a vector, that is not of floats, can fetch a pointer. */
static void test_pointer_loads(void)
{
    CHECK(loads_pointers("ld.global.u64 x, [x]") && loads_pointers("ld.volatile.b64 x, [x]"));
    CHECK(loads_pointers("ld.v2.u32 {a, b}, [x]") && loads_pointers("atom.exch.b64 x, [x], 0"));
    CHECK(loads_pointers("ld.b128 q, [x]"));
    CHECK(!loads_pointers("ld.volatile.u32 a, [x]") && !loads_pointers("ld.f64 x, [x]"));
    CHECK(!loads_pointers("ld.param.u64 x, [p]") && !loads_pointers("st.u64 [x], x"));
}

int main(void)
{
    struct text ptx = {0};
    struct diag err;
    test_parser();
    test_pointer_loads();
    CHECK(read_sample_ptx(&ptx, &err));
    for (int portable = 0; portable < 2; portable++) {
        struct rig rig;
        test_fast_paths(portable);
        test_chains(portable);
        if (CHECK(rig_open(&rig, &ptx, portable))) {
            test_kernel_info(&rig);
            test_results(&rig);
            test_faults(&rig);
            test_observers(&rig);
            test_seeds(&rig);
        } else {
            printf("# %s\n", rig.err.message);
        }
        rig_close(&rig);
    }
    text_free(&ptx);
    return tap_done();
}
