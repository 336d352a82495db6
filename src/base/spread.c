#include "base/spread.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double quantile(const double *sorted, size_t count, double share)
{
    double position = fmin(fmax(share, 0), 1) * (double)(count - 1);
    double below = sorted[(size_t)floor(position)], above = sorted[(size_t)ceil(position)];
    return below + (above - below) * (position - floor(position));
}

struct spread spread_of(double *samples, size_t count, double resolution)
{
    qsort(samples, count, sizeof *samples, ascending);
    struct spread spread = {
        .least = samples[0],
        .low = quantile(samples, count, 0.25),
        .median = quantile(samples, count, 0.5),
        .high = quantile(samples, count, 0.75),
        .most = samples[count - 1],
    };
    /* Whatever the distribution, 19 times in 20 its median lies within sqrt(COUNT) places of the
     * middle sample. That range is to be at most 1% either way. */
    double reach = 1 / sqrt((double)count);
    double doubt = quantile(samples, count, 0.5 + reach) - quantile(samples, count, 0.5 - reach);
    spread.steady = count >= 3 && doubt <= fmax(0.02 * spread.median, resolution);
    return spread;
}
