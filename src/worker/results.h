/* What a launch or a host function left in its arrays, and whether two such sets agree. */
#ifndef GRIDSH_WORKER_RESULTS_H
#define GRIDSH_WORKER_RESULTS_H

#include "worker/worker.h"

/* One array that might have been written. */
struct result {
    struct array_info info;
    char *bytes;
    uint8_t *blank; /* for each element, 1 if it was unwritten and has not changed; or NULL */
    bool changed;
};

struct results {
    VEC(struct result) list; /* in the order of the arguments */
    double tolerance;
};

/* Add an array, given what it held before in ARRAY. This takes over AFTER, which comes from
 * pages_alloc and may be NULL. */
bool results_add(struct worker *worker, struct results *results, const struct device_array *array,
                 char *after, struct diag *err);
/* Take over RESULTS. Keep them as the reference, or judge them against it, as REQUEST says. FIGURES
 * gains `changes` and `agrees`, and for a rival `compared` and any `difference`. */
void results_enter(struct worker *worker, struct results *results,
                   const struct trial_request *request, json_t *figures);

#endif
