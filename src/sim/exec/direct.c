/* Fast paths for plain loads and stores, and for integer atomicAdd, in runs that nobody observes.
 *
 * A load or a store tries four ways, each of which falls back on the next:
 *
 * 1. If the active lanes' addresses are consecutive, there is one bounds check and one move. So
 *    there is if the address is in shared memory, never changes, and has been through the next way.
 *    A whole warp only guesses at its range of memory, and leaves it to the next way to search.
 * 2. If the whole warp is active, and each group of eight lanes has one address or consecutive
 *    ones, there is a bounds check and a vector move for each group.
 * 3. Otherwise all addresses become 32-bit offsets into the range of memory that holds the first
 *    lane's. They are checked together without a branch, and then gathered or scattered.
 * 4. If any lies outside that range or is misaligned, the general handler of memory.c runs.
 *
 * The first three change no memory and no register until all their checks have passed. So only the
 * last ever reports a fault, and all give the same results. */
#include "sim/exec/memory.h"

/* The addresses of the running instruction, less the offset: its base's own row, or else ROOM. */
INLINE const void *address_row(const struct warp *warp, const struct address *given, uint64_t *room)
{
    if (!given->index.bits)
        return row_at(warp, given->base.row);
    warp_addresses_from(warp, given, given->offset, room);
    return room;
}

/* ---- Any addresses ---- */

/* Offsets are 32 bits, so of a huge array only the part around ADDRESS is used. */
INLINE void narrow_range(struct memory_range *range, uint64_t address)
{
    const uint64_t reach = UINT64_C(1) << 30;
    if (range->size <= 2 * reach)
        return;
    uint64_t skipped = (MAX(address - range->address, reach) - reach) / MAX_ACCESS * MAX_ACCESS;
    range->address += skipped;
    range->bytes += skipped;
    range->size = MIN(range->size - skipped, 2 * reach);
}

/* Returns the bytes at which each lane's OFFSETS point to SIZE good ones, or NULL. A lane that is
 * not active gets the same address as the first that is, so it may load too. */
INLINE uint8_t *locate(struct warp *warp, const struct instr *instr, uint32_t size, bool writing,
                       u32 *offsets)
{
    const struct address *given = instr->address;
    uint64_t room[WARP_SIZE];
    const void *row = address_row(warp, given, room);
    bool wide = given->base.bits == 64;
    uint64_t address = lane_address(warp, given, FIRST_LANE(warp->active));
    struct memory_range range = find_range(warp, given->space, address, writing);
    if (!range_holds(&range, address, size) || (range.address & (size - 1)))
        return NULL;
    narrow_range(&range, address);

    uint64_t shift = given->offset - range.address, far = 0;
    lane_mask active = warp->active;
    if (!wide) {
        EACH_LANE(i)
            offsets[i] = ((const u32 *)row)[i] + (uint32_t)shift;
    } else if (active == ALL_LANES) {
        EACH_LANE(i) {
            uint64_t offset = ((const u64 *)row)[i] + shift;
            offsets[i] = offset;
            far |= offset;
        }
    } else {
        EACH_LANE(i) {
            uint64_t offset = ((const u64 *)row)[i] + shift;
            offsets[i] = offset;
            far |= active & wide_lane_bits[i] ? offset : 0;
        }
    }
    if (active != ALL_LANES) {
        uint32_t usual = address - range.address;
        EACH_LANE(i)
            offsets[i] = active & lane_bits[i] ? offsets[i] : usual;
    }

    /* An offset that is too large has its top bit set, or sets that of LAST - offset. */
    uint32_t last = (range.size - size) & -size, signs = 0;
    EACH_LANE(i)
        signs |= offsets[i] | (last - offsets[i]);
    if (far >> 32 || signs & (UINT32_C(1) << 31 | (size - 1)))
        return NULL;
    if (range.stride)
        EACH_LANE(i)
            offsets[i] += i * range.stride;
    return range.bytes;
}

/* ---- Most accesses have a simple shape, group by group, and need only four checks ---- */

enum shape { SCATTERED, SAME, CONSECUTIVE };

typedef uint32_t eight_u32 __attribute__((vector_size(32), may_alias, aligned(4)));
typedef uint64_t four_u64 __attribute__((vector_size(32), may_alias, aligned(8)));

INLINE bool is_zero(const four_u64 *bits)
{
    return ((*bits)[0] | (*bits)[1] | (*bits)[2] | (*bits)[3]) == 0;
}

