// CUB's warp and block primitives.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

template <class Primitive, int copies = 1> __device__ Primitive make()
{
    __shared__ typename Primitive::TempStorage storage[copies];
    __syncthreads();
    return Primitive(storage[threadIdx.x * copies / 128]);
}

struct Items {
    int at[3];

    __device__ Items(unsigned t) : at{(int)mix(t), (int)mix(t + 300), (int)mix(t + 600) >> 20}
    {
    }

    __device__ void report(u64 *out, unsigned t) const
    {
        for (int n = 0; n < 3; n++)
            out[3 * t + n] = at[n];
    }
};

__device__ void warp_reduce(u64 *out, unsigned t)
{
    int sum = make<cub::WarpReduce<int>, 4>().Sum(mix(t) >> 8);
    double partial = make<cub::WarpReduce<double, 8>, 16>().Sum(mix(t), 5);
    float segment = make<cub::WarpReduce<float>, 4>().HeadSegmentedSum(t, t % 4 == 0);
    out[t] = (t % 32 ? 0 : sum) + (t % 8 ? 0 : as<u64>(partial)) + (t % 4 ? 0 : as<u64>(segment));
}

__device__ void warp_scan(u64 *out, unsigned t)
{
    float sum;
    make<cub::WarpScan<float>, 4>().InclusiveSum(mix(t), sum);
    make<cub::WarpScan<u64, 16>, 8>().ExclusiveSum((u64)mix(t) << 9, out[t]);
    out[t + 256] = as<u64>(sum);
}

__device__ void warp_sort(u64 *out, unsigned t)
{
    Items items(t);
    make<cub::WarpMergeSort<int, 3>, 4>().Sort(items.at, [](int a, int b) { return a < b; });
    items.report(out, t);
}

__device__ void block_reduce(u64 *out, unsigned t)
{
    Items items(t);
    float sum = make<cub::BlockReduce<float, 128>>().Sum(mix(t));
    int most = make<cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING>>().Reduce(
        items.at, [](int a, int b) { return max(a, b); });
    if (threadIdx.x == 0)
        out[t] = as<u64>(sum), out[t + 1] = most;
}

__device__ void block_scan(u64 *out, unsigned t)
{
    Items items(t);
    for (int &item : items.at)
        item >>= 12;
    make<cub::BlockScan<int, 128>>().ExclusiveSum(items.at, items.at);
    items.report(out, t);
    make<cub::BlockScan<u64, 128, cub::BLOCK_SCAN_WARP_SCANS>>().InclusiveSum(t, out[768 + t]);
}

__device__ void block_radix_sort(u64 *out, unsigned t)
{
    Items items(t);
    float keys[3] = {(float)items.at[2], (float)items.at[0], (float)items.at[1]};
    make<cub::BlockRadixSort<float, 128, 3, int>>().SortDescending(keys, items.at);
    items.report(out, t);
}

__device__ void block_merge_sort(u64 *out, unsigned t)
{
    Items items(t);
    make<cub::BlockMergeSort<int, 128, 3>>().Sort(items.at, [](int a, int b) { return a > b; });
    items.report(out, t);
}

__device__ void block_histogram(u64 *out, unsigned t)
{
    __shared__ unsigned bins[128];
    unsigned char samples[2] = {(unsigned char)(mix(t) % 128), (unsigned char)(t % 7)};
    make<cub::BlockHistogram<unsigned char, 128, 2, 128>>().Histogram(samples, bins);
    __syncthreads();
    out[t] = bins[threadIdx.x];
}

__device__ void block_movement(u64 *out, unsigned t)
{
    Items items(t);
    int *mine = (int *)(out + 768) + 256 * blockIdx.x, pair[2], heads[2];
    make<cub::BlockExchange<int, 128, 3>>().StripedToBlocked(items.at, items.at);
    pair[0] = items.at[0] % 2, pair[1] = items.at[1] % 2;
    make<cub::BlockStore<int, 128, 2, cub::BLOCK_STORE_WARP_TRANSPOSE>>().Store(mine, pair);
    make<cub::BlockLoad<int, 128, 2, cub::BLOCK_LOAD_VECTORIZE>>().Load(mine, pair);
    make<cub::BlockDiscontinuity<int, 128>>().FlagHeads(heads, pair,
                                                        [](int a, int b) { return a != b; });
    items.at[2] += 2 * heads[0] + heads[1];
    items.report(out, t);
}
