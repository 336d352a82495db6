/* The program's allocations, and the inputs that its work takes from the host.
 *
 * The host writes pinned and managed memory directly, so what it holds is recorded anew for each
 * piece of work that can reach it. That is left out while the memory is *busy*: earlier work may
 * still be writing it, so its bytes are not yet those that the new work will find. */
#include "cudart/recorder/recorder.h"

#include "tracer/tracer.h"

struct program_region {
    uint64_t address, size;
    enum region_memory kind;
    bool is_padded;
    cudaStream_t writer; /* NULL unless it is busy */
    uint64_t reached_at; /* where the launch at hand starts in it; 0 if it cannot reach it */
};

#define SEVERAL_STREAMS ((cudaStream_t)&regions)

static VEC(struct program_region) regions; /* in order of address */
static size_t shared_count;                /* of those that are not on the device */

uint64_t gridsh_padding;

/* ---- The list ---- */

/* How many start at or below ADDRESS. */
static size_t count_up_to(uint64_t address)
{
    size_t low = 0;
    for (size_t high = regions.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (regions.at[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct program_region *region_at(uint64_t address)
{
    size_t count = count_up_to(address);
    struct program_region *before = count ? &regions.at[count - 1] : NULL;
    return before && address - before->address < before->size + before->is_padded ? before : NULL;
}

void regions_add(enum region_memory kind, uint64_t address, uint64_t size, bool is_padded)
{
    if (!address || !size)
        return;
    regions_remove(address); /* a library may have freed the last one there */
    size_t position = count_up_to(address);
    VEC_INSERT(&regions, position,
               (struct program_region){address, size, kind, .is_padded = is_padded});
    shared_count += kind != ON_DEVICE;
    gridsh_padding += is_padded ? PADDING : 0;
}

void regions_remove(uint64_t address)
{
    const struct program_region *region = region_at(address);
    if (!region || region->address != address)
        return;
    shared_count -= region->kind != ON_DEVICE;
    gridsh_padding -= region->is_padded ? PADDING : 0;
    VEC_REMOVE(&regions, region - regions.at);
}

void regions_clear(void)
{
    regions.count = shared_count = gridsh_padding = 0;
}

uint64_t regions_padded_size(uint64_t address, uint64_t size)
{
    const struct program_region *region = region_at(address);
    bool is_whole = region && region->address == address && region->size == size;
    return is_whole && region->is_padded ? size + PADDING : size;
}

bool regions_are_shared_at(uint64_t address)
{
    const struct program_region *region = region_at(address);
    return region && (region->kind == PINNED || region->kind == MANAGED);
}

/* ---- Which are busy ---- */

static void make_busy(struct program_region *region, cudaStream_t stream)
{
    bool is_one = stream != cudaStreamPerThread && (!region->writer || region->writer == stream);
    region->writer = is_one ? stream : SEVERAL_STREAMS;
}

void regions_all_busy(void)
{
    for (size_t i = 0; shared_count && i < regions.count; i++)
        regions.at[i].writer = SEVERAL_STREAMS;
}

void regions_settle(cudaStream_t stream)
{
    for (size_t i = 0; shared_count && i < regions.count; i++)
        if (!stream || regions.at[i].writer == stream)
            regions.at[i].writer = NULL;
}

static bool catch_up(cudaStream_t stream)
{
    bool is_idle = pace_catch_up(stream);
    if (is_idle)
        regions_settle(NULL);
    return is_idle;
}

/* Record SIZE bytes at ADDRESS in REGION, if they can be had. */
static void record_part(struct passing_call *call, const struct program_region *region,
                        uint64_t address, uint64_t size)
{
    bool is_at_hand = !region->writer && region->kind < MANAGED;
    if (log_has_room_for(size) && (is_at_hand || catch_up(call->stream)))
        log_input(&call->record, address, size);
}

/* ---- Launches ---- */

/* Any word of the arguments may be a pointer. Of one that is in no region, the server will want to
 * know whether it is the host's. */
static void follow_arguments(struct passing_call *call, const char *packed, size_t size)
{
    for (uint64_t at = 0, word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, packed + at, sizeof word);
        struct program_region *region = region_at(word);
        if (region && region->kind != ON_DEVICE &&
            (!region->reached_at || word < region->reached_at))
            region->reached_at = word;
        else if (!region && word >= recording->lowest_address && word < END_OF_ADDRESSES)
            log_measure(&call->record, word, 1);
    }
}

void regions_prepare_launch(struct passing_call *call, const void *function, void **arguments)
{
    const struct kernel_outline *outline;
    const char *packed = code_arguments(call, function, arguments, &outline);
    if (!(call->launches = packed != NULL))
        return;
    for (size_t i = 0; shared_count && i < regions.count; i++)
        regions.at[i].reached_at = 0;
    follow_arguments(call, packed, outline->size);

    for (size_t i = 0; shared_count && i < regions.count; i++) {
        struct program_region *region = &regions.at[i];
        bool anyhow = outline->loads_pointers || region->kind == MANAGED_VARIABLE;
        if (region->kind != ON_DEVICE && anyhow && !region->reached_at)
            region->reached_at = region->address;
        if (region->reached_at)
            record_part(call, region, region->address, region->size);
    }
    for (size_t i = 0; shared_count && i < regions.count; i++)
        if (regions.at[i].reached_at)
            make_busy(&regions.at[i], call->stream);
}

/* Registered memory shares its pages with the program's other data, and so is never protected. */
void regions_follow_launch(const struct passing_call *call)
{
    bool is_idle = false;
    for (size_t i = 0; shared_count && i < regions.count; i++) {
        const struct program_region *region = &regions.at[i];
        bool is_managed = region->kind >= MANAGED;
        if (!region->reached_at || region->kind == REGISTERED ||
            (is_managed && !is_idle && !(is_idle = catch_up(call->stream))))
            continue;
        watches_add((struct page_watch){region->reached_at, region->address + region->size,
                                        call->stream, true, is_managed});
    }
}

/* ---- Copies ---- */

static uint64_t size_within(const struct program_region *region, uint64_t address, uint64_t size)
{
    return MIN(size, region->address + region->size - address);
}

void regions_prepare_copy(struct passing_call *call, bool is_async)
{
    const struct host_ends *copy = &call->copy;
    struct program_region *to = region_at(copy->to);
    const struct program_region *from = region_at(copy->from);
    bool host_waits = !is_async || (copy->to && !to);
    bool is_by_host = copy->to && copy->from && !(to && to->kind == ON_DEVICE) &&
                      !(from && from->kind == ON_DEVICE);
    if (is_by_host)
        watches_lift();
    else if (host_waits)
        watches_lift_for(call->stream);

    if (copy->to && !to)
        log_measure(&call->record, copy->to, copy->to_size);
    if (copy->from && !from) {
        uint64_t usable = log_measure(&call->record, copy->from, copy->from_size);
        log_input(&call->record, copy->from, usable);
    } else if (from && from->kind != ON_DEVICE) {
        record_part(call, from, copy->from, size_within(from, copy->from, copy->from_size));
    }
    if (to && (is_async || to->kind >= MANAGED || !copy->from))
        make_busy(to, call->stream);
}

static void watch_end(uint64_t address, uint64_t size, cudaStream_t stream, bool is_written)
{
    const struct program_region *region = region_at(address);
    if (region && region->kind == PINNED)
        watches_add((struct page_watch){address, address + size_within(region, address, size),
                                        stream, .is_written = is_written});
}

void regions_follow_copy(const struct passing_call *call)
{
    watch_end(call->copy.from, call->copy.from_size, call->stream, false);
    watch_end(call->copy.to, call->copy.to_size, call->stream, true);
}
