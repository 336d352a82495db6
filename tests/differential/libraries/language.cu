// Parts of the language, and built-in functions, that need no header of their own.
#include <cuda_fp8.h>

struct Shape {
    __device__ virtual unsigned area() const = 0;
    __device__ virtual ~Shape()
    {
    }
};

template <unsigned halves> struct Polygon : Shape {
    unsigned side;

    __device__ Polygon(unsigned side) : side(side)
    {
    }

    __device__ unsigned area() const override
    {
        return side * side * halves / 2;
    }
};

__device__ void virtual_calls(u64 *out, unsigned t)
{
    Shape *shape = t % 3 ? (Shape *)new Polygon<1>(t) : new Polygon<2>(t);
    out[t] = shape->area();
    delete shape;
}

__device__ void cache_hints(u64 *out, unsigned t)
{
    __stcg(out + t, mix(t));
    __stwt((uint2 *)out + t + 256, make_uint2(t, ~t));
    __stcs((char4 *)(out + t + 512), make_char4(t, -1, 2, -3));
    out[t + 768] = __ldcv(out + t) + __ldca((short *)(out + t + 256) + 2) +
                   __ldlu((signed char *)(out + t + 512) + 1) + __ldcs((uint2 *)out + t).x;
}

__device__ void address_spaces(u64 *out, unsigned t)
{
    __shared__ u64 shared[2];
    u64 local[2] = {t, t};
    const u64 *volatile pointers[] = {out, shared, local};
    const u64 *pointer = pointers[t % 3];
    out[t] = __isGlobal(pointer) + 2 * __isShared(pointer) + 4 * __isLocal(pointer) +
             8 * __isConstant(pointer);
}

__device__ void lane_masks(u64 *out, unsigned t)
{
    unsigned below, from, lane;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    asm("mov.u32 %0, %%lanemask_ge;" : "=r"(from));
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    int same;
    out[t] = (u64)below << 32 | from;
    out[t + 256] = __fns(mix(t), lane, t % 7 - 3);
    out[t + 512] = __match_all_sync(~0u, (u64)t / 48, &same);
    out[t + 512] += same;
    __nanosleep(20);
}

__device__ void named_barriers(u64 *out, unsigned t)
{
    __shared__ unsigned cells[64];
    if (threadIdx.x < 64) {
        cells[threadIdx.x] = mix(t);
        asm volatile("bar.arrive 1, 128;" ::: "memory");
    } else {
        asm volatile("bar.sync 1, 128;" ::: "memory");
        out[t] = cells[127 - threadIdx.x];
    }
}

__device__ void eight_bit_floats(u64 *out, unsigned t)
{
    float x = (int)mix(t) / (float)(1u << t % 32);
    out[t] = as<u64>((float)__nv_fp8_e4m3(x));
    out[t + 256] = as<u64>((float)__nv_fp8_e5m2((double)x));
    out[t + 512] = __nv_fp8x4_e4m3(make_float4(x, -x, 1 / x, t)).__x;
}

__device__ void byte_copies(u64 *out, unsigned t)
{
    char bytes[24];
    memset(bytes, t, sizeof bytes);
    memcpy(bytes + t % 5, "simulated device", t % 17);
    memcpy(out + 3 * t, bytes, sizeof bytes);
}
