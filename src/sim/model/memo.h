/* Estimates that are used again, so that a loop of launches is not sampled on every round. */
#ifndef GRIDSH_SIM_MODEL_MEMO_H
#define GRIDSH_SIM_MODEL_MEMO_H

#include "sim/model/model.h"

/* Zero it to start. */
struct memo {
    VEC(struct remembered) estimates;
};

/* The estimate for a launch that is about to run. It stays valid until the next call. */
struct estimate *memo_estimate(struct memo *memo, const struct model_launch *launch);
/* Forget them all, because arrays or code may change. */
void memo_clear(struct memo *memo);

#endif
