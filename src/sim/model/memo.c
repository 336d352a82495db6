#include "sim/model/memo.h"

#include <stdlib.h>

/* One kernel is sampled for this many different shapes or arguments, and after that only when it
 * is given a new shape; past the second figure, not even then. */
enum { SAMPLED_ARGUMENTS = 16, SAMPLED_SHAPES = 128 };

struct remembered {
    const struct sim_module *module;
    size_t kernel;
    struct launch launch; /* it owns its params */
    struct estimate estimate;
};

static bool same_shape(const struct launch *a, const struct launch *b)
{
    return memcmp(&a->grid, &b->grid, sizeof a->grid) == 0 &&
           memcmp(&a->block, &b->block, sizeof a->block) == 0 && a->shared == b->shared;
}

struct estimate *memo_estimate(struct memo *memo, const struct model_launch *launch)
{
    const struct launch *wanted = launch->launch;
    struct estimate *latest = NULL, *latest_in_shape = NULL;
    size_t samples = 0, size = wanted->params_size;
    for (size_t i = 0; i < memo->estimates.count; i++) {
        struct remembered *old = &memo->estimates.at[i];
        if (old->module != launch->module || old->kernel != launch->kernel)
            continue;
        samples++;
        latest = &old->estimate;
        if (!same_shape(&old->launch, wanted))
            continue;
        latest_in_shape = latest;
        if (size == 0 || memcmp(old->launch.params, wanted->params, size) == 0)
            return latest;
    }
    if (latest_in_shape && samples >= SAMPLED_ARGUMENTS)
        return latest_in_shape;
    if (samples >= SAMPLED_SHAPES)
        return latest;

    struct remembered fresh = {launch->module, launch->kernel, *wanted,
                               model_estimate(launch, EFFORT_PASSING)};
    fresh.launch.params = size ? memcpy(xmalloc(size), wanted->params, size) : NULL;
    VEC_PUSH(&memo->estimates, fresh);
    return &memo->estimates.at[memo->estimates.count - 1].estimate;
}

void memo_clear(struct memo *memo)
{
    for (size_t i = 0; i < memo->estimates.count; i++)
        free((void *)memo->estimates.at[i].launch.params);
    free(memo->estimates.at);
    *memo = (struct memo){0};
}
