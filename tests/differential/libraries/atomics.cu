// Atomics of every type, and libcu++'s. Each function leaves results that no order can change.
#include <cuda/atomic>
#include <cuda/semaphore>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Each thread works on a cell of its own, so that edge values meet in a known order.
template <class T, class Update> __device__ void on_own_cell(u64 *out, unsigned t, Update update)
{
    __shared__ u64 cells[128];
    u64 first = mix(t) * 0x100000001ull << t % 3, second = mix(t + 500) * 0x100000001ull;
    if (t % 4 == 0) // denormal numbers
        first &= 0x8003ffff807f83ffull, second &= 0x8003ffff807f83ffull;
    out[t] = cells[threadIdx.x] = first;
    out[t + 256] = as<u64>(update((T *)&out[t], as<T>(second)));
    update((T *)&cells[threadIdx.x], as<T>(second));
    out[t + 512] = cells[threadIdx.x];
}

template <class T> __device__ void add_to_own_cell(u64 *out, unsigned t)
{
    on_own_cell<T>(out, t, [](T *cell, T value) { return atomicAdd(cell, value); });
}

__device__ void add_float(u64 *out, unsigned t)
{
    add_to_own_cell<float>(out, t);
}

__device__ void add_double(u64 *out, unsigned t)
{
    add_to_own_cell<double>(out, t);
}

__device__ void add_half(u64 *out, unsigned t)
{
    add_to_own_cell<__half>(out, t);
}

__device__ void add_half2(u64 *out, unsigned t)
{
    add_to_own_cell<__half2>(out, t);
}

__device__ void add_bfloat16(u64 *out, unsigned t)
{
    add_to_own_cell<__nv_bfloat16>(out, t);
}

__device__ void add_bfloat162(u64 *out, unsigned t)
{
    add_to_own_cell<__nv_bfloat162>(out, t);
}

__device__ void add_float_vectors(u64 *out, unsigned t)
{
    atomicAdd((float2 *)out + t % 8, make_float2(t, 0.5f));
    atomicAdd((float4 *)out + 8 + t % 8, make_float4(t, 1, -2, 0.25f));
}

__device__ void wrap_and_swap(u64 *out, unsigned t)
{
    on_own_cell<unsigned>(out, t, [](unsigned *cell, unsigned value) {
        unsigned sum = atomicInc_block(cell, value);
        sum += atomicDec_system(cell, value / 2);
        sum += atomicSub(cell, value);
        sum += atomicAnd(cell, ~value);
        sum += atomicCAS((unsigned short *)cell, (unsigned short)*cell, (unsigned short)value);
        return sum + atomicExch(cell, sum);
    });
}

__device__ void swap_16_bytes(u64 *out, unsigned t)
{
    struct __align__(16) Pair
    {
        u64 low, high;
    };
    Pair *cell = (Pair *)out + t;
    atomicExch(cell, Pair{t, mix(t)});
    Pair old = atomicCAS(cell, Pair{t, mix(t & ~1)}, Pair{7, t});
    out[512 + t] = old.low + old.high;
}

template <class T, cuda::thread_scope scope> __device__ void reference(u64 *cells, unsigned t)
{
    using Cell = cuda::atomic_ref<T, scope>;
    Cell(*(T *)&cells[0]).fetch_add(t % 5, cuda::memory_order_relaxed);
    Cell(*(T *)&cells[1]).fetch_sub(t % 3, cuda::memory_order_acq_rel);
    Cell(*(T *)&cells[2]).fetch_max(t % 77);
    Cell(*(T *)&cells[3]).store(9, cuda::memory_order_release);
    Cell cell(*(T *)&cells[4]);
    T seen = cell.load(cuda::memory_order_acquire);
    while (!cell.compare_exchange_weak(seen, seen + 2)) {
    }
}

__device__ void references(u64 *out, unsigned t)
{
    reference<int, cuda::thread_scope_device>(out, t);
    reference<u64, cuda::thread_scope_system>(out + 8, t);
    reference<double, cuda::thread_scope_device>(out + 16, t);
    reference<unsigned, cuda::thread_scope_block>(out + 24 + 8 * blockIdx.x, t);
}

__device__ void wait_for_flag(u64 *out, unsigned t)
{
    __shared__ cuda::atomic<int, cuda::thread_scope_block> flag;
    __shared__ unsigned message;
    if (threadIdx.x == 0)
        flag.store(0);
    __syncthreads();
    if (threadIdx.x == 77) {
        message = mix(t);
        cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_block);
        flag.store(1, cuda::memory_order_relaxed);
        flag.notify_all();
    }
    flag.wait(0);
    out[t] = message;
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> turnstile(1);

__device__ void semaphore(u64 *out, unsigned t)
{
    if (t % 16)
        return;
    turnstile.acquire();
    out[0] += t;
    turnstile.release();
}
