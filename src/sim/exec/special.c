/* Special registers and sleep. Time here is a count of instructions, the same in every run. */
#include "sim/exec/vector.h"

static uint64_t workspace(const struct grid *grid)
{
    return grid->launch.uncooperative ? 0 : grid->sim->grid_sync_address;
}

enum { CYCLES_PER_NANOSECOND = 2 };

/* Columns: an identifier, the names, and the value. */
#define SAME_IN_EVERY_BLOCK(X)                                                                   \
    X(NTID_X, "%ntid.x", grid->launch.block.x)                                                   \
    X(NTID_Y, "%ntid.y", grid->launch.block.y)                                                   \
    X(NTID_Z, "%ntid.z", grid->launch.block.z)                                                   \
    X(NCTAID_X, "%nctaid.x %nclusterid.x", grid->launch.grid.x)                                  \
    X(NCTAID_Y, "%nctaid.y %nclusterid.y", grid->launch.grid.y)                                  \
    X(NCTAID_Z, "%nctaid.z %nclusterid.z", grid->launch.grid.z)                                  \
    X(WARPID, "%warpid", warp->number)                                                           \
    X(NWARPID, "%nwarpid", SM_WARPS)                                                             \
    X(NSMID, "%nsmid", grid->sim->config.sm_count)                                               \
    X(DYNAMIC_SMEM, "%dynamic_smem_size", grid->launch.shared)                                   \
    X(TOTAL_SMEM, "%total_smem_size %aggr_smem_size", grid->shared_end - RESERVED_SHARED)        \
    X(RESERVED_SMEM, "%reserved_smem_offset_end %reserved_smem_offset_cap", RESERVED_SHARED)     \
    X(GROUPS_SMEM, "%reserved_smem_offset_1", RESERVED_SHARED / 2)                               \
    X(WORKSPACE_HIGH, "%envreg1", workspace(grid) >> 32)                                         \
    X(WORKSPACE_LOW, "%envreg2", (uint32_t)workspace(grid))                                      \
    X(ONE, "%gridid %cluster_nctarank %cluster_nctaid.x %cluster_nctaid.y %cluster_nctaid.z", 1) \
    X(ZERO,                                                                                      \
      "%cluster_ctarank %cluster_ctaid.x %cluster_ctaid.y %cluster_ctaid.z "                     \
      "%is_explicit_cluster %reserved_smem_offset_begin %reserved_smem_offset_0 "                \
      "%envreg0 %envreg3 %pm0 %pm1 %pm2 %pm3",                                                   \
      0)

#define DIFFERENT_IN_EACH_LANE(X)                             \
    X(TID_X, "%tid.x", thread % shape.x)                      \
    X(TID_Y, "%tid.y", thread / shape.x % shape.y)            \
    X(TID_Z, "%tid.z", thread / shape.x / shape.y)            \
    X(LANEID, "%laneid", lane)                                \
    X(LANEMASK_EQ, "%lanemask_eq", LANE_BIT(lane))            \
    X(LANEMASK_LT, "%lanemask_lt", LANE_BIT(lane) - 1)        \
    X(LANEMASK_LE, "%lanemask_le", 2 * LANE_BIT(lane) - 1)    \
    X(LANEMASK_GT, "%lanemask_gt", ~(2 * LANE_BIT(lane) - 1)) \
    X(LANEMASK_GE, "%lanemask_ge", ~(LANE_BIT(lane) - 1))

#define CHANGING(X)                                                                    \
    X(CTAID_X, "%ctaid.x %clusterid.x", warp->block->position.x)                       \
    X(CTAID_Y, "%ctaid.y %clusterid.y", warp->block->position.y)                       \
    X(CTAID_Z, "%ctaid.z %clusterid.z", warp->block->position.z)                       \
    X(SMID, "%smid", warp->block->number % grid->sim->config.sm_count)                 \
    X(CLOCK, "%clock %clock64", read_clock(warp))                                      \
    X(CLOCK_HI, "%clock_hi", read_clock(warp) >> 32)                                   \
    X(TIMER, "%globaltimer %globaltimer_lo", read_clock(warp) / CYCLES_PER_NANOSECOND) \
    X(TIMER_HI, "%globaltimer_hi", read_clock(warp) / CYCLES_PER_NANOSECOND >> 32)