/* How each address in a ROW follows the first of its group, for elements of SIZE bytes. */
INLINE enum shape shape_of(const void *row, bool wide, uint32_t size)
{
    four_u64 moved = {0}, strayed = {0};
    EACH_GROUP(g) {
        if (wide) {
            const u64 *group = (const u64 *)row + g * GROUP;
            four_u64 low = *(const four_u64 *)group - *group;
            four_u64 high = *(const four_u64 *)(group + 4) - *group;
            moved |= low | high;
            strayed |=
                (low ^ (four_u64){0, 1, 2, 3} * size) | (high ^ (four_u64){4, 5, 6, 7} * size);
        } else {
            const u32 *group = (const u32 *)row + g * GROUP;
            eight_u32 all = *(const eight_u32 *)group - *group;
            moved |= (four_u64)all;
            strayed |= (four_u64)(all ^ (eight_u32){0, 1, 2, 3, 4, 5, 6, 7} * size);
        }
    }
    return is_zero(&strayed) ? CONSECUTIVE : is_zero(&moved) ? SAME : SCATTERED;
}

/* For a whole warp. Unless it returns SCATTERED, GROUPS say where each group starts. */
INLINE enum shape find_groups(struct warp *warp, const struct instr *instr, uint32_t size,
                              bool writing, uint8_t **groups)
{
    const struct address *given = instr->address;
    uint64_t room[WARP_SIZE];
    const void *row = address_row(warp, given, room);
    enum shape shape =
        given->base.bits == 64 ? shape_of(row, true, size) : shape_of(row, false, size);
    if (shape == SCATTERED)
        return SCATTERED;

    struct memory_range range =
        find_range(warp, given->space, lane_address(warp, given, 0), writing);
    uint64_t reach = shape == SAME ? size : GROUP * size;
    if (range.stride || range.size < reach)
        return SCATTERED;
    EACH_GROUP(group) {
        uint64_t address = lane_address(warp, given, group * GROUP);
        if (address - range.address > range.size - reach || address % size)
            return SCATTERED;
        groups[group] = range_bytes(&range, 0, address);
    }
    return shape;
}

/* What find_groups said about an address in shared memory that never changes. */
struct address_cache {
    enum shape shape;
    uint32_t starts[GROUPS];
};

INLINE enum shape locate_groups(struct warp *warp, const struct instr *instr, uint32_t size,
                                bool writing, uint8_t **groups)
{
    struct address_cache *cache = row_at(warp, instr->cache_row);
    uint8_t *shared = warp->block->shared;
    enum shape shape = find_groups(warp, instr, size, writing, groups);
    if (instr->cache_row && shape != SCATTERED) {
        cache->shape = shape;
        EACH_GROUP(group)
            cache->starts[group] = groups[group] - shared;
    }
    return shape;
}

/* ---- And most are consecutive ---- */

/* The bytes of lane 0 of a whole warp, if those of the others follow them. Or NULL. */
INLINE void *locate_whole(const struct warp *warp, const struct instr *instr, uint32_t size,
                          bool writing)
{
    const struct address *given = instr->address;
    uint64_t address = lane_address(warp, given, 0);
    if (address % size || !is_consecutive(warp, given, ALL_LANES, size))
        return NULL;
    return guess_bytes(warp, instr, given->space == SPACE_SHARED, address, WARP_SIZE * size,
                       writing);
}

/* The same for the first active lane of a part of a warp. */
INLINE void *locate_part(struct warp *warp, const struct address *given, uint32_t size,
                         bool writing)
{
    if (!is_consecutive(warp, given, warp->active, size))
        return NULL;
    unsigned first = FIRST_LANE(warp->active), end = WARP_SIZE - __builtin_clz(warp->active);
    uint64_t address = lane_address(warp, given, first);
    struct memory_range range = find_range(warp, given->space, address, writing);
    bool fits = range_holds(&range, address, (end - first) * size) && address % size == 0;
    return fits && !range.stride ? range_bytes(&range, 0, address) : NULL;
}

