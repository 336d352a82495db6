/* The interpreter's loop, and the divergence and reconvergence of a warp's lanes.
 *
 * Each live lane is on exactly one path: a set of lanes at one instruction of one frame. A branch
 * that only some of them take splits the path. There is no reconvergence stack. The scheduling is
 * min-PC, with ranks for addresses: the ready path with the deepest frame and the lowest rank runs,
 * until it reaches the rank of another in its frame, and paths at the same place merge. Ranks
 * follow the reconvergence order of ptx/cfg.h, so lanes meet at the first instruction that they
 * have in common, and those that leave a loop wait for the rest.
 *
 * That alone would let a spinning path starve the lane that it waits for. So a path yields if it
 * keeps polling the same value or sleeping, or has been apart for DIVERGENCE_LIMIT instructions. It
 * is ready again once no other path is, or a lane of the warp has taken or freed a lock. */
#include "sim/exec/vector.h"

enum {
    IDLE_LIMIT = 3,
    /* For spin loops that no poll gives away. Yielding early would part lanes that a GPU keeps
     * together, so the limit is high. */
    DIVERGENCE_LIMIT = 1 << 20,
};

/* ---- Paths ---- */

void warp_select(struct warp *warp, struct path *path)
{
    warp->path = path;
    warp->active = path->lanes;
    warp->rows = path->frame->rows;
}

struct path *warp_split(struct warp *warp, struct path *path, lane_mask lanes)
{
    if (lanes == path->lanes)
        return path;
    struct path *part = &warp->paths[warp->path_count++];
    *part = *path;
    part->lanes = lanes;
    path->lanes &= ~lanes;
    return part;
}

const struct path *warp_path_of(const struct warp *warp, unsigned lane)
{
    for (unsigned i = 0; i < warp->path_count; i++)
        if (warp->paths[i].lanes & LANE_BIT(lane))
            return &warp->paths[i];
    return NULL;
}

/* Drop the paths that are empty, and join those that have met. */
static void merge_paths(struct warp *warp)
{
    struct path *end = warp->paths;
    for (struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        struct path *same = warp->paths;
        while (same < end && (same->pc != path->pc || same->frame != path->frame ||
                              same->state != path->state || same->barrier != path->barrier))
            same++;
        if (same < end)
            same->lanes |= path->lanes;
        else if (path->lanes)
            *end++ = *path;
    }
    warp->path_count = end - warp->paths;
}

/* Lanes inside a call finish it before those in the caller go on. */
static bool goes_before(const struct path *a, const struct path *b)
{
    if (a->frame->depth != b->frame->depth)
        return a->frame->depth > b->frame->depth;
    return a->pc->rank < b->pc->rank;
}

/* Whether all live lanes are ready on one path, which then need not pause for another. */
static inline bool is_converged(struct warp *warp)
{
    warp->limit = UINT32_MAX;
    if (warp->path_count > 1)
        return false;
    warp->diverged_for = 0;
    return warp->live && warp->paths->state == PATH_READY;
}

/* The path to run next, if any can. Sets the rank at which it must pause for another. */
NOINLINE struct path *choose_path(struct warp *warp)
{
    merge_paths(warp);
    if (is_converged(warp))
        return warp->paths;
    struct path *best = NULL, *end = warp->paths + warp->path_count;
    for (struct path *path = warp->paths; path < end; path++)
        if (path->state == PATH_READY && (!best || goes_before(path, best)))
            best = path;
    for (struct path *path = warp->paths; best && path < end; path++)
        if (path->state == PATH_READY && path->frame == best->frame && path != best)
            warp->limit = MIN(warp->limit, path->pc->rank);
    return best;
}

static bool recall_yielded(struct warp *warp)
{
    bool any = false;
    for (struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state == PATH_YIELDED) {
            path->state = PATH_READY;
            any = true;
        }
    }
    return any;
}

/* ---- Waiting ---- */

void warp_idle(struct warp *warp)
{
    if (++warp->idleness >= IDLE_LIMIT)
        warp->limit = 0;
}

void warp_poll(struct warp *warp, uint64_t digest)
{
    for (size_t i = 0; i < COUNT(warp->polls); i++) {
        if (warp->polls[i] == digest) {
            warp_idle(warp);
            return;
        }
    }
    memmove(warp->polls + 1, warp->polls, sizeof warp->polls - sizeof *warp->polls);
    warp->polls[0] = digest;
}

void warp_wake(struct warp *warp)
{
    warp->block->runner->made_progress = true;
    warp->idleness = 0; /* or it might yield every time while it holds the lock */
    if (recall_yielded(warp))
        warp->limit = 0;
}

/* ---- Beginning and end ---- */