#define SPECIALS(X) SAME_IN_EVERY_BLOCK(X) DIFFERENT_IN_EACH_LANE(X) CHANGING(X)
#define AS_ENUM(id, names, value) id,
#define AS_NAMES(id, names, value) (names),
#define AS_CASE(id, names, value) \
    case id:                      \
        return value;

enum special { SPECIALS(AS_ENUM) };

/* A warp that keeps reading the clock is in a delay loop, so its clock is made to run faster. */
static uint64_t read_clock(struct warp *warp)
{
    enum { PATIENCE = 1024 };
    if (++warp->clock_reads > PATIENCE)
        warp->clock += warp->clock_reads - PATIENCE;
    return warp_clock(warp) * CYCLES_PER_INSTRUCTION;
}

static uint64_t warp_value(struct warp *warp, enum special special)
{
    const struct grid *grid = warp->block->grid;
    switch (special) {
        SAME_IN_EVERY_BLOCK(AS_CASE)
        CHANGING(AS_CASE)
    default:
        return 0;
    }
}

static uint32_t lane_value(const struct warp *warp, enum special special, unsigned lane)
{
    struct dim3 shape = warp->block->grid->launch.block;
    uint32_t thread = warp_thread(warp, lane);
    switch (special) {
        DIFFERENT_IN_EACH_LANE(AS_CASE)
    default:
        return 0;
    }
}

static const struct instr *read_for_warp(struct warp *warp, const struct instr *instr)
{
    operand_fill(warp->path->frame, instr->dst, warp->active, warp_value(warp, instr->mode));
    return instr + 1;
}

/* Every block reads these, so they get a handler of their own. */
VECTOR_HANDLER(read_block_index)
{
    struct dim3 at = warp->block->position;
    uint32_t index = instr->mode == CTAID_X ? at.x : instr->mode == CTAID_Y ? at.y : at.z;
    u32 *out = begin_result(warp, instr->d);
    EACH_LANE(i)
        out[i] = index;
    end_result(warp, instr->d, out, sizeof *out);
    return run_next(warp, instr + 1);
}

static const struct instr *read_for_lanes(struct warp *warp, const struct instr *instr)
{
    uint64_t values[WARP_SIZE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        values[lane] = lane_value(warp, instr->mode, lane);
    operand_write(warp->path->frame, instr->dst, warp->active, values);
    return instr + 1;
}

bool decode_special(struct decoder *d)
{
    static const char *const names[] = {SPECIALS(AS_NAMES)};
    enum ptx_type type;
    if (d->operand_count != 2 || d->operands[1].kind != PTX_NAME || !take_type(d, &type))
        return false;
    const char *name = d->operands[1].name;
    enum special special = 0;
    while (special < COUNT(names) && !among(name, strlen(name), names[special]))
        special++;
    if (special == COUNT(names) || !bind_dst(d, &d->operands[0], type))
        return false;
    d->instr->mode = special;
    if (special >= CTAID_X && special <= CTAID_Z && d->builder->dst.at[0].bits == 32)
        return run_vector(d, OP_SPECIAL, &read_block_index);
    d->instr->pure = special < CTAID_X;
    return run_as(d, OP_SPECIAL,
                  special >= TID_X && special < CTAID_X ? read_for_lanes : read_for_warp);
}

static const struct instr *run_nanosleep(struct warp *warp, const struct instr *instr)
{
    uint64_t cycles = lane_get(warp, instr->src, FIRST_LANE(warp->active)) * CYCLES_PER_NANOSECOND;
    warp->clock += ROUND_UP(cycles, CYCLES_PER_INSTRUCTION) / CYCLES_PER_INSTRUCTION;
    warp_idle(warp);
    return instr + 1;
}

bool decode_nanosleep(struct decoder *d)
{
    return take(d, "u32") && d->operand_count == 1 && bind_src(d, d->operands, PTX_U32) &&
           run_as(d, OP_OTHER, run_nanosleep);
}
