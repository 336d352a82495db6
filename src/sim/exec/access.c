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

/* Find each lane's bytes. Returns the lanes for which there are none. */
static lane_mask translate(const struct warp *warp, const struct access *access, uint8_t **bytes)
{
    uint64_t misalignment = (access->align ? access->align : access->size) - 1;
    struct span span = {0};
    lane_mask failed = 0;
    FOR_LANES(lane, access->lanes) {
        uint64_t address = access->addresses[lane];
        if (!span_holds(&span, address, access->size)) {
            span = find_span(warp, access->space, address, access->kind != ACCESS_LOAD);
            if (!span_holds(&span, address, access->size)) {
                failed |= LANE_BIT(lane);
                continue;
            }
        }
        failed |= (lane_mask)((address & misalignment) != 0) << lane;
        bytes[lane] = span_bytes(&span, lane, address);
    }
    return failed;
}

INLINE void transfer_sized(const struct access *access, uint8_t *const *bytes, size_t size)
{
    if (access->kind == ACCESS_LOAD)
        FOR_LANES(lane, access->lanes)
            memcpy(&access->loaded[lane], bytes[lane], size);
    else
        FOR_LANES(lane, access->lanes)
            memcpy(bytes[lane], &access->stored[lane], size);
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

bool warp_access(struct warp *warp, const struct access *access)
{
    if (access->space != SPACE_GENERIC && access->space != SPACE_PARAM)
        return !access->lanes || access_space(warp, *access);
    for (lane_mask rest = access->lanes; rest;) {
        struct access part = *access;
        uint64_t first = access->addresses[FIRST_LANE(rest)], address = first;
        part.space = space_of(&address);
        part.lanes = 0;
        uint64_t window = first - address, zone = (first + WINDOW_REACH) / (2 * WINDOW_REACH);
        FOR_LANES(lane, rest) {
            address = access->addresses[lane];
            if ((address + WINDOW_REACH) / (2 * WINDOW_REACH) == zone ||
                (part.space == SPACE_GLOBAL && space_of(&address) == SPACE_GLOBAL)) {
                part.lanes |= LANE_BIT(lane);
                access->addresses[lane] -= window;
            }
        }
        if (!access_space(warp, part))
            return false;
        rest &= ~part.lanes;
    }
    return true;
}
