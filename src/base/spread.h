/* What a set of timings amounts to. */
#ifndef GRIDSH_BASE_SPREAD_H
#define GRIDSH_BASE_SPREAD_H

#include <stdbool.h>
#include <stddef.h>

struct spread {
    double least, low, median, high, most; /* the middle half lies from LOW to HIGH */
    bool steady;                           /* more samples would hardly move the median */
};

/* Sorts SAMPLES, of which there is at least one. Differences up to RESOLUTION count as none. */
struct spread spread_of(double *samples, size_t count, double resolution);

#endif
