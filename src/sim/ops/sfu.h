/* The special function unit, which makes the .approx results, bit for bit as an H100's does. */
#ifndef GRIDSH_SIM_OPS_SFU_H
#define GRIDSH_SIM_OPS_SFU_H

/* In and out, denormals count as zero. */
float sfu_reciprocal(float x);
float sfu_reciprocal_root(float x);
float sfu_root(float x);
float sfu_exp2(float x);
float sfu_log2(float x);
float sfu_sine(float radians);
float sfu_cosine(float radians);

#endif
