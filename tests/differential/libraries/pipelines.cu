// Asynchronous copies, and the barriers and pipelines that wait for them.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

using Barrier = cuda::barrier<cuda::thread_scope_block>;

// The block's own 128 words, filled.
__device__ const u64 *source(u64 *out, unsigned t)
{
    out[t + 768] = mix(t) * 0x100000001ull;
    __threadfence();
    __syncthreads();
    return out + 768 + 128 * blockIdx.x;
}

__device__ void start(Barrier *barrier, int count)
{
    if (threadIdx.x == 0)
        init(barrier, count);
    __syncthreads();
}

__device__ void primitives(u64 *out, unsigned t)
{
    __shared__ __align__(16) u64 cells[128][4];
    const u64 *in = source(out, t);
    u64 *mine = cells[threadIdx.x];
    mine[3] = 0;
    __pipeline_memcpy_async(mine, in + threadIdx.x / 2 * 2, 16, 4);
    __pipeline_commit();
    __pipeline_memcpy_async(mine + 2, in + 5, 8);
    __pipeline_memcpy_async(mine + 3, in + threadIdx.x, 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    out[t] = mine[0] + 3 * mine[1];
    __pipeline_wait_prior(0);
    out[t + 256] = mine[2] + 3 * mine[3];
}

__device__ void barrier_phases(u64 *out, unsigned t)
{
    __shared__ Barrier barrier;
    __shared__ unsigned cells[128];
    start(&barrier, 128);
    unsigned value = t;
    for (int round = 0; round < 5; round++) {
        cells[threadIdx.x] = value;
        auto token = barrier.arrive();
        value *= 3;
        barrier.wait(cuda::std::move(token));
        value += cells[(threadIdx.x + 37) % 128];
        barrier.arrive_and_wait();
    }
    out[t] = value;
}

__device__ void barrier_drop(u64 *out, unsigned t)
{
    __shared__ Barrier barrier;
    __shared__ unsigned total;
    if (threadIdx.x == 0)
        total = 0;
    start(&barrier, 128);
    for (int round = 0; round < threadIdx.x % 4; round++) {
        atomicAdd(&total, t);
        barrier.arrive_and_wait();
        out[t] += total;
        barrier.arrive_and_wait();
    }
    barrier.arrive_and_drop();
}

__device__ void barrier_primitives(u64 *out, unsigned t)
{
    __shared__ __mbarrier_t barrier;
    __shared__ u64 cells[128];
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 128);
    const u64 *in = source(out, t);
    __pipeline_memcpy_async(cells + threadIdx.x, in + threadIdx.x, 8);
    __pipeline_arrive_on(&barrier);
    __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {
    }
    out[t] = cells[127 - threadIdx.x] + __mbarrier_test_wait_parity(&barrier, false);
    __syncthreads();
    if (threadIdx.x == 0)
        __mbarrier_inval(&barrier);
}

template <class Size> __device__ void copy_with_barrier(u64 *out, unsigned t, Size size)
{
    __shared__ Barrier barrier;
    __shared__ __align__(16) u64 cells[128];
    start(&barrier, 128);
    const u64 *in = source(out, t);
    cuda::memcpy_async(cooperative_groups::this_thread_block(), cells, in, size, barrier);
    barrier.arrive_and_wait();
    out[t] = cells[127 - threadIdx.x];
}

__device__ void barrier_copy(u64 *out, unsigned t)
{
    copy_with_barrier(out, t, sizeof(u64) * 128);
}

__device__ void barrier_copy_aligned(u64 *out, unsigned t)
{
    copy_with_barrier(out, t, cuda::aligned_size_t<16>(sizeof(u64) * 128));
}

__device__ void thread_pipeline(u64 *out, unsigned t)
{
    __shared__ u64 cells[3][128];
    const u64 *in = source(out, t);
    auto pipeline = cuda::make_pipeline();
    for (int stage = 0; stage < 3; stage++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(&cells[stage][threadIdx.x], in + (t + stage) % 128, 8, pipeline);
        pipeline.producer_commit();
    }
    for (int stage = 0; stage < 3; stage++) {
        pipeline.consumer_wait();
        out[t] = out[t] * 31 + cells[stage][threadIdx.x];
        pipeline.consumer_release();
    }
}

__device__ void block_pipeline(u64 *out, unsigned t)
{
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ u64 cells[2][16];
    const u64 *in = source(out, t);
    auto block = cooperative_groups::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int used = 0, fetched = 0; used < 8; used++) {
        for (; fetched < 8 && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, cells[fetched % 2], in + 16 * fetched, 128, pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        out[t] = out[t] * 31 + cells[used % 2][t % 16];
        pipeline.consumer_release();
    }
}

__device__ void producers_and_consumers(u64 *out, unsigned t)
{
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ u64 cells[2][32];
    const u64 *in = source(out, t);
    auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state, 32);
    for (int batch = 0; batch < 4; batch++) {
        if (threadIdx.x < 32) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&cells[batch % 2][t % 32], in + 32 * batch + t % 32, 8, pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            out[t] = out[t] * 31 + cells[batch % 2][t % 32];
            pipeline.consumer_release();
        }
    }
}

__device__ void copies_in_ptx(u64 *out, unsigned t)
{
    __shared__ __align__(16) u64 cells[128][4], barrier;
    unsigned to = __cvta_generic_to_shared(cells[threadIdx.x]);
    unsigned at = __cvta_generic_to_shared(&barrier);
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(at) : "memory");
    const u64 *from = source(out, t) + threadIdx.x / 2 * 2;
    asm volatile("{ .reg .pred skip, done;\n"
                 "setp.eq.u32 skip, %3, 0;\n"
                 "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %3;\n"
                 "cp.async.ca.shared.global [%0 + 16], [%1], 16, skip;\n"
                 "cp.async.mbarrier.arrive.noinc.shared.b64 [%2];\n"
                 "again: mbarrier.test_wait.parity.shared.b64 done, [%2], 0;\n"
                 "@!done bra again; }" ::"r"(to),
                 "l"(from), "r"(at), "r"(t % 5 * 4)
                 : "memory");
    for (u64 cell : cells[127 - threadIdx.x])
        out[t] = out[t] * 31 + cell;
}

__device__ void bulk_store(u64 *out, unsigned t)
{
    __shared__ __align__(16) u64 cells[128];
    cells[threadIdx.x] = mix(t);
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 1024;\n"
                     "cp.async.bulk.commit_group;\n"
                     "cp.async.bulk.wait_group 0;" ::"l"(out + t),
                     "r"((unsigned)__cvta_generic_to_shared(cells))
                     : "memory");
}
