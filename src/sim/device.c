/* A simulated device: its map of memory, and its textures. */
#include "sim/exec/device.h"

#include "sim/exec/vector.h"

#include <stdlib.h>

#define FIRST_OWN_ADDRESS (SIM_OWN_ADDRESSES + (UINT64_C(1) << 48))
#define FIRST_MIRROR_ADDRESS (SIM_OWN_ADDRESSES + (UINT64_C(1) << 60))

static struct sim *create(struct sim_config config, uint64_t first_address)
{
    struct sim *sim = xcalloc(1, sizeof *sim);
    sim->config = config;
    sim->config.sm_count = MAX(config.sm_count, 1);
    sim->wide = !config.portable && cpu_has_wide_vectors();
    sim->next_address = first_address;
    sim->heap_bytes = xcalloc(1, HEAP_SIZE);
    sim->heap_address = sim_claim_addresses(sim, HEAP_SIZE);
    sim->grid_sync_address = sim_claim_addresses(sim, sizeof sim->grid_sync);

    struct region own = {sim->heap_address,   HEAP_SIZE,        sim->heap_bytes,
                         .kind = REGION_HEAP, .readable = true, .writable = true};
    sim_add_region(sim, own);
    own.address = sim->grid_sync_address;
    own.size = sizeof sim->grid_sync;
    own.bytes = (uint8_t *)&sim->grid_sync;
    own.kind = REGION_SYSTEM;
    sim_add_region(sim, own);
    return sim;
}

struct sim *sim_create(struct sim_config config)
{
    return create(config, FIRST_OWN_ADDRESS);
}

struct sim *sim_create_mirror(struct sim_config config)
{
    return create(config, FIRST_MIRROR_ADDRESS);
}

void sim_destroy(struct sim *sim)
{
    if (!sim)
        return;
    sim_remove_regions(sim, 0, UINT64_MAX);
    heap_empty(&sim->heap);
    free(sim->heap_bytes);
    free(sim->regions.at);
    free(sim->textures.at);
    free(sim);
}

void sim_empty_heap(struct sim *sim)
{
    heap_empty(&sim->heap);
}

/* ---- Regions ---- */

uint64_t sim_claim_addresses(struct sim *sim, uint64_t size)
{
    enum { GAP = 1 << 20 };
    uint64_t address = sim->next_address;
    sim->next_address += ROUND_UP(size, GAP) + GAP;
    return address;
}

/* How many regions start below ADDRESS. */
static size_t regions_below(const struct sim *sim, uint64_t address)
{
    size_t low = 0, high = sim->regions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sim->regions.at[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void sim_add_region(struct sim *sim, struct region region)
{
    size_t index = regions_below(sim, region.address);
    VEC_RESERVE(&sim->regions, sim->regions.count + 1);
    struct region *slot = &sim->regions.at[index];
    memmove(slot + 1, slot, (sim->regions.count++ - index) * sizeof *slot);
    *slot = region;
}

void sim_remove_regions(struct sim *sim, uint64_t from, uint64_t to)
{
    size_t first = regions_below(sim, from), end = regions_below(sim, to);
    struct region *regions = sim->regions.at;
    for (size_t i = first; i < end; i++)
        free((void *)regions[i].array);
    memmove(regions + first, regions + end, (sim->regions.count - end) * sizeof *regions);
    sim->regions.count -= end - first;
}

const struct region *sim_region(const struct sim *sim, uint64_t address)
{
    size_t count = regions_below(sim, address + 1);
    const struct region *region = count ? &sim->regions.at[count - 1] : NULL;
    return region && address - region->address < region->size ? region : NULL;
}

const struct region *sim_nearest_region(const struct sim *sim, uint64_t address)
{
    size_t count = regions_below(sim, address + 1);
    const struct region *above = &sim->regions.at[count];
    if (count == 0)
        return above;
    const struct region *below = above - 1;
    uint64_t end = below->address + below->size;
    if (count == sim->regions.count || address < end || address - end <= above->address - address)
        return below;
    return above;
}

void sim_map(struct sim *sim, uint64_t address, const struct array_info *array, void *bytes)
{
    struct array_info *copy = xmalloc(sizeof *copy);
    *copy = *array;
    bool readable = array->memory != MEMORY_HOST;
    sim_unmap(sim, address);
    sim_add_region(sim, (struct region){.address = address,
                                        .size = array_size(array),
                                        .bytes = bytes,
                                        .kind = REGION_ARRAY,
                                        .readable = readable,
                                        .writable = readable && array->memory != MEMORY_CONSTANT,
                                        .array = copy});
}

void sim_unmap(struct sim *sim, uint64_t address)
{
    sim_remove_regions(sim, address, address + 1);
}

/* ---- Textures ---- */

const struct texture *sim_texture(const struct sim *sim, uint64_t handle)
{
    for (size_t i = 0; i < sim->textures.count; i++)
        if (sim->textures.at[i].handle == handle)
            return &sim->textures.at[i];
    return NULL;
}

void sim_bind_texture(struct sim *sim, uint64_t handle, const struct texture_info *texture,
                      const void *texels)
{
    sim_unbind_texture(sim, handle);
    VEC_PUSH(&sim->textures, (struct texture){handle, *texture, texels});
}

void sim_unbind_texture(struct sim *sim, uint64_t handle)
{
    const struct texture *texture = sim_texture(sim, handle);
    if (texture)
        VEC_REMOVE(&sim->textures, texture - sim->textures.at);
}
