/* The tables behind sfu.c. A curve is cut into equal pieces, and each piece is a parabola. */
#ifndef GRIDSH_SIM_OPS_SFU_CURVES_H
#define GRIDSH_SIM_OPS_SFU_CURVES_H

#include <stdint.h>

/* START / 2^26 + (SLOPE * t + BEND * t * t) / 2^24, where t runs from 0 to 1 across the piece. */
struct parabola {
    int32_t start, slope, bend;
};

struct curve {
    const struct parabola *pieces;
    unsigned piece_bits; /* the low bits of an argument that make t; the rest pick the piece */
    int32_t bias;        /* in 2^-40, added to every result to offset the bits that are cut off */
};

extern const struct curve curve_reciprocal, curve_reciprocal_root, curve_root, curve_power,
    curve_logarithm, curve_sine;

#endif