/* M is the type in memory, and V that of the register, which may be wider. */
#define LOAD(M, V)                                                                               \
    VECTOR_HANDLER(gather_##M##_##V)                                                             \
    {                                                                                            \
        u32 offsets[WARP_SIZE];                                                                  \
        size_t count = instr->dst_count;                                                         \
        const uint8_t *bytes = locate(warp, instr, count * sizeof(M), false, offsets);           \
        if (!bytes)                                                                              \
            return run_load(warp, instr);                                                        \
        for (size_t part = 0; part < count; part++, bytes += sizeof(M)) {                        \
            ROW_OF(V) *out = begin_result(warp, instr->dst[part].row);                           \
            EACH_LANE(i)                                                                         \
                out[i] = (V) * (const M *)(bytes + offsets[i]);                                  \
            end_result(warp, instr->dst[part].row, out, sizeof *out);                            \
        }                                                                                        \
        return run_next(warp, instr + 1);                                                        \
    }                                                                                            \
    INLINE void load_groups_##M##_##V(ROW_OF(V) * out, uint8_t *const *groups, enum shape shape) \
    {                                                                                            \
        if (shape == SAME)                                                                       \
            EACH_GROUP(group) {                                                                  \
                M first = *(const M *)groups[group];                                             \
                EACH_OF(i, GROUP)                                                                \
                    out[group * GROUP + i] = (V)first;                                           \
            }                                                                                    \
        else                                                                                     \
            EACH_GROUP(group)                                                                    \
                EACH_OF(i, GROUP)                                                                \
                    out[group * GROUP + i] = (V)((const M *)groups[group])[i];                   \
    }                                                                                            \
    VECTOR_HANDLER(load_shaped_##M##_##V)                                                        \
    {                                                                                            \
        uint8_t *groups[GROUPS];                                                                 \
        enum shape shape = locate_groups(warp, instr, sizeof(M), false, groups);                 \
        if (shape == SCATTERED)                                                                  \
            return VECTOR_CALL(gather_##M##_##V);                                                \
        load_groups_##M##_##V(row_at(warp, instr->d), groups, shape);                            \
        return run_next(warp, instr + 1);                                                        \
    }                                                                                            \
    VECTOR_HANDLER(load_part_##M##_##V)                                                          \
    {                                                                                            \
        const M *from = locate_part(warp, instr->address, sizeof(M), false);                     \
        if (!from)                                                                               \
            return VECTOR_CALL(gather_##M##_##V);                                                \
        ROW_OF(V) *out = row_at(warp, instr->d);                                                 \
        lane_mask active = warp->active;                                                         \
        FOR_LANES(i, active)                                                                     \
            out[i] = (V)from[i - FIRST_LANE(active)];                                            \
        return run_next(warp, instr + 1);                                                        \
    }                                                                                            \
    VECTOR_HANDLER(load_cached_##M##_##V)                                                        \
    {                                                                                            \
        const struct address_cache *cache = row_at(warp, instr->cache_row);                      \
        if (cache->shape == SCATTERED)                                                           \
            return VECTOR_CALL(load_shaped_##M##_##V);                                           \
        uint8_t *groups[GROUPS];                                                                 \
        EACH_GROUP(group)                                                                        \
            groups[group] = warp->block->shared + cache->starts[group];                          \
        load_groups_##M##_##V(row_at(warp, instr->d), groups, cache->shape);                     \
        return run_next(warp, instr + 1);                                                        \
    }                                                                                            \
    VECTOR_HANDLER(load_##M##_##V)                                                               \
    {                                                                                            \
        if (warp->active != ALL_LANES)                                                           \
            return VECTOR_CALL(load_part_##M##_##V);                                             \
        if (instr->cache_row)                                                                    \
            return VECTOR_CALL(load_cached_##M##_##V);                                           \
        const M *from = locate_whole(warp, instr, sizeof(M), false);                             \
        if (!from)                                                                               \
            return VECTOR_CALL(load_shaped_##M##_##V);                                           \
        ROW_OF(V) *out = row_at(warp, instr->d);                                                 \
        EACH_LANE(i)                                                                             \
            out[i] = (V)from[i];                                                                 \
        return run_next(warp, instr + 1);                                                        \
    }

#define STORE(M, V)                                                              \
    VECTOR_HANDLER(scatter_##M##_##V)                                            \
    {                                                                            \
        u32 offsets[WARP_SIZE];                                                  \
        size_t count = instr->src_count;                                         \
        uint8_t *bytes = locate(warp, instr, count * sizeof(M), true, offsets);  \
        if (!bytes)                                                              \
            return run_store(warp, instr);                                       \
        for (size_t part = 0; part < count; part++, bytes += sizeof(M)) {        \
            const ROW_OF(V) *values = row_at(warp, instr->src[part].row);        \
            WITH_LANES(i, warp->active, *(M *)(bytes + offsets[i]) = values[i]); \
        }                                                                        \
        return run_next(warp, instr + 1);                                        \
    }                                                                            \
    VECTOR_HANDLER(store_shaped_##M##_##V)                                       \
    {                                                                            \
        uint8_t *groups[GROUPS];                                                 \
        const ROW_OF(V) *values = row_at(warp, instr->a);                        \
        if (locate_groups(warp, instr, sizeof(M), true, groups) != CONSECUTIVE)  \
            return VECTOR_CALL(scatter_##M##_##V);                               \
        EACH_GROUP(group)                                                        \
            EACH_OF(i, GROUP)                                                    \
                ((M *)groups[group])[i] = values[group * GROUP + i];             \
        return run_next(warp, instr + 1);                                        \
    }                                                                            \
    VECTOR_HANDLER(store_part_##M##_##V)                                         \
    {                                                                            \
        M *to = locate_part(warp, instr->address, sizeof(M), true);              \
        if (!to)                                                                 \
            return VECTOR_CALL(scatter_##M##_##V);                               \
        const ROW_OF(V) *values = row_at(warp, instr->a);                        \
        lane_mask active = warp->active;                                         \
        FOR_LANES(i, active)                                                     \
            to[i - FIRST_LANE(active)] = values[i];                              \
        return run_next(warp, instr + 1);                                        \
    }                                                                            \
    VECTOR_HANDLER(store_##M##_##V)                                              \
    {                                                                            \
        if (warp->active != ALL_LANES)                                           \
            return VECTOR_CALL(store_part_##M##_##V);                            \
        M *to = locate_whole(warp, instr, sizeof(M), true);                      \
        if (!to)                                                                 \
            return VECTOR_CALL(store_shaped_##M##_##V);                          \
        const ROW_OF(V) *values = row_at(warp, instr->a);                        \
        EACH_LANE(i)                                                             \
            to[i] = values[i];                                                   \
        return run_next(warp, instr + 1);                                        \
    }

#define LOADS(X) \
    X(u32, u32)  \
    X(u64, u64) X(u8, u32) X(s8, u16) X(s8, u32) X(u16, u32) X(s16, u32) X(u32, u64) X(s32, u64)
#define STORES(X) X(u32, u32) X(u64, u64) X(u8, u32) X(u16, u32) X(u32, u64)
LOADS(LOAD)
STORES(STORE)

/* Counting, which is most of what atomics are used for. */
VECTOR_HANDLER(add_u32)
{
    u32 offsets[WARP_SIZE];
    const struct access *access = instr->data;
    uint8_t *bytes = locate(warp, instr, sizeof(u32), true, offsets);
    const u32 *amounts = row_at(warp, instr->a);
    if (!bytes || amounts[FIRST_LANE(warp->active)] == 0) /* adding nothing is a way to poll */
        return run_atomic(warp, instr);
    u32 *old = instr->dst_count ? row_at(warp, instr->d) : (void *)warp->block->runner->scratch;
    if (access->space != SPACE_SHARED && warp->block->grid->schedule->threaded) {
        FOR_LANES(i, warp->active)
            old[i] = __atomic_fetch_add((u32 *)(bytes + offsets[i]), amounts[i], __ATOMIC_SEQ_CST);
        return run_next(warp, instr + 1);
    }
    FOR_LANES(i, warp->active) {
        u32 *place = (u32 *)(bytes + offsets[i]), found = *place;
        *place = found + amounts[i];
        old[i] = found;
    }
    return run_next(warp, instr + 1);
}

struct shortcut {
    enum access_kind kind;
    uint8_t size; /* of an element in memory */
    uint8_t bits; /* of the value that goes to or from its row */
    bool sign_extends;
    const struct vector_handler *any, *shaped; /* the second is for single elements; or NULL */
};

#define AS_LOAD(M, V) \
    {ACCESS_LOAD, sizeof(M), 8 * sizeof(V), (M)-1 < 1, &gather_##M##_##V, &load_##M##_##V},
#define AS_STORE(M, V) \
    {ACCESS_STORE, sizeof(M), 8 * sizeof(V), false, &scatter_##M##_##V, &store_##M##_##V},
static const struct shortcut shortcuts[] = {{ACCESS_ATOMIC, sizeof(u32), 32, false, &add_u32, NULL},
                                            LOADS(AS_LOAD) STORES(AS_STORE)};

static bool suits(const struct shortcut *shortcut, enum access_kind kind,
                  const struct operand_list *operands)
{
    for (const struct instr_operand *at = operands->at; at < operands->at + operands->count; at++) {
        bool extends =
            kind == ACCESS_LOAD && ptx_is_signed(at->type) && at->bits > ptx_bits(at->type);
        if (shortcut->size * 8 != ptx_bits(at->type) || shortcut->sign_extends != extends ||
            shortcut->bits != (extends ? at->bits : MAX(at->bits, 32)))
            return false;
    }
    return shortcut->kind == kind;
}

bool prefer_direct(struct decoder *d)
{
    const struct builder *b = d->builder;
    const struct access *access = d->instr->data;
    bool simple = access->order <= (access->kind == ACCESS_STORE ? ORDER_RELAXED : ORDER_WEAK);
    if (access->kind == ACCESS_ATOMIC)
        simple = access->atomic == ATOMIC_ADD && access->size == sizeof(u32) &&
                 ptx_types[access->type].class < CLASS_FLOAT && rows_fit(b, b->dst.count, 1);
    for (size_t i = 0; simple && !b->options.observed && i < COUNT(shortcuts); i++) {
        const struct shortcut *shortcut = &shortcuts[i];
        if (!suits(shortcut, access->kind, access->kind == ACCESS_LOAD ? &b->dst : &b->src))
            continue;
        bool shaped =
            shortcut->shaped && access->size == shortcut->size && access->space != SPACE_LOCAL;
        run_vector(d, d->instr->op, shaped ? shortcut->shaped : shortcut->any);
        break;
    }
    return true;
}
