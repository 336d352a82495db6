// Ordinary kernels, to measure the timing model's error. Never fit the model to these.
// No launch changes what another one reads.
#include <cuda_fp16.h>
#include <mma.h>
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void saxpy(float *y, const float *x, const float *z, int n)
{
    for (int i = THREAD; i < n; i += THREADS)
        y[i] = 2 * x[i] + z[i];
}

__global__ void chunks(float *y, const float *x, int each)
{
    for (int e = 0; e < each; e++)
        y[THREAD * each + e] = 2 * x[THREAD * each + e];
}

struct particle { float x, y, z, vx, vy, vz; };
__global__ void drift(float *to, const float *from)
{
    const particle &p = ((const particle *)from)[THREAD];
    ((particle *)to)[THREAD].x = p.x + p.vx;
}

__global__ void blur(float *to, const float *from, int n, int radius)
{
    int x = THREAD, y = ROW;
    float total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            total += from[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
    to[y * n + x] = total;
}

__global__ void heat(float *to, const float *from, int n)
{
    int x = THREAD, y = ROW, at = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        to[at] = 0.25f * (from[at - 1] + from[at + 1] + from[at - n] + from[at + n]);
}

__constant__ float taps[33];
__global__ void filter(float *to, const float *from)
{
    __shared__ float window[256 + 32];
    window[threadIdx.x] = from[THREAD];
    if (threadIdx.x < 32)
        window[256 + threadIdx.x] = from[THREAD + 256];
    __syncthreads();
    float total = 0;
    for (int t = 0; t < 33; t++)
        total += taps[t] * window[threadIdx.x + t];
    to[THREAD] = total;
}

__global__ void mandelbrot(int *to, int n, int most)
{
    float cx = 3.0f * THREAD / n - 2, cy = 3.0f * ROW / n - 1.5f, x = 0, y = 0;
    int count = 0;
    for (; count < most && x * x + y * y < 4; count++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    to[ROW * n + THREAD] = count;
}

__global__ void gravity(float *force, const float *at, int n)
{
    float x = at[THREAD], y = at[n + THREAD], total = 0;
    for (int other = 0; other < n; other++) {
        float dx = at[other] - x, dy = at[n + other] - y, r = rsqrtf(dx * dx + dy * dy + 0.01f);
        total += dx * r * r * r;
    }
    force[THREAD] = total;
}

__global__ void option(float *price, const float *spot)
{
    float s = spot[THREAD] + 1, d = (logf(s / 1.5f) + 0.07f) / (0.3f * sqrtf(s));
    price[THREAD] = s * normcdff(d) - 1.5f * expf(-0.02f * s) * normcdff(d - 0.3f);
}

__global__ void waves(float *to, int terms)
{
    float total = 0;
    for (int t = 1; t <= terms; t++)
        total += sinf(THREAD * 1e-5f * t) / t;
    to[THREAD] = total;
}

__global__ void integrate(float *to, int steps)
{
    double total = 0;
    for (int s = THREAD; s < steps; s += THREADS) {
        double x = (s + 0.5) / steps;
        total += 4 / (1 + x * x);
    }
    to[THREAD] = total;
}

__global__ void darts(int *hits, int throws)
{
    unsigned state = THREAD * 747796405u + 1, inside = 0;
    for (int t = 0; t < throws; t++) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        float x = (state & 65535) / 65536.0f, y = (state >> 16) / 65536.0f;
        inside += x * x + y * y < 1;
    }
    atomicAdd(hits, inside);
}

__global__ void collatz(int *to)
{
    int steps = 0;
    for (unsigned long long v = THREAD + 1; v != 1; steps++)
        v = v % 2 ? 3 * v + 1 : v / 2;
    to[THREAD] = steps;
}

__global__ void primes(int *to)
{
    int candidate = 2 * THREAD + 3, d = 3;
    while (d * d <= candidate && candidate % d)
        d += 2;
    to[THREAD] = d * d > candidate;
}

__global__ void histogram(int *bins, const int *keys, int count)
{
    atomicAdd(&bins[keys[THREAD] % count], 1);
}

__global__ void histogram_shared(int *bins, const int *keys, int n)
{
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = THREAD; i < n; i += THREADS)
        atomicAdd(&own[keys[i] % 256], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void compact(int *to, int *count, const int *keys)
{
    if (keys[THREAD] % 4 == 0)
        to[atomicAdd(count, 1) & 0xfffff] = THREAD;
}

__global__ void dot(float *total, const float *x, const float *y, int n)
{
    float sum = 0;
    for (int i = THREAD; i < n; i += THREADS)
        sum += x[i] * y[i];
    for (int apart = 16; apart; apart /= 2)
        sum += __shfl_down_sync(~0u, sum, apart);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

__global__ void interleaved_max(float *to, const float *from)
{
    __shared__ float part[512];
    part[threadIdx.x] = from[THREAD];
    for (int apart = 1; apart < blockDim.x; apart *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * apart) == 0)
            part[threadIdx.x] = fmaxf(part[threadIdx.x], part[threadIdx.x + apart]);
    }
    if (threadIdx.x == 0)
        to[blockIdx.x] = part[0];
}

__global__ void scan(float *to, const float *from)
{
    __shared__ float part[1024];
    float sum = part[threadIdx.x] = from[THREAD];
    for (int apart = 1; apart < 1024; apart *= 2) {
        __syncthreads();
        sum += threadIdx.x >= apart ? part[threadIdx.x - apart] : 0;
        __syncthreads();
        part[threadIdx.x] = sum;
    }
    to[THREAD] = sum;
}

__global__ void bitonic(int *to, const int *keys)
{
    __shared__ int part[512];
    unsigned t = threadIdx.x;
    part[t] = keys[THREAD];
    for (unsigned run = 2; run <= 512; run *= 2) {
        for (unsigned apart = run / 2; apart; apart /= 2) {
            __syncthreads();
            int mine = part[t], other = part[t ^ apart];
            __syncthreads();
            part[t] = !(t & run) == !(t & apart) ? min(mine, other) : max(mine, other);
        }
    }
    to[THREAD] = part[t];
}

__global__ void insertion(int *to, const int *keys)
{
    int own[16];
    for (int e = 0; e < 16; e++) {
        int key = keys[e * THREADS + THREAD], at = e;
        for (; at > 0 && own[at - 1] > key; at--)
            own[at] = own[at - 1];
        own[at] = key;
    }
    to[THREAD] = own[8];
}

__global__ void search(int *to, const int *sorted, const int *keys, int n)
{
    int low = 0, key = keys[THREAD] % n;
    for (int high = n; high - low > 1;) {
        int middle = (low + high) / 2;
        if (sorted[middle] <= key) low = middle; else high = middle;
    }
    to[THREAD] = low;
}

__global__ void sparse(float *y, const float *values, const int *columns, const float *x, int n)
{
    float total = 0;
    for (int e = THREAD * 16; e < THREAD * 16 + 16; e++)
        total += values[e] * x[columns[e] % n];
    y[THREAD] = total;
}

__global__ void permute(float *to, const float *from, const int *keys) { to[keys[THREAD]] = from[THREAD]; }

__global__ void line_sums(float *to, const float *from, int n, int between, int along)
{
    float total = 0;
    for (int e = 0; e < n; e++)
        total += from[THREAD * between + e * along];
    to[THREAD] = total;
}

__global__ void softmax(float *to, const float *from, int n)
{
    int row = THREAD / 32 * n;
    float total = 0;
    for (int e = threadIdx.x % 32; e < n; e += 32)
        total += expf(from[row + e]);
    for (int apart = 16; apart; apart /= 2)
        total += __shfl_xor_sync(~0u, total, apart);
    for (int e = threadIdx.x % 32; e < n; e += 32)
        to[row + e] = expf(from[row + e]) / total;
}

__global__ void product_down_columns(float *c, const float *a, const float *b, int n)
{
    float total = 0;
    for (int e = 0; e < n; e++)
        total += a[THREAD * n + e] * b[e * n + ROW];
    c[THREAD * n + ROW] = total;
}

__global__ void product_in_registers(float *c, const float *a, const float *b, int n)
{
    __shared__ float left[16][64], right[16][64];
    float total[4][4] = {};
    int tx = threadIdx.x, ty = threadIdx.y;
    for (int from = 0; from < n; from += 16) {
        for (int part = 0; part < 64; part += 16) {
            left[ty][tx + part] = a[(from + ty) * n + blockIdx.y * 64 + tx + part];
            right[ty][tx + part] = b[(from + ty) * n + blockIdx.x * 64 + tx + part];
        }
        __syncthreads();
        for (int e = 0; e < 16; e++)
            for (int y = 0; y < 4; y++)
                for (int x = 0; x < 4; x++)
                    total[y][x] += left[e][ty * 4 + y] * right[e][tx * 4 + x];
        __syncthreads();
    }
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            c[(ROW * 4 + y) * n + THREAD * 4 + x] = total[y][x];
}

__global__ void product_on_tensor_cores(float *c, const half *a, int n)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> total;
    fill_fragment(total, 0);
    for (int from = 0; from < n; from += 16) {
        load_matrix_sync(left, a + ROW * 16 * n + from, n);
        load_matrix_sync(right, a + blockIdx.x * 16 * n + from, n);
        mma_sync(total, left, right, total);
    }
    store_matrix_sync(c + ROW * 16 * n + blockIdx.x * 16, total, n, mem_row_major);
}

