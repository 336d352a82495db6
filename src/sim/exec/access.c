/* The one way to memory that can do everything: any space, any order, observers and faults. */
#include "sim/exec/fault.h"
#include "sim/exec/span.h"
#include "sim/exec/vector.h"

void warp_addresses(const struct warp *warp, const struct address *address, uint64_t *addresses)
{
    const void *row = row_at(warp, address->base.row);
    uint64_t offset = address->offset;
    if (address->base.bits == 64) {
        EACH_LANE(i)
            addresses[i] = ((const u64 *)row)[i] + offset;
    } else {
        EACH_LANE(i)
            addresses[i] = (int32_t)(((const u32 *)row)[i] + (uint32_t)offset);
    }
}

void *warp_peek(const struct warp *warp, unsigned lane, enum space space, uint64_t address,
                size_t size)
{
    const struct path *path = warp_path_of(warp, lane);
    const struct grid *grid = warp->block->grid;
    if (space == SPACE_GENERIC || space == SPACE_PARAM)
        space = space_of(&address);
    struct span span = {0};
    if (space == SPACE_GLOBAL || space == SPACE_CONST)
        span = region_span(sim_region(grid->sim, address), false);
    else if (space != SPACE_LOCAL)
        span = find_span(warp, space, address, false);
    else if (path)
        span = local_span(warp, path->frame);
    return span_holds(&span, address, size) ? span_bytes(&span, lane, address) : NULL;
}

/* The usual case, in which all lanes are active and one span holds them all. */
static bool translate_together(const struct access *access, const struct span *span,
                               uint8_t **bytes)
{
    uint64_t last = span->size - access->size, signs = 0, low_bits = 0;
    if (access->lanes != ALL_LANES || span->size < access->size)
        return false;
    const uint64_t *addresses = access->addresses, start = span->address;
    EACH_LANE(i) {
        signs |= (addresses[i] - start) | (last - (addresses[i] - start));
        low_bits |= addresses[i];
    }
    if (signs >> 63 || low_bits & (access_alignment(access) - 1))
        return false;
    struct span copy = *span;
    EACH_LANE(i)
        bytes[i] = span_bytes(&copy, i, addresses[i]);
    return true;
}

/* Find each lane's bytes. Returns the lanes for which there are none. */
static lane_mask translate(const struct warp *warp, const struct access *access, uint8_t **bytes)
{
    bool writing = access->kind != ACCESS_LOAD;
    if (!access->lanes)
        return 0;
    struct span span =
        find_span(warp, access->space, access->addresses[FIRST_LANE(access->lanes)], writing);
    if (translate_together(access, &span, bytes))
        return 0;
    lane_mask failed = 0;
    FOR_LANES(lane, access->lanes) {
        uint64_t address = access->addresses[lane];
        if (!span_holds(&span, address, access->size))
            span = find_span(warp, access->space, address, writing);
        if (span_holds(&span, address, access->size) && !(address & (access_alignment(access) - 1)))
            bytes[lane] = span_bytes(&span, lane, address);
        else
            failed |= LANE_BIT(lane);
    }
    return failed;
}

INLINE void transfer_sized(const struct access *access, uint8_t *const *bytes, size_t size)
{
    union datum *loaded = access->loaded;
    const union datum *stored = access->stored;
    if (access->kind == ACCESS_LOAD)
        WITH_LANES(lane, access->lanes, memcpy(&loaded[lane], bytes[lane], size));
    else
        WITH_LANES(lane, access->lanes, memcpy(bytes[lane], &stored[lane], size));
}

/* A constant size makes each copy one instruction, which no other CPU thread can see half done. */
static void transfer(const struct warp *warp, const struct access *access, uint8_t *const *bytes)
{
    if (access->kind == ACCESS_ATOMIC)
        FOR_LANES(lane, access->lanes)
            atomic_apply(warp, access, lane, bytes[lane]);
    else if (access->size == sizeof(uint32_t))
        transfer_sized(access, bytes, sizeof(uint32_t));
    else if (access->size == sizeof(uint64_t))
        transfer_sized(access, bytes, sizeof(uint64_t));
    else if (access->size == sizeof(uint16_t))
        transfer_sized(access, bytes, sizeof(uint16_t));
    else
        transfer_sized(access, bytes, access->size);
}

/* Returns false if an observer stops the launch. */
static bool announce(struct warp *warp, struct access *access)
{
    struct observation *observation = warp->block->grid->observation;
    NOTIFY(warp->block->grid, access, warp, access);
    lane_mask excused = observation->excused & access->lanes;
    observation->excused = 0;
    access->lanes &= ~excused;
    if (access->kind != ACCESS_STORE)
        FOR_LANES(lane, excused)
            access->loaded[lane] = (union datum){{0}};
    return !observation->stop;
}

static bool access_space(struct warp *warp, struct access access)
{
    const struct grid *grid = warp->block->grid;
    uint8_t *bytes[WARP_SIZE];
    if (grid->observation && !announce(warp, &access))
        return false;
    lane_mask failed = translate(warp, &access, bytes);
    if (failed)
        return report_bad_access(warp, &access, failed);
    if (access.order != ORDER_WEAK)
        atomic_thread_fence(memory_order_release);
    transfer(warp, &access, bytes);
    if (access.order != ORDER_WEAK)
        atomic_thread_fence(memory_order_acquire);
    NOTIFY(grid, accessed, warp, &access);
    return true;
}

/* Those of LANES whose generic addresses are in SPACE, as that of the first of them is. */
static lane_mask lanes_in_space(const uint64_t *addresses, lane_mask lanes, enum space space)
{
    uint64_t first = addresses[FIRST_LANE(lanes)] + WINDOW_REACH, differences = 0;
    if (lanes == ALL_LANES) {
        EACH_LANE(i)
            differences |= (addresses[i] + WINDOW_REACH) ^ first;
        if (differences < 2 * WINDOW_REACH)
            return lanes;
    }
    FOR_LANES(lane, lanes) {
        uint64_t address = addresses[lane];
        if (space_of(&address) != space)
            lanes &= ~LANE_BIT(lane);
    }
    return lanes;
}

bool warp_access(struct warp *warp, const struct access *access)
{
    uint64_t *addresses = access->addresses;
    if (access->space != SPACE_GENERIC && access->space != SPACE_PARAM)
        return !access->lanes || access_space(warp, *access);
    for (lane_mask rest = access->lanes; rest;) {
        struct access part = *access;
        uint64_t first = addresses[FIRST_LANE(rest)], address = first;
        part.space = space_of(&address);
        part.lanes = lanes_in_space(addresses, rest, part.space);
        if (address != first)
            WITH_LANES(lane, part.lanes, addresses[lane] -= first - address);
        if (!access_space(warp, part))
            return false;
        rest &= ~part.lanes;
    }
    return true;
}