NOINLINE void begin(struct warp *warp)
{
    const struct grid *grid = warp->block->grid;
    const struct code *code = grid->schedule->codes[grid->kernel->index];
    struct frame *frame = frame_open(warp, code, NULL, warp->live);
    warp->paths[0] = (struct path){.lanes = warp->live, .pc = code->instrs, .frame = frame};
    warp->path_count = 1;
    warp_select(warp, warp->paths);
    if (!frame->used) { /* the warp has no fuel yet, so no handler goes on to another */
        warp->active = ALL_LANES;
        for (size_t i = 0; i < code->prologue.count; i++)
            code->prologue.at[i].run(warp, &code->prologue.at[i]);
        warp->active = warp->live;
    }
    if (warp_reserve_stack(warp, frame->stack_end))
        NOTIFY(grid, call, warp, &(struct call_event){.lanes = warp->live, .frame = frame});
}

void warp_exit(struct warp *warp)
{
    struct path *path = warp->path;
    const struct grid *grid = warp->block->grid;
    for (struct frame *frame = path->frame; frame; frame = frame->caller) {
        NOTIFY(grid, leave, warp, &(struct call_event){.lanes = path->lanes, .frame = frame});
        frame_close(warp, frame, path->lanes);
    }
    warp->block->runner->made_progress = true;
    warp->live &= ~path->lanes;
    path->lanes = 0;
    if (warp->live) {
        settle_syncs(warp);
    } else {
        warp->block->live_warps &= ~(UINT32_C(1) << warp->number);
        warp_end_turn(warp);
    }
    if (warp->block->barriers_in_use)
        settle_barriers(warp);
}

/* ---- The loop ---- */

/* The loop has already taken fuel for INSTR, which is given back if that does not run. */
const struct instr *run_watched(struct warp *warp, const struct instr *instr)
{
    const struct grid *grid = warp->block->grid;
    struct observation *observation = grid->observation;
    observation->executed = warp_executed(warp) - 1;
    bool spent = observation->budget && observation->executed >= observation->budget;
    lane_mask passing = instr->guard ? operand_lanes(warp->path->frame, instr->guard) : ALL_LANES;
    if (!spent && !observation->stop)
        NOTIFY(grid, instruction, warp, instr, warp->path->lanes & passing);
    if (!spent && !observation->stop)
        return instr->announced(warp, instr);
    runner_halt(warp->block->runner, spent ? OUTCOME_SPENT : OUTCOME_STOPPED, NULL);
    warp->fuel++;
    return NULL;
}

const struct instr *run_watched_if_due(struct warp *warp, const struct instr *instr)
{
    bool is_due = warp->block->runner->executed >= warp->block->grid->observation->due;
    return is_due ? run_watched(warp, instr) : instr->announced(warp, instr);
}

/* Run PATH until it pauses. A handler that returns NULL has set the path's PC itself. */
INLINE void run(struct warp *warp, struct path *path)
{
    int32_t fuel = warp->fuel;
    const struct instr *next = path->pc;
    warp_select(warp, path);
    do
        next = run_instr(warp, next);
    while (next && next->rank < warp->limit && warp->fuel > 0);
    if (next)
        path->pc = next;

    struct observation *observation = warp->block->grid->observation;
    if (observation) {
        observation->executed = warp_executed(warp);
        if (observation->stop)
            runner_halt(warp->block->runner, OUTCOME_STOPPED, NULL);
    }
    warp->diverged_for += fuel - warp->fuel;
    if (warp->idleness >= IDLE_LIMIT || warp->diverged_for > DIVERGENCE_LIMIT) {
        warp->idleness = warp->diverged_for = 0;
        if (path->lanes && path->state == PATH_READY)
            path->state = PATH_YIELDED;
    }
}

/* Spend the rest of the turn on whichever paths are ready. Returns as warp_take_turn does. */
NOINLINE bool run_paths(struct warp *warp)
{
    bool idle = false;
    while (warp->fuel > 0 && !warp->block->runner->halted) {
        struct path *path = is_converged(warp) ? warp->paths : choose_path(warp);
        if (!path) {
            idle = recall_yielded(warp);
            if (!idle)
                warp->block->ready_warps &= ~(UINT32_C(1) << warp->number);
            break;
        }
        run(warp, path);
    }
    warp_end_turn(warp);
    return !idle;
}

/* In most turns a converged warp runs straight to a barrier or to its exit. Either of those ends
 * the turn, and leaves nothing to schedule. */
bool warp_take_turn(struct warp *warp, int32_t fuel)
{
    if (warp->path_count == 0)
        begin(warp);
    struct runner *runner = warp->block->runner;
    warp->fuel = fuel;
    warp->clock += fuel;
    runner->executed += fuel;
    if (!runner->halted && is_converged(warp))
        run(warp, warp->paths);
    return warp->fuel == 0 || run_paths(warp);
}