__global__ void grey(int *to, const int *colours)
{
    const unsigned char *pixel = (const unsigned char *)colours + 3 * THREAD;
    ((unsigned char *)to)[THREAD] = 0.3f * pixel[0] + 0.6f * pixel[1] + 0.1f * pixel[2];
}

int M = 1 << 20
float x[16 * M] = i % 89 / 89.0f
float z[16 * M] = 1
float y[16 * M]
float total[1] = 0
half h[M] = 1
int keys[8 * M] = random(0, 16 * M - 1)
int sorted[M] = i
int to[4 * M]
int bins[65536] = 0

saxpy<<<4, 256>>>(y, x, z, 1000)
saxpy<<<1, 1>>>(y, x, z, 20000)
saxpy<<<1, 256>>>(y, x, z, M)
saxpy<<<32, 256>>>(y, x, z, 16 * M)
saxpy<<<1056, 256>>>(y, x, z, 16 * M)
saxpy<<<16 * M / 32, 32>>>(y, x, z, 16 * M)
chunks<<<1024, 256>>>(y, x, 64)
drift<<<8192, 256>>>(y, x)
blur<<<dim3(128, 128), dim3(16, 16)>>>(y, x, 2048, 3)
heat<<<dim3(128, 512), dim3(32, 8)>>>(y, x, 4096)
heat<<<dim3(4096, 16), dim3(1, 256)>>>(y, x, 4096)
filter<<<32768, 256>>>(y, x)
mandelbrot<<<dim3(128, 128), dim3(16, 16)>>>(to, 2048, 500)
gravity<<<32, 256>>>(y, x, 8192)
option<<<65536, 256>>>(y, x)
waves<<<4096, 256>>>(y, 50)
integrate<<<1024, 256>>>(y, 100 * M)
darts<<<1024, 256>>>(bins, 1000)
collatz<<<4096, 256>>>(to)
primes<<<4096, 256>>>(to)
histogram<<<16384, 256>>>(bins, keys, 64)
histogram<<<32768, 256>>>(bins, keys, 65536)
histogram_shared<<<528, 256>>>(bins, keys, 8 * M)
compact<<<32768, 256>>>(to, bins, keys)
dot<<<1024, 256>>>(total, x, z, 16 * M)
dot<<<65536, 256>>>(total, x, z, 16 * M)
interleaved_max<<<32768, 512>>>(y, x)
scan<<<16384, 1024>>>(y, x)
bitonic<<<8192, 512>>>(to, keys)
insertion<<<2048, 256>>>(to, keys)
search<<<16384, 256>>>(to, sorted, keys, M)
sparse<<<2048, 256>>>(y, x, keys, z, M / 2)
permute<<<32768, 256>>>(y, x, keys)
line_sums<<<16, 256>>>(y, x, 4096, 4096, 1)
line_sums<<<16, 256>>>(y, x, 4096, 1, 4096)
softmax<<<2048, 256>>>(y, x, 1024)
product_down_columns<<<dim3(32, 32), dim3(16, 16)>>>(y, x, z, 512)
product_in_registers<<<dim3(32, 32), dim3(16, 16)>>>(y, x, z, 2048)
product_on_tensor_cores<<<dim3(64, 16), dim3(32, 4)>>>(y, h, 1024)
grey<<<32768, 256>>>(to, keys)
