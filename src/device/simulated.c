/* Work runs as it is submitted, one piece after another, which is an order that streams allow. */
#include "device/simulated.h"

#include "device/properties.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct simulated {
    struct device device;
    struct sim *sim;
    uint64_t allocated, capacity;
    uint64_t textures;
};

static struct simulated *self(struct device *device)
{
    return (struct simulated *)device;
}

/* Far apart, so that no stray index lands in another array, and the same in every worker. */
static uint64_t address_of(const struct array_info *array)
{
    enum { SPACING_BITS = 40 };
    uint64_t slots = SIM_OWN_ADDRESSES >> SPACING_BITS;
    return (array->id % (slots - 2) + 1) << SPACING_BITS;
}

static bool allocate(struct device *device, struct device_array *array, struct diag *err)
{
    struct simulated *s = self(device);
    uint64_t size = array_size(&array->info);
    if (size > s->capacity - s->allocated || !(array->host = pages_alloc(size)))
        return fail(err, "out of memory: %s needs %" PRIu64 " bytes, and %" PRIu64 " are left",
                    array->info.name, size, s->capacity - s->allocated) ||
               hint(err, "The simulator keeps arrays in this computer's memory. Use a smaller one, "
                         "or `free` others.");
    madvise(array->host, size, MADV_HUGEPAGE);
    s->allocated += size;
    array->address = address_of(&array->info);
    sim_map(s->sim, array->address, &array->info, array->host);
    return true;
}

static void release(struct device *device, struct device_array *array)
{
    sim_unmap(self(device)->sim, array->address);
    pages_free(array->host, array_size(&array->info));
    self(device)->allocated -= array_size(&array->info);
}

static bool read_array(struct device *device, const struct device_array *array, uint64_t offset,
                       void *bytes, size_t size, struct diag *err)
{
    (void)device, (void)err;
    memcpy(bytes, (const char *)array->host + offset, size);
    return true;
}

static bool write_array(struct device *device, const struct device_array *array, uint64_t offset,
                        const void *bytes, size_t size, struct diag *err)
{
    (void)device, (void)err;
    memcpy((char *)array->host + offset, bytes, size);
    return true;
}

static void *load(struct device *device, struct device_code code, struct diag *err)
{
    return sim_load(self(device)->sim, code.program, err);
}

static void unload(struct device *device, void *module)
{
    (void)device;
    sim_unload(module);
}

static size_t variable(void *module, const char *symbol, struct device_array *array)
{
    struct sim_variable found;
    if (!sim_find_variable(module, symbol, &found))
        return 0;
    array->address = found.address;
    array->host = found.bytes;
    return found.size;
}

static bool bind(struct device *device, struct device_texture *texture,
                 const struct device_array *array, const void *texels, struct diag *err)
{
    size_t size = texture_size(&texture->info);
    if (texels && !(texture->storage = pages_alloc(size)))
        return fail(err, "out of memory: the texture needs %zu bytes", size);
    if (texels)
        memcpy(texture->storage, texels, size);
    texture->handle = ++self(device)->textures;
    sim_bind_texture(self(device)->sim, texture->handle, &texture->info,
                     texels ? texture->storage : array->host);
    return true;
}

static void unbind(struct device *device, struct device_texture *texture)
{
    sim_unbind_texture(self(device)->sim, texture->handle);
    pages_free(texture->storage, texture_size(&texture->info));
}

static bool submit(struct device *device, struct work *work, size_t first, size_t count,
                   const struct device_watch *watch, struct diag *err)
{
    (void)device;
    for (struct work *w = work + first; w < work + count; w++) {
        if (w->kind == WORK_COPY) {
            memmove((char *)w->to->host + w->to_offset, (char *)w->from->host + w->from_offset,
                    w->size);
        } else if (w->kind == WORK_LAUNCH &&
                   !sim_launch(w->module, w->kernel, &w->launch, &watch->options, err)) {
            if (!err->at.line)
                err->at = *w->at;
            return false;
        }
    }
    return true;
}

static bool wait_for(struct device *device, enum wait_target target, uint32_t id,
                     const struct device_watch *watch, bool *reached, struct diag *err)
{
    (void)device, (void)target, (void)id, (void)watch, (void)err;
    return *reached = true;
}

static double finish(struct device *device, struct work *work, size_t count)
{
    (void)device;
    for (size_t i = 0; i < count; i++)
        work[i].milliseconds = NAN; /* CPU time is never shown as GPU time */
    return NAN;
}

static void close_device(struct device *device)
{
    sim_destroy(self(device)->sim);
    json_decref(device->properties);
    free(device);
}

struct device *simulated_open(const char *model, struct diag *err)
{
    static const struct device_ops ops = {
        allocate, release, read_array, write_array, load,   unload,       variable,
        bind,     unbind,  submit,     wait_for,    finish, close_device,
    };
    json_t *properties = model_properties(model);
    if (!properties) {
        struct text names = {0};
        const char *name;
        json_t *all = all_models();
        json_object_foreach (all, name, properties)
            text_addf(&names, "%s%s", names.length ? ", " : "", name);
        (void)(fail(err, "the simulator has no model called '%s'", model) ||
               hint(err, "Its models are %s.", text_string(&names)));
        text_free(&names);
        json_decref(all);
        return NULL;
    }
    struct simulated *s = xcalloc(1, sizeof *s);
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    uint64_t modelled = json_integer_value(json_object_get(properties, "totalGlobalMem"));
    s->capacity = MIN(modelled, physical / 4 * 3);
    s->sim = sim_create(properties_config(properties));
    s->device = (struct device){.ops = &ops, .properties = properties};
    return &s->device;
}
