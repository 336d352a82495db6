// case: cooperative groups, a grid barrier, cuda::barrier and cuda::atomic
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/barrier>
namespace cg = cooperative_groups;
__global__ void across_grid(int *out, int *x) {
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank();
    x[i] = i;
    grid.sync();
    int v = x[127 - i];
    grid.sync();
    x[i] = v;
    grid.sync();
    out[i] = x[127 - i];
}
__global__ void in_tiles(int *out) {
    __shared__ int s[128];
    cg::thread_block block = cg::this_thread_block();
    auto wide = cg::tiled_partition<64>(block);
    auto narrow = cg::tiled_partition<8>(block);
    int t = block.thread_rank();
    s[t] = 1;
    wide.sync();
    int v = cg::reduce(wide, s[t ^ 63], cg::plus<int>());
    wide.sync();
    s[t] = v;
    narrow.sync();
    v = s[t ^ 7];
    if (t % 3 == 0) v += 0 * cg::reduce(cg::coalesced_threads(), 1, cg::plus<int>());
    out[t] = v;
}
__global__ void by_barrier(int *out, const int *in) {
    __shared__ alignas(16) int s[128];
    __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    cg::thread_block block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&ready, blockDim.x);
    block.sync();
    cuda::memcpy_async(block, s, in, sizeof s, ready);
    ready.arrive_and_wait();
    int v = s[127 - threadIdx.x];
    ready.arrive_and_wait();
    s[threadIdx.x] = v;
    ready.arrive_and_wait();
    out[threadIdx.x] = s[127 - threadIdx.x];
}
__global__ void by_atomic(int *out, int *flag) {
    cuda::atomic_ref<int, cuda::thread_scope_device> turn(*flag);
    while (turn.load(cuda::memory_order_acquire) != blockIdx.x) {}
    out[0] += 1;
    turn.store(blockIdx.x + 1, cuda::memory_order_release);
}
int out[128]
int x[128]
int flag[1] = 0
across_grid<<<4, 32>>>(out, x)
expect out[i] == i
in_tiles<<<1, 128>>>(out)
expect out[i] == 64
by_barrier<<<1, 128>>>(out, x)
expect out[i] == 127 - i
by_atomic<<<5, 1>>>(out, flag)
expect out[0] == 132

// case: CUB, with tiles that are not full
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
struct Larger { __device__ float operator()(float a, float b) const { return a > b ? a : b; } };
__global__ void k(int *sorted, float *top, const int *in, int n) {
    using Sort = cub::BlockRadixSort<int, 64, 2>;
    using Reduce = cub::BlockReduce<float, 64>;
    using Raking = cub::BlockReduce<float, 64, cub::BLOCK_REDUCE_RAKING>;
    using Scan = cub::WarpScan<int, 8>;
    __shared__ Sort::TempStorage sort;
    __shared__ Reduce::TempStorage reduce;
    __shared__ Raking::TempStorage raking;
    __shared__ Scan::TempStorage scan[8];
    int t = threadIdx.x, keys[2] = {in[2 * t], in[2 * t + 1]}, before;
    Sort(sort).Sort(keys, 0, 8);
    Scan(scan[t / 8]).ExclusiveSum(1, before);
    sorted[2 * t] = keys[0] + before - t % 8;
    sorted[2 * t + 1] = keys[1];
    float v;
    if (t < n) v = t;
    float most = Reduce(reduce).Reduce(v, Larger(), n), sum = Raking(raking).Sum(v, n);
    if (t == 0) top[0] = most + sum;
}
int in[128] = i * 37 % 128
int sorted[128]
float top[1]
k<<<1, 64>>>(sorted, top, in, 41)
expect sorted[i] == i
expect top[0] == 860

// case: a matrix accumulator that is never filled
#include <mma.h>
using namespace nvcuda;
__global__ void k(float *c, const half *a) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> fc;
    wmma::load_matrix_sync(fa, a, 16); wmma::load_matrix_sync(fb, a, 16);
    wmma::mma_sync(fc, fa, fb, fc);
    wmma::store_matrix_sync(c, fc, 16, wmma::mem_row_major); // mistake: uninitialised
}
half a[256] = 1
float c[256]
k<<<1, 32>>>(c, a)

// case: the matrix functions synchronise the warp
#include <mma.h>
using namespace nvcuda;
__global__ void k(float *c, const half *a) {
    __shared__ __align__(32) half s[256]; __shared__ __align__(32) float r[256];
    for (int i = threadIdx.x; i < 256; i += 32) s[i] = a[i];
    __syncwarp();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> fb;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> fc;
    wmma::load_matrix_sync(fc, c, 16, wmma::mem_row_major);
    wmma::load_matrix_sync(fa, s, 16); wmma::load_matrix_sync(fb, s, 16);
    wmma::mma_sync(fc, fa, fb, fc);
    wmma::store_matrix_sync(c, fc, 16, wmma::mem_col_major);
    wmma::store_matrix_sync(r, fc, 16, wmma::mem_row_major);
    for (int i = threadIdx.x; i < 256; i += 32) c[256 + i] = r[i];
}
half a[256] = 1
float c[512] = 0
k<<<1, 32>>>(c, a)

// case: the maths library on its slow paths
__global__ void k(double *out, const double *in) {
    double x = in[threadIdx.x], s, c, ip; float fs, fc; int e, q;
    sincos(x, &s, &c); sincosf(x, &fs, &fc);
    out[threadIdx.x] = s + c + fs + fc + tan(x) + tanf(x) + frexp(x, &e) + modf(x, &ip) + remquo(x, 3.0, &q) + lgamma(x) + erfinv(0.3) + j0(x) + yn(3, x) + fmod(x, 7.0) + cbrt(x) + e + ip + q + norm3d(x,x,x) + pow(x, 0.3);
    if (isnan(out[threadIdx.x])) out[threadIdx.x] = 0;
}
double in[40] = pow(3.0, i)
double out[40]
k<<<1, 40>>>(out, in)
