/* Fast paths for plain loads and stores of one word, in runs that are observed.
 *
 * The pattern of the addresses is found once, with vector code. From then on this file and the
 * observers look at each run of lanes as a range, and not at each lane. Most often the whole warp
 * is one run, which is seen from its operands alone. Anything unusual goes the general way of
 * access.c, and all ways give the same events and the same results. */
#include "sim/exec/memory.h"

/* Room for a warp's addresses, after one that is spare. */
struct address_room {
    alignas(32) uint64_t all[4 + WARP_SIZE];
};

INLINE uint64_t *addresses_in(struct address_room *room)
{
    room->all[3] = 0;
    return room->all + 4;
}

/* Fill in the addresses of ACCESS, in the space of the first lane's, and their pattern. False if
 * another lane's may be in another space. */
INLINE bool classify(const struct warp *warp, const struct instr *instr, struct access *access,
                     uint64_t size)
{
    const struct address *given = instr->address;
    uint64_t *addresses = access->addresses, window = 0, pattern = 0;
    bool generic = is_generic(access->space);
    if (generic) {
        uint64_t first = lane_address(warp, given, FIRST_LANE(access->lanes)), address = first;
        access->space = space_of(&address);
        window = first - address;
    }
    warp_addresses_from(warp, given, window, addresses);
    if (given->base.variable) {
        set_pattern(access, 0, ALL_LANES);
        return true;
    }

    /* Lane 0 is compared with the spare address before it, and then left out. */
    EACH_LANE(i) {
        uint64_t step = addresses[i] - (addresses - 1)[i];
        pattern |= (wide_lane_bits[i] & -(uint64_t)(step == size)) |
                   (wide_lane_bits[i] << WARP_SIZE & -(uint64_t)(step == 0));
    }
    set_pattern(access, pattern, pattern >> WARP_SIZE);
    uint64_t lowest = access->lowest + window + WINDOW_REACH;
    uint64_t highest = access->highest + window + WINDOW_REACH;
    return !generic || (lowest ^ highest) < 2 * WINDOW_REACH;
}

/* The same, but quicker, if the lanes of a whole warp follow one another through good bytes of
 * global or shared memory. Returns those bytes, or else NULL. */
INLINE uint8_t *classify_whole(const struct warp *warp, const struct instr *instr,
                               struct access *access, uint32_t size, bool writing)
{
    if (warp->active != ALL_LANES || !is_consecutive(warp, instr->address, ALL_LANES, size))
        return NULL;
    uint64_t first = lane_address(warp, instr->address, 0);
    enum space space = is_generic(access->space) ? space_of(&first) : access->space;
    if ((space != SPACE_GLOBAL && space != SPACE_SHARED) || first % size)
        return NULL;
    uint8_t *bytes =
        guess_bytes(warp, instr, space == SPACE_SHARED, first, WARP_SIZE * size, writing);
    if (!bytes)
        return NULL;
    uint64_t *addresses = access->addresses;
    EACH_LANE(i)
        addresses[i] = first + i * size;
    access->space = space;
    access->follows = ALL_LANES << 1;
    access->lowest = first;
    access->highest = first + (WARP_SIZE - 1) * size;
    access->runs = 1;
    access->aligned = true;
    return bytes;
}

/* Whether the whole access may go ahead, in one RANGE. */
INLINE bool find_bytes(const struct warp *warp, const struct access *access,
                       struct memory_range *range)
{
    if (access->lanes != warp->active || !access->aligned)
        return false;
    *range = find_range(warp, access->space, access->lowest, access->kind != ACCESS_LOAD);
    return access_lies_in(access, range->address, range->size);
}

/* Whether every group of lanes is JOINED throughout, and can be moved as one vector. */
INLINE bool fills_groups(lane_mask joined, const struct memory_range *range)
{
    const lane_mask firsts = ALL_LANES / ((1 << GROUP) - 1);
    return (joined | firsts) == ALL_LANES && !range->stride;
}

/* GCC expands memcpy to moves of half a vector, and a load of the whole one then has to wait for
 * those to reach the cache. */
INLINE void copy_words(void *to, const void *from, size_t size)
{
    UNROLLED
    EACH_OF(i, size / sizeof(u32))
        ((u32 *)to)[i] = ((const u32 *)from)[i];
}

