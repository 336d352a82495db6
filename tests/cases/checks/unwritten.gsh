// case: a sum that starts from nothing
__global__ void k(float *out, const float *in, int n) {
    float sum;
    for (int i = 0; i < n; i++) sum += in[i];
    out[0] = sum; // mistake: uninitialised
}
float in[4] = i
float out[1]
k<<<1, 1>>>(out, in, 4)
// says: sum, which was never given a value

// case: a variable that only one branch sets decides another
__global__ void k(int *out) {
    int best;
    if (threadIdx.x < 2) best = 3;
    if (best > 1) // mistake: uninitialised
        out[threadIdx.x] = 1;
}
int out[4] = 0
k<<<1, 4>>>(out)
// says: thread 2 of block 0 makes a choice that depends on best

// case: a variable that is never assigned is an index
__global__ void k(int *out) {
    int at;
    out[at] = 1; // mistake: uninitialised
}
int out[4] = 0
k<<<1, 1>>>(out)
// says: depends on at,

// case: a sum with no loop, which the compiler would fold away
__global__ void k(float *out, const float *in) {
    float scale = 2, sum;
    sum = sum + in[0];
    sum += in[1];
    out[0] = scale * sum; // mistake: uninitialised
}
float in[2] = 1
float out[1]
k<<<1, 1>>>(out, in)
// says: depends on sum, which was never given a value

// case: a flag that is never assigned, in a template
template <typename T> __device__ T pick(T a, T b) {
    bool first;
    return first ? a : b; // mistake: uninitialised
}
__global__ void k(int *out) { out[0] = pick(1, 2); }
int out[1]
k<<<1, 1>>>(out)

// case: a pointer that is never assigned
__global__ void k() {
    int *p;
    *p = 1; // mistake: uninitialised
}
k<<<1, 1>>>()

// case: printed
__global__ void k(const float *x) {
    printf("%d %f\n", 1, x[2]); // mistake: uninitialised
}
float x[4]
k<<<1, 1>>>(x)
// says: prints a value that depends on x[2]

// case: spare slots of a reduction
__global__ void k(int *out, const int *in, int n) {
    __shared__ int s[64];
    int t = threadIdx.x;
    if (t < n) s[t] = in[t];
    for (int reach = 32; reach > 0; reach /= 2) {
        __syncthreads();
        if (t < reach) s[t] += s[t + reach];
    }
    if (t == 0) out[0] = s[0]; // mistake: uninitialised
}
int in[50] = i
int out[1]
k<<<1, 64>>>(out, in, 50)
// says: (read at line 8), which nothing has written

// case: a local histogram
__global__ void k(int *out, const int *in) {
    int bins[4];
    for (int i = 0; i < 8; i++) bins[in[i] % 4]++;
    out[0] = bins[1]; // mistake: uninitialised
}
int in[8] = i
int out[1]
k<<<1, 1>>>(out, in)
// says: bins[1]

// case: a field of a struct
struct Point { float x, y; };
__device__ float length(Point p) { return sqrtf(p.x * p.x + p.y * p.y); }
__global__ void k(float *out) {
    Point p;
    p.x = 3;
    out[0] = length(p); // mistake: uninitialised
}
float out[1]
k<<<1, 1>>>(out)
// says: p.y

// case: through the maths library
__global__ void k(float *out, const float *in) {
    out[threadIdx.x] = powf(sinf(in[threadIdx.x]), 1.5f); // mistake: uninitialised
}
float in[4]
float out[4]
k<<<1, 4>>>(out, in)
// says: in[0]

// case: an atomic on a fresh counter
__global__ void k(unsigned *count) {
    atomicAdd(count, 1); // mistake: uninitialised
}
unsigned count[1]
k<<<2, 32>>>(count)
// says: `count = 0`

// case: a maximum that starts from nothing
__global__ void k(int *out, const int *in) {
    __shared__ int top;
    atomicMax(&top, in[threadIdx.x]);
    __syncthreads();
    if (threadIdx.x == 0) out[0] = top; // mistake: uninitialised
}
int in[32] = i
int out[1]
k<<<1, 32>>>(out, in)

// case: bits set in a fresh word
__global__ void k(unsigned *flags) {
    flags[threadIdx.x] |= 1u << threadIdx.x; // mistake: uninitialised
}
unsigned flags[4]
k<<<1, 4>>>(flags)

// case: bits masked from a fresh word
__global__ void k(int *out, const int *in) {
    out[threadIdx.x] = in[threadIdx.x] & 1; // mistake: uninitialised
}
int in[4]
int out[4]
k<<<1, 4>>>(out, in)

