/* Moves that do more than copy: packing, unpacking, and taking addresses between spaces. */
#include "sim/exec/vector.h"

/* ---- mov.b64 d, {lo, hi} and mov.b64 {lo, hi}, a. The first part is the lowest. ---- */

VECTOR_HANDLER(pack_halves)
{
    const u32 *low = row_at(warp, instr->a), *high = row_at(warp, instr->b);
    u64 *out = begin_result(warp, instr->d);
    EACH_LANE(i)
        out[i] = low[i] | (u64)high[i] << 32;
    end_result(warp, instr->d, out, sizeof *out);
    return run_next(warp, instr + 1);
}

VECTOR_HANDLER(unpack_halves)
{
    const u64 *whole = row_at(warp, instr->a);
    for (unsigned half = 0; half < 2; half++) {
        u32 *out = begin_result(warp, instr->dst[half].row);
        EACH_LANE(i)
            out[i] = whole[i] >> 32 * half;
        end_result(warp, instr->dst[half].row, out, sizeof *out);
    }
    return run_next(warp, instr + 1);
}

static void repack(struct lane *lane)
{
    const struct instr *instr = lane->instr;
    uint8_t bytes[sizeof lane->in] = {0};
    size_t from = ptx_bits(instr->src[0].type) / 8, to = ptx_bits(instr->dst[0].type) / 8;
    for (size_t i = 0; i < instr->src_count; i++)
        memcpy(bytes + i * from, &lane->in[i], sizeof *lane->in);
    for (size_t i = 0; i < instr->dst_count; i++)
        memcpy(&lane->out[i], bytes + i * to, sizeof *lane->out);
}

/* The type of each part, if OPERAND stands for BITS bits in all. */
static bool part_type(const struct ptx_operand *operand, unsigned bits, enum ptx_type *type)
{
    unsigned parts = operand->kind == PTX_LIST ? operand->part_count : 1;
    for (*type = PTX_B8; *type <= PTX_B64; ++*type)
        if (ptx_bits(*type) * parts == bits)
            return true;
    return false;
}

bool decode_repack(struct decoder *d)
{
    enum ptx_type type, to, from;
    if (!take_type(d, &type) || d->operand_count != 2 ||
        !part_type(&d->operands[0], ptx_bits(type), &to) ||
        !part_type(&d->operands[1], ptx_bits(type), &from) || !bind_dst(d, &d->operands[0], to) ||
        !bind_src(d, &d->operands[1], from))
        return false;
    if (to == PTX_B64 && from == PTX_B32 && rows_fit(d->builder, 1, 2))
        return run_vector(d, OP_MOVE, &pack_halves);
    if (to == PTX_B32 && from == PTX_B64 && rows_fit(d->builder, 2, 1))
        return run_vector(d, OP_MOVE, &unpack_halves);
    d->instr->op = OP_MOVE;
    return run_each_lane(d, repack);
}

/* ---- Spaces ---- */

VECTOR_HANDLER(shift_address)
{
    const u64 *addresses = row_at(warp, instr->a), distance = *(const u64 *)instr->data;
    u64 *out = begin_result(warp, instr->d);
    EACH_LANE(i)
        out[i] = addresses[i] + distance;
    end_result(warp, instr->d, out, sizeof *out);
    return run_next(warp, instr + 1);
}

bool decode_cvta(struct decoder *d)
{
    enum space space = take_space(d);
    uint64_t window = space == SPACE_SHARED  ? SHARED_WINDOW
                      : space == SPACE_LOCAL ? LOCAL_WINDOW
                                             : 0;
    uint64_t *distance = decoder_alloc(d, sizeof *distance);
    *distance = take(d, "to") ? -window : window;
    d->instr->data = distance;
    return take(d, "u64") && bind_all(d, PTX_U64, 1) && run_vector(d, OP_MOVE, &shift_address);
}

static bool test_space(struct warp *warp, const struct instr *instr)
{
    FOR_LANES(lane, warp->active) {
        uint64_t address = lane_get(warp, &instr->src[0], lane);
        enum space space = space_of(&address);
        const struct region *region = sim_region(warp->block->grid->sim, address);
        if (space == SPACE_GLOBAL && region && region->readable && !region->writable)
            space = SPACE_CONST;
        lane_set(warp, &instr->dst[0], lane, space == instr->mode);
    }
    return true;
}

bool decode_isspacep(struct decoder *d)
{
    d->instr->mode = take_space(d);
    return BIND(d, PTX_PRED, PTX_U64) && run_per_warp(d, test_space);
}
