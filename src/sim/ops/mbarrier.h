/* The barriers in shared memory that cuda::barrier and cuda::pipeline are made of. */
#ifndef GRIDSH_SIM_OPS_MBARRIER_H
#define GRIDSH_SIM_OPS_MBARRIER_H

#include "sim/ops/ops.h"

struct mbarrier_change {
    uint32_t arrivals;
    bool drop;     /* those who arrive leave for good */
    int32_t bytes; /* more that the phase must wait for, or fewer */
};

/* Change the barrier at a lane's ADDRESS. Sets *TOKEN to its old state. False after a fault. */
bool mbarrier_update(struct warp *warp, unsigned lane, const struct address *address,
                     struct mbarrier_change change, uint64_t *token);

#endif
