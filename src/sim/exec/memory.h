/* What loads, stores and atomics have in common. */
#ifndef GRIDSH_SIM_EXEC_MEMORY_H
#define GRIDSH_SIM_EXEC_MEMORY_H

#include "sim/exec/vector.h"

/* ---- Finding the host memory behind an address ---- */

static inline bool is_generic(enum space space)
{
    return space == SPACE_GENERIC || space == SPACE_PARAM;
}

static inline bool range_holds(const struct memory_range *range, uint64_t address, uint64_t size)
{
    return address - range->address < range->size &&
           size <= range->size - (address - range->address);
}

static inline uint8_t *range_bytes(const struct memory_range *range, unsigned lane,
                                   uint64_t address)
{
    return range->bytes + (size_t)lane * range->stride + (address - range->address);
}

static inline struct memory_range local_range(const struct warp *warp, const struct frame *frame)
{
    return (struct memory_range){0, MIN(frame->stack_end, warp->local_size), warp->local,
                                 warp->local_size};
}

static inline struct memory_range shared_range(const struct block *block)
{
    const struct grid *grid = block->grid;
    return (struct memory_range){grid->shared_begin, grid->shared_end - grid->shared_begin,
                                 block->shared + grid->shared_begin, 0};
}

static inline struct memory_range region_range(const struct region *region, bool writing)
{
    if (!region || !(writing ? region->writable : region->readable))
        return (struct memory_range){0};
    return (struct memory_range){region->address, region->size, region->bytes, 0};
}

/* Where INSTR, or another that has the same hash, last found a global address. */
static inline struct memory_range *last_range(const struct warp *warp, const struct instr *instr,
                                              bool writing)
{
    return &warp->block->runner->ranges[writing][instr->index % RANGE_MEMORY];
}

/* The range that the running instruction may touch around ADDRESS, which it need not hold. */
INLINE struct memory_range find_range(const struct warp *warp, enum space space, uint64_t address,
                                      bool writing)
{
    const struct block *block = warp->block;
    const struct grid *grid = block->grid;
    uint64_t window = 0;
    if (is_generic(space)) {
        uint64_t given = address;
        space = space_of(&address);
        window = given - address;
    }
    struct memory_range range = {0};
    if (space == SPACE_SHARED) {
        range = shared_range(block);
    } else if (space == SPACE_LOCAL) {
        range = local_range(warp, warp->path->frame);
    } else if (space != SPACE_PARAM) {
        struct memory_range *last = last_range(warp, warp->path->pc, writing);
        if (address - last->address >= last->size)
            *last = region_range(sim_region(grid->sim, address), writing);
        range = (struct memory_range){last->address, last->size, last->bytes, 0};
    } else if (!writing) {
        range = (struct memory_range){PARAM_WINDOW, grid->launch.params_size,
                                      (uint8_t *)grid->launch.params, 0};
    }
    range.address += window;
    return range;
}

/* The SIZE bytes at ADDRESS, if they are in shared memory, or in the range that INSTR used last.
 * Otherwise NULL, though find_range may do better. This calls nothing, so a handler that uses it
 * has no registers to save. */
INLINE uint8_t *guess_bytes(const struct warp *warp, const struct instr *instr, bool shared,
                            uint64_t address, uint32_t size, bool writing)
{
    struct memory_range range =
        shared ? shared_range(warp->block) : *last_range(warp, instr, writing);
    return range_holds(&range, address, size) ? range_bytes(&range, 0, address) : NULL;
}

/* ---- Instructions ---- */

/* A group is as many lanes as one vector register holds. */
enum { GROUP = 8, GROUPS = WARP_SIZE / GROUP };
#define EACH_GROUP(group) UNROLLED for (unsigned group = 0; group < GROUPS; group++)

/* Take the modifiers that they all may have. Returns the instruction's new DATA: an access that
 * lacks only its lanes, addresses and values. NULL if there is no type. */
struct access *decode_access(struct decoder *d, enum access_kind kind);
/* As bind_address, and settle the space of the access. */
bool bind_place(struct decoder *d, const struct ptx_operand *operand, struct access *access);
/* Whether COUNT registers of the access's type add up to its size. */
bool fills_access(const struct access *access, size_t count);

/* What an address operand of the running instruction is in one lane. */
INLINE uint64_t lane_address(const struct warp *warp, const struct address *given, unsigned lane)
{
    const void *row = row_at(warp, given->base.row);
    if (given->base.bits != 64)
        return (int32_t)(((const u32 *)row)[lane] + (uint32_t)given->offset);
    uint64_t address = ((const u64 *)row)[lane] + given->offset;
    if (!given->index.bits)
        return address;
    uint32_t index = ((const u32 *)row_at(warp, given->index.row))[lane];
    return address +
           ((given->index.type == PTX_S32 ? (uint64_t)(int32_t)index : index) << given->shift);
}

/* The same for all 32 lanes, less WINDOW. */
INLINE void warp_addresses_from(const struct warp *warp, const struct address *address,
                                uint64_t window, uint64_t *addresses)
{
    const void *row = row_at(warp, address->base.row);
    const u32 *indices = row_at(warp, address->index.row);
    uint64_t offset = address->offset - window;
    unsigned shift = address->shift;
    if (address->base.bits != 64)
        EACH_LANE(i)
            addresses[i] = (int32_t)(((const u32 *)row)[i] + (uint32_t)offset);
    else if (!address->index.bits)
        EACH_LANE(i)
            addresses[i] = ((const u64 *)row)[i] + offset;
    else if (address->index.type == PTX_S32)
        EACH_LANE(i)
            addresses[i] = ((const u64 *)row)[i] + offset + ((u64)(s32)indices[i] << shift);
    else
        EACH_LANE(i)
            addresses[i] = ((const u64 *)row)[i] + offset + ((u64)indices[i] << shift);
}

