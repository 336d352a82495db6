/* Guards, branches, and the instructions that end a thread or only give advice. */
#include "sim/exec/vector.h"

/* The lanes that fail the guard step over the instruction on a path of their own. */
const struct instr *run_guarded(struct warp *warp, const struct instr *instr)
{
    struct path *path = warp->path;
    lane_mask failing = warp->active & ~operand_lanes(path->frame, instr->guard);
    if (failing == warp->active)
        return run_next(warp, instr + 1);
    if (failing) {
        warp_split(warp, path, failing)->pc = instr + 1;
        warp->active = path->lanes;
        warp->limit = 0;
    }
    return instr->unguarded(warp, instr);
}

/* ---- Branches ---- */

static const struct instr *run_jump(struct warp *warp, const struct instr *instr)
{
    return run_next(warp, instr->target);
}

NOINLINE const struct instr *diverge(struct warp *warp, const struct instr *branch, lane_mask taken)
{
    warp_split(warp, warp->path, taken)->pc = branch->target;
    warp->limit = 0;
    return branch + 1;
}

static const struct instr *run_branch(struct warp *warp, const struct instr *instr)
{
    lane_mask taken = (*(const u32 *)row_at(warp, instr->guard->row) ^ instr->mode) & warp->active;
    if (taken == warp->active)
        return run_next(warp, instr->target);
    return taken ? diverge(warp, instr, taken) : run_next(warp, instr + 1);
}

bool decode_bra(struct decoder *d)
{
    const struct ptx_operand *guard = d->instr->statement->guard, *label;
    take(d, "uni");
    if (d->operand_count != 1 || ptx_jump_labels(d->instr->statement, &label) != 1)
        return false;
    d->instr->target = &d->builder->code->instrs[label->index];
    d->instr->mode = guard && guard->negated ? ALL_LANES : 0;
    return run_as(d, OP_BRANCH, guard ? run_branch : run_jump);
}

static const struct instr *run_table_branch(struct warp *warp, const struct instr *instr)
{
    const struct branch_table *table = instr->data;
    FOR_LANES(lane, warp->active) {
        uint64_t index = lane_get(warp, instr->src, lane);
        if (index >= table->count) {
            warp_fault(warp, lane, CAUSE_OUTSIDE_JUMP_TABLE, 0);
            return NULL;
        }
        warp_split(warp, warp->path, LANE_BIT(lane))->pc = table->targets[index];
    }
    return NULL;
}

bool decode_brx(struct decoder *d)
{
    const struct ptx_operand *labels;
    size_t count = ptx_jump_labels(d->instr->statement, &labels);
    take(d, "uni");
    if (!take(d, "idx") || d->operand_count != 2 || count == 0)
        return false;
    struct branch_table *table = decoder_alloc(d, sizeof *table + count * sizeof *table->targets);
    for (; table->count < count; table->count++)
        table->targets[table->count] = &d->builder->code->instrs[labels[table->count].index];
    d->instr->data = table;
    return bind_src(d, d->operands, PTX_U32) && run_as(d, OP_BRANCH, run_table_branch);
}

/* ---- Ends ---- */

static const struct instr *run_exit(struct warp *warp, const struct instr *instr)
{
    (void)instr;
    warp_exit(warp);
    return NULL;
}

bool decode_exit(struct decoder *d)
{
    return run_as(d, OP_EXIT, run_exit);
}

static bool trap(struct warp *warp, const struct instr *instr)
{
    (void)instr;
    return warp_fault(warp, FIRST_LANE(warp->active), CAUSE_TRAP, 0);
}

bool decode_trap(struct decoder *d)
{
    d->instr->op = OP_OTHER;
    return run_per_warp(d, trap);
}

/* ---- Advice to the caches ---- */

static const struct instr *run_nothing(struct warp *warp, const struct instr *instr)
{
    (void)warp;
    return instr + 1;
}

bool decode_advice(struct decoder *d)
{
    d->modifier_count = 0;
    return run_as(d, OP_OTHER, run_nothing);
}

/* A cache policy is only ever handed back to us, so any value will do. */
static void make_policy(struct lane *lane)
{
    lane->out[0] = 0;
}

bool decode_createpolicy(struct decoder *d)
{
    d->modifier_count = 0;
    return d->operand_count > 0 && bind_dst(d, d->operands, PTX_B64) &&
           run_each_lane(d, make_policy);
}
