// cuRAND's device API.
#include <curand_kernel.h>

template <class State> __device__ void draw(u64 *out, unsigned t)
{
    State state;
    curand_init(1234, t % 8, t % 3, &state);
    out[t] = curand(&state);
    out[t + 256] = as<u64>(curand_uniform(&state));
    out[t + 512] = as<u64>(curand_uniform_double(&state));
    // Normal numbers pass through approximate instructions, so only their first digits are kept.
    out[t + 768] = lrintf(16 * curand_normal(&state));
    out[t + 768] += 1000 * lrint(1e6 * curand_log_normal_double(&state, 0, 1));
}

__device__ void xorwow(u64 *out, unsigned t)
{
    draw<curandState>(out, t);
}

__device__ void philox(u64 *out, unsigned t)
{
    draw<curandStatePhilox4_32_10_t>(out, t);
}

__device__ void mrg32k3a(u64 *out, unsigned t)
{
    draw<curandStateMRG32k3a>(out, t);
}

__device__ void poisson(u64 *out, unsigned t)
{
    curandStatePhilox4_32_10_t state;
    curand_init(7, t, 0, &state);
    out[t] = curand_poisson(&state, 4.5);
}
