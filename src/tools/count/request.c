#include "tools/count/request.h"

/* Fill UNITS with each different value of address / UNIT_SIZE among LANES, in order of appearance.
 * UNIT_SIZE is a power of two. A run of lanes whose steps are no longer than that visits every unit
 * from its first to its last, so the lanes between need not be looked at. */
static unsigned distinct_units(const struct access *access, lane_mask lanes, unsigned unit_size,
                               uint64_t *units)
{
    lane_mask follows = access->size <= unit_size ? access->follows : 0;
    lane_mask joined = joined_among(follows | access->repeats, lanes);
    unsigned count = 0, shift = __builtin_ctz(unit_size);
    uint64_t highest = 0;
    FOR_LANES (head, lanes & ~joined) {
        uint64_t start = access->addresses[head] >> shift << shift;
        uint64_t span = access->addresses[run_last(head, joined)] - start;
        for (uint64_t offset = 0; offset <= span; offset += unit_size) {
            uint64_t unit = (start + offset) >> shift;
            unsigned untried = unit > highest ? 0 : count;
            while (untried > 0 && units[untried - 1] != unit)
                untried--;
            if (untried == 0)
                units[count++] = unit;
            highest = MAX(highest, unit);
        }
    }
    return count;
}

unsigned request_sectors(const struct access *access, uint64_t *sectors)
{
    return distinct_units(access, access->lanes, SECTOR_SIZE, sectors);
}

unsigned request_addresses(const struct access *access)
{
    uint64_t addresses[WARP_SIZE];
    return distinct_units(access, access->lanes, 1, addresses);
}

unsigned request_ideal_sectors(const struct access *access)
{
    return ROUND_UP(request_addresses(access) * access->size, SECTOR_SIZE) / SECTOR_SIZE;
}

/* Whether each lane wants the same address as the lane whose number differs by the bit PARTNER. */
static bool lanes_pair_up(const struct access *access, unsigned partner)
{
    FOR_LANES (lane, access->lanes)
        if (access->lanes & LANE_BIT(lane ^ partner) &&
            access->addresses[lane] != access->addresses[lane ^ partner])
            return false;
    return true;
}

/* How many neighbouring lanes make a phase. */
static unsigned phase_lanes(const struct access *access)
{
    if (access->size <= BANK_WIDTH)
        return WARP_SIZE;
    unsigned lanes = BANK_COUNT * BANK_WIDTH / access->size;
    bool paired =
        access->kind == ACCESS_LOAD && (lanes_pair_up(access, 1) || lanes_pair_up(access, 2));
    return paired ? 2 * lanes : lanes;
}

/* A wide access is aligned, so two of them meet in all of their banks or in none. */
static void add_phase(struct bank_cost *cost, const struct access *access, lane_mask lanes)
{
    unsigned unit_size = MAX(access->size, BANK_WIDTH), width = unit_size / BANK_WIDTH, most = 0;
    uint64_t units[WARP_SIZE];
    uint8_t depths[BANK_COUNT] = {0};
    for (unsigned i = distinct_units(access, lanes, unit_size, units); i-- > 0;) {
        unsigned bank = units[i] * width % BANK_COUNT, depth = depths[bank]++;
        cost->banks[cost->wavefronts + depth] |= ((1U << width) - 1) << bank;
        most = MAX(most, depth + 1);
    }
    cost->phases += lanes != 0;
    cost->wavefronts += most;
}

struct bank_cost request_banks(const struct access *access)
{
    struct bank_cost cost = {0};
    unsigned width = phase_lanes(access);
    for (unsigned first = 0; first < WARP_SIZE; first += width)
        add_phase(&cost, access, access->lanes & ALL_LANES >> (WARP_SIZE - width) << first);
    return cost;
}

/* If a whole warp's lanes follow one another, each phase covers the banks at most once, and so
 * takes one wavefront. */
unsigned request_wavefronts(const struct access *access)
{
    bool one_run = access->lanes == ALL_LANES && access->follows == ALL_LANES << 1;
    return one_run ? MAX(access->size / BANK_WIDTH, 1) : request_banks(access).wavefronts;
}