INLINE void warp_addresses(const struct warp *warp, const struct address *address,
                           uint64_t *addresses)
{
    warp_addresses_from(warp, address, 0, addresses);
}

/* Whether the LANES of a ROW count up by STEP. */
#define DEFINE_COUNTS_UP(T, bits)                                                        \
    INLINE bool counts_up_##T(const T *row, lane_mask lanes, uint32_t step)              \
    {                                                                                    \
        T start = row[FIRST_LANE(lanes)] - FIRST_LANE(lanes) * step, strayed = 0;        \
        if (lanes == ALL_LANES)                                                          \
            EACH_LANE(i)                                                                 \
                strayed |= (row[i] - start) ^ i * step;                                  \
        else                                                                             \
            EACH_LANE(i)                                                                 \
                strayed |= ((row[i] - start) ^ i * step) & -(T)((lanes & bits[i]) != 0); \
        return !strayed;                                                                 \
    }
DEFINE_COUNTS_UP(u32, lane_bits)
DEFINE_COUNTS_UP(u64, wide_lane_bits)

/* Whether the addresses of LANES go up by SIZE from each lane of the warp to the next. That is
 * quicker to see from the base and the index than from their sum: one must count up, and the other
 * stand still. An index that is about to wrap round gives false. */
INLINE bool is_consecutive(const struct warp *warp, const struct address *given, lane_mask lanes,
                           uint32_t size)
{
    const void *bases = row_at(warp, given->base.row);
    const u32 *indices = row_at(warp, given->index.row);
    if (given->uniform_base)
        return 1u << given->shift == size &&
               (indices[FIRST_LANE(lanes)] & INT32_MAX) < INT32_MAX - WARP_SIZE &&
               counts_up_u32(indices, lanes, 1);
    if (given->base.bits != 64)
        return counts_up_u32(bases, lanes, size);
    return counts_up_u64(bases, lanes, size) &&
           (!given->index.bits || counts_up_u32(indices, lanes, 0));
}

/* The instruction's access, for the active lanes. It still lacks its values. */
INLINE struct access begin_access(const struct warp *warp, const struct instr *instr,
                                  uint64_t *addresses)
{
    struct access access = *(const struct access *)instr->data;
    access.lanes = warp->active;
    access.addresses = addresses;
    warp_addresses(warp, instr->address, addresses);
    return access;
}

/* Fill in the rest of the pattern of ACCESS, given which lanes FOLLOW and which REPEAT. */
INLINE void set_pattern(struct access *access, lane_mask follows, lane_mask repeats)
{
    lane_mask joined = joined_among(follows | repeats, access->lanes);
    uint64_t lowest = UINT64_MAX, highest = 0, bits = follows & joined ? access->size : 0;
    unsigned runs = 0;
    FOR_LANES(head, access->lanes & ~joined) {
        uint64_t first = access->addresses[head], last = access->addresses[run_last(head, joined)];
        lowest = MIN(lowest, MIN(first, last));
        highest = MAX(highest, MAX(first, last));
        bits |= first;
        runs++;
    }
    access->follows = follows & joined;
    access->repeats = repeats & joined;
    access->lowest = lowest;
    access->highest = highest;
    access->runs = runs;
    access->aligned = !(bits & (access_alignment(access) - 1));
}

/* The handlers that go through warp_access. */
instr_handler run_load, run_store, run_atomic;

/* Lay COUNT operands side by side in each active lane's datum, or take them out again. */
void pack_data(const struct warp *warp, const struct instr_operand *operands, size_t count,
               union datum *data);
void unpack_data(struct warp *warp, const struct instr_operand *operands, size_t count,
                 const union datum *data);
/* The warp has read the memory of ACCESS, which another thread may be about to change. */
void poll_access(struct warp *warp, const struct access *access);

/* atomic.c: do one lane's part of an atomic ACCESS on the memory at BYTES. */
void atomic_apply(const struct warp *warp, const struct access *access, unsigned lane,
                  uint8_t *bytes);
/* direct.c: swap the handler of a decoded instruction for one that goes straight to memory, if it
 * is of a common kind and nobody observes. Returns true. */
bool prefer_direct(struct decoder *d);
/* observed.c: the same for one that is observed. */
bool prefer_observed(struct decoder *d);

/* access.c */
void suppress_lanes(struct observation *observation, struct access *access);

/* The two halves of warp_access, for lanes in one space. The first needs the pattern of ACCESS, and
 * takes out the lanes that an observer suppresses. False if the launch must stop. */
bool perform_access(struct warp *warp, struct access access);

INLINE bool announce_access(struct warp *warp, struct access *access)
{
    struct observation *observation = warp->block->grid->observation;
    if (observation->stop)
        return false;
    NOTIFY(warp->block->grid, access, warp, access);
    if (observation->suppressed)
        suppress_lanes(observation, access);
    return !observation->stop;
}

#endif