INLINE void fill_group(void *group, const void *from, size_t size)
{
    uint64_t value =
        size == sizeof(u32) ? *(const u32 *)from * UINT64_C(0x100000001) : *(const u64 *)from;
    EACH_OF(i, GROUP * size / sizeof value)
        ((u64 *)group)[i] = value;
}

INLINE const struct instr *load(struct warp *warp, const struct instr *instr, size_t size)
{
    struct address_room room;
    uint64_t *addresses = addresses_in(&room);
    union datum data[WARP_SIZE];
    struct access access = *(const struct access *)instr->data;
    access.lanes = warp->active;
    access.addresses = addresses;
    access.loaded = data;
    const uint8_t *whole = classify_whole(warp, instr, &access, size, false);
    if (!whole && !classify(warp, instr, &access, size))
        return run_load(warp, instr);
    if (!announce_access(warp, &access))
        return NULL;

    struct memory_range range;
    uint8_t *row = row_at(warp, instr->d);
    if (whole && access.lanes == ALL_LANES) {
        copy_words(row, whole, WARP_SIZE * size);
    } else if (!find_bytes(warp, &access, &range)) {
        if (!perform_access(warp, access))
            return NULL;
        unpack_data(warp, instr->dst, 1, data);
    } else if (fills_groups(access.follows, &range)) {
        EACH_GROUP(g)
            copy_words(row + g * GROUP * size, range_bytes(&range, 0, addresses[g * GROUP]),
                       GROUP * size);
    } else if (fills_groups(access.repeats, &range)) {
        EACH_GROUP(g)
            fill_group(row + g * GROUP * size, range_bytes(&range, 0, addresses[g * GROUP]), size);
    } else {
        WITH_LANES(i, access.lanes,
                   memcpy(row + i * size, range_bytes(&range, i, addresses[i]), size));
    }
    return instr + 1;
}

INLINE const struct instr *store(struct warp *warp, const struct instr *instr, size_t size)
{
    struct address_room room;
    uint64_t *addresses = addresses_in(&room);
    union datum data[WARP_SIZE];
    struct access access = *(const struct access *)instr->data;
    access.lanes = warp->active;
    access.addresses = addresses;
    access.stored = data;
    uint8_t *whole = classify_whole(warp, instr, &access, size, true);
    if (!whole && !classify(warp, instr, &access, size))
        return run_store(warp, instr);
    const uint8_t *row = row_at(warp, instr->a);
    WITH_LANES(i, access.lanes, memcpy(&data[i], row + i * size, size));
    if (!announce_access(warp, &access))
        return NULL;

    struct memory_range range;
    if (whole && access.lanes == ALL_LANES)
        copy_words(whole, row, WARP_SIZE * size);
    else if (!find_bytes(warp, &access, &range))
        return perform_access(warp, access) ? instr + 1 : NULL;
    else if (fills_groups(access.follows, &range))
        EACH_GROUP(g)
            memcpy(range_bytes(&range, 0, addresses[g * GROUP]), row + g * GROUP * size,
                   GROUP * size);
    else
        WITH_LANES(i, access.lanes,
                   memcpy(range_bytes(&range, i, addresses[i]), row + i * size, size));
    NOTIFY(warp->block->grid, accessed, warp, &access);
    return instr + 1;
}

#define SIZED(move, T)                                                          \
    VECTOR_HANDLER(move##_##T)                                                  \
    {                                                                           \
        return move(warp, instr, sizeof(T)) ? run_next(warp, instr + 1) : NULL; \
    }
SIZED(load, u32)
SIZED(load, u64)
SIZED(store, u32)
SIZED(store, u64)

bool prefer_observed(struct decoder *d)
{
    static const struct vector_handler *const handlers[2][2] = {{&load_u32, &load_u64},
                                                                {&store_u32, &store_u64}};
    const struct builder *b = d->builder;
    const struct access *access = d->instr->data;
    bool stores = access->kind == ACCESS_STORE;
    if (b->options.observed && !access->unseen && access->order == ORDER_WEAK &&
        access->size >= sizeof(u32) &&
        (b->addresses->base.bits == 64 || b->addresses->base.variable) &&
        rows_fit(b, !stores, stores))
        run_vector(d, d->instr->op, handlers[stores][access->size == sizeof(u64)]);
    return true;
}
