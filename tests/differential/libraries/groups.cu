// Cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

template <class Group> __device__ u64 collectives(const Group &group, unsigned t)
{
    u64 sum = group.thread_rank() + 100 * group.size();
    sum = sum * 31 + cg::reduce(group, mix(t), cg::plus<unsigned>());
    sum = sum * 31 + cg::reduce(group, (float)(t % 19), cg::greater<float>());
    sum = sum * 31 + cg::inclusive_scan(group, mix(t), cg::bit_xor<unsigned>());
    sum = sum * 31 + cg::exclusive_scan(group, t);
    group.sync();
    return sum * 31 + group.shfl(mix(t), 0) + group.any(t % 23 == 0) + group.all(t % 29);
}

template <class Group> __device__ u64 within_a_warp(const Group &group, unsigned t)
{
    u64 sum = collectives(group, t) + group.ballot(mix(t) & 1);
    unsigned above = group.shfl_down(t, 1), below = group.shfl_up(t, 2);
    sum += group.thread_rank() + 1 < group.size() ? above : 0;
    sum += group.thread_rank() >= 2 ? below : 0;
    return sum * 31 + group.match_any(t % 3);
}

__device__ void tiles(u64 *out, unsigned t)
{
    cg::thread_block block = cg::this_thread_block();
    out[t] = within_a_warp(cg::tiled_partition<32>(block), t);
    out[t + 256] = within_a_warp(cg::tiled_partition<8>(block), t);
    cg::thread_group four = cg::tiled_partition(block, 4);
    four.sync();
    out[t + 512] = four.thread_rank();
}

__device__ void tiles_of_two_warps(u64 *out, unsigned t)
{
    out[t] = collectives(cg::tiled_partition<64>(cg::this_thread_block()), t);
}

__device__ void partitions(u64 *out, unsigned t)
{
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    out[t] = within_a_warp(cg::binary_partition(warp, mix(t) % 3 == 0), t);
    out[t + 256] = within_a_warp(cg::labeled_partition(warp, (int)(mix(t) % 5)), t);
}

__device__ void aggregated_increment(u64 *out, unsigned t)
{
    if (mix(t) % 3)
        return;
    cg::coalesced_group active = cg::coalesced_threads();
    u64 first = 0;
    if (active.thread_rank() == 0)
        first = atomicAdd(out, active.size());
    out[1 + active.shfl(first, 0) + active.thread_rank()] = 1;
}

__device__ void split_barrier(u64 *out, unsigned t)
{
    __shared__ unsigned cells[128];
    cg::thread_block block = cg::this_thread_block();
    cells[threadIdx.x] = mix(t);
    auto token = block.barrier_arrive();
    block.barrier_wait(static_cast<decltype(token) &&>(token));
    out[t] = cells[127 - threadIdx.x];
}

__device__ void group_copy(u64 *out, unsigned t)
{
    __shared__ __align__(16) u64 cells[128];
    cg::thread_block block = cg::this_thread_block();
    out[t] = mix(t);
    block.sync();
    cg::memcpy_async(block, cells, out + 128 * blockIdx.x, sizeof cells);
    cg::wait(block);
    out[t + 256] = cells[127 - threadIdx.x];
}

__device__ void whole_grid(u64 *out, unsigned t)
{
    cg::grid_group grid = cg::this_grid();
    for (int round = 0; round < 3; round++) {
        out[t + 256 * (round + 1)] = mix(t) + out[255 - t + 256 * round];
        grid.sync();
    }
}