// case: a copy stays unwritten
__global__ void move(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void twice(int *x) {
    x[threadIdx.x] *= 2; // mistake: uninitialised
}
int a[4]
int b[4] = 0
int c[4] = 0
move<<<1, 4>>>(b, a)
copy b to c
twice<<<1, 4>>>(c)

// case: a grid rounded down
__global__ void fill(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void twice(int *x) {
    x[threadIdx.x] *= 2; // mistake: uninitialised
}
int x[100]
fill<<<100 / 32, 32>>>(x)
twice<<<1, 100>>>(x)
// says: round the grid up

// case: from malloc
__global__ void k(int *out) {
    int *p = (int *)malloc(8);
    out[0] = p[1] + 1; // mistake: uninitialised
    free(p);
}
int out[1]
k<<<1, 1>>>(out)

// case: through a shuffle
__global__ void k(int *out, int n) {
    int v;
    if (threadIdx.x < n) v = 1;
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    if (threadIdx.x == 0) out[0] = v; // mistake: uninitialised
}
int out[1]
k<<<1, 32>>>(out, 20)

// case: padding and unused fields are copied about
struct Odd { char tag; double weight; short count; int spare; };
__device__ Odd make(int t) { Odd o; o.tag = t; o.weight = t; o.count = 2; return o; }
__global__ void k(double *out, double *raw) {
    __shared__ Odd staged[8];
    int t = threadIdx.x;
    staged[t] = make(t);
    __syncthreads();
    ((Odd *)raw)[t] = staged[7 - t];
    Odd back = ((Odd *)raw)[t];
    out[t] = back.tag + back.weight * back.count;
}
double out[8]
double raw[24]
k<<<1, 8>>>(out, raw)
expect out[i] == 3 * (7 - i)

// case: small structs, bit-fields and unions
struct Small { char a; short b; };
struct Bits { unsigned low : 3, on : 1, off : 1, high : 9; };
union Either { unsigned char byte; unsigned long long whole; };
__device__ Small small(int t) { Small s; s.a = t; return s; }
__global__ void k(int *out, unsigned *words) {
    int t = threadIdx.x;
    Bits local, *global = (Bits *)words + t;
    local.low = t; local.on = 1; local.off = 0;
    global->off = 0; global->on = 1; global->low = t;
    Either e;
    e.byte = 5;
    Either f = e;
    if (local.on && !local.off && global->on)
        out[t] = local.low + global->low + small(t).a + f.byte;
}
int out[4]
unsigned words[4]
k<<<1, 4>>>(out, words)
expect out[i] == 3 * i + 5

// case: rubbish that is worked on and thrown away
__global__ void k(float *out, const float *in, int n) {
    __shared__ float s[32];
    int t = threadIdx.x;
    float v;
    if (t < n) v = in[t];
    s[t] = expf(v) + fmaxf(v, 0) + sinf(v);
    __syncthreads();
    float4 partly;
    partly.x = s[t];
    float4 other = partly;
    if (t < n) out[t] = other.x;
}
float in[5] = 0
float out[5]
k<<<1, 32>>>(out, in, 5)
expect out[i] == 1

// case: memset, memcpy and bytes that make a word
__global__ void k(unsigned *out) {
    unsigned a[4], b[4], word;
    memset(a, 0, 2 * sizeof *a);
    memcpy(b, a, sizeof a);
    for (int i = 0; i < 4; i++) ((char *)&word)[i] = 1;
    out[0] = b[threadIdx.x + 1] + word;
}
unsigned out[1]
k<<<1, 1>>>(out)
expect out[0] == 0x01010101

// case: an exchange gives a first value
__global__ void k(int *flag) { atomicExch(flag, 3); }
__global__ void twice(int *flag) { *flag *= 2; }
int flag[1]
k<<<2, 32>>>(flag)
twice<<<1, 1>>>(flag)
expect flag[0] == 6

// case: halves, one of a pair at a time
#include <cuda_fp16.h>
__global__ void k(float *out) {
    __shared__ half s[64];
    int t = threadIdx.x;
    s[2 * t] = __float2half(t);
    half2 pair = ((half2 *)s)[t];
    out[t] = __low2float(pair);
}
float out[32]
k<<<1, 32>>>(out)
expect out[i] == i

// case: a halo that is read but not used
__global__ void k(float *out, const float *in, int n) {
    __shared__ float s[10][10];
    int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, a = threadIdx.x + 1, b = threadIdx.y + 1;
    bool inside = x < n && y < n;
    if (inside) {
        s[b][a] = in[y * n + x];
        if (a == 1 && x > 0) s[b][0] = in[y * n + x - 1];
        if (a == 8 && x + 1 < n) s[b][9] = in[y * n + x + 1];
    }
    __syncthreads();
    float l = s[b][a - 1], r = s[b][a + 1];
    if (inside) out[y * n + x] = (x > 0 ? l : 0) + (x + 1 < n ? r : 0);
}
float in[400] = i
float out[400]
k<<<dim3(3, 3), dim3(8, 8)>>>(out, in, 20)

// case: one block's shared memory is not the next one's
__global__ void k(int *out) { __shared__ int s; if (blockIdx.x == 0 && threadIdx.x == 0) s = 4; __syncthreads();
 out[blockIdx.x] = s + 1; } // mistake: uninitialised
int out[3]
k<<<3, 2>>>(out)
