#include "tools/model/undo.h"

#include <stdlib.h>

enum { LINE = 64, MOST_LINES = 1 << 21, RECENT = 4093 };

struct saved_line {
    uint8_t *where;
    size_t size;
    uint8_t bytes[LINE];
};

/* Lines are counted from the start of a region. An aligned access may still lie across two. */
static void save_lines(struct undo *undo, const struct region *region, uint64_t offset,
                       uint64_t size)
{
    for (uint64_t at = offset / LINE * LINE; at < MIN(offset + size, region->size); at += LINE) {
        uint64_t address = region->address + at, *recent = &undo->recent[address / LINE % RECENT];
        if (*recent == address)
            continue;
        struct saved_line line = {region->bytes + at, MIN(LINE, region->size - at), {0}};
        memcpy(line.bytes, line.where, line.size);
        VEC_PUSH(&undo->lines, line);
        *recent = address;
    }
}

/* An access that keeps within one region is saved a run of lanes at a time. */
bool undo_save(struct undo *undo, const struct sim *sim, const struct access *access)
{
    const struct region *region = sim_region(sim, access->lowest);
    bool within = region && access_lies_in(access, region->address, region->size);
    lane_mask joined = within ? access->follows | access->repeats : 0;
    if (!undo->recent)
        undo->recent = xcalloc(RECENT, sizeof *undo->recent);
    FOR_LANES (head, access->lanes & ~joined) {
        uint64_t address = access->addresses[head];
        if (!region || address - region->address >= region->size)
            region = sim_region(sim, address);
        if (region && region->writable)
            save_lines(undo, region, address - region->address, run_extent(access, head, joined));
    }
    return undo->lines.count < MOST_LINES;
}

void undo_all(struct undo *undo)
{
    for (size_t i = undo->lines.count; i-- > 0;)
        memcpy(undo->lines.at[i].where, undo->lines.at[i].bytes, undo->lines.at[i].size);
    free(undo->lines.at);
    free(undo->recent);
    *undo = (struct undo){0};
}
