// case: two streams write one array
__global__ void fill(int *x, int v) {
    x[threadIdx.x] = v; // mistake: stream-race
}
int x[32]
stream s1
stream s2
fill<<<1, 32, 0, s1>>>(x, 1)
fill<<<1, 32, 0, s2>>>(x, 2)
// says: `record e on s1` and `wait e on s2`

// case: an input is overwritten while it may still be read
__global__ void twice(int *out, const int *in) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void clear(int *x) {
    x[threadIdx.x] = 0; // mistake: stream-race
}
int in[32] = i + 1
int out[32]
stream s1
stream s2
twice<<<1, 32, 0, s1>>>(out, in)
clear<<<1, 32, 0, s2>>>(in)

// case: pieces that overlap by one element
__global__ void bump(int *x) {
    x[threadIdx.x]++; // mistake: stream-race
}
int x[64] = 0
stream s[2]
for (int p = 0; p < 2; p++) bump<<<1, 32, 0, s[p]>>>(x + 31 * p)
// says: x[31]

// case: a kernel does not wait for its upload
__global__ void bump(int *x) {
    x[threadIdx.x]++; // mistake: stream-race
}
pinned int h[32] = i
int d[32]
stream s1
stream s2
copy h to d on s1
bump<<<1, 32, 0, s2>>>(d)
// says: a copy on stream s1 writes

// case: a download does not wait for its kernel
__global__ void fill(int *x) { x[threadIdx.x] = 1; }
pinned int h[32]
int d[32]
stream s1
stream s2
fill<<<1, 32, 0, s1>>>(d)
copy d to h on s2 // mistake: stream-race

// case: the event is recorded too early
__global__ void bump(int *x) {
    x[threadIdx.x]++; // mistake: stream-race
}
int x[32] = 0
stream s1
stream s2
event e
record e on s1
bump<<<1, 32, 0, s1>>>(x)
wait e on s2
bump<<<1, 32, 0, s2>>>(x)

// case: the host waits for the wrong stream
__global__ void bump(int *x) {
    x[threadIdx.x]++; // mistake: stream-race
}
int x[32] = 0
stream s1
stream s2
bump<<<1, 32, 0, s1>>>(x)
sync s2
bump<<<1, 32, 0, s2>>>(x)

// case: the consumer is queued first
__global__ void twice(int *out, const int *in) {
    out[threadIdx.x] = 2 * in[threadIdx.x];
}
__global__ void fill(int *x) {
    x[threadIdx.x] = 1; // mistake: stream-race
}
int mid[32] = 0
int out[32]
stream s1
stream s2
twice<<<1, 32, 0, s2>>>(out, mid)
fill<<<1, 32, 0, s1>>>(mid)

// case: every way of putting streams in order
__global__ void bump(int *x) { x[threadIdx.x]++; }
int x[32] = 0
stream s1
stream s2
stream s3
event e
event f
bump<<<1, 32, 0, s1>>>(x)
record e on s1
wait e on s2
record f on s2
wait f on s3
bump<<<1, 32, 0, s3>>>(x)
sync s3
bump<<<1, 32, 0, s1>>>(x)
bump<<<1, 32>>>(x)
bump<<<1, 32, 0, s2>>>(x)
record e on s2
sync e
bump<<<1, 32, 0, s1>>>(x)
sync
bump<<<1, 32, 0, s3>>>(x)
expect x[i] == 7

// case: streams share inputs, atomics, a flag and alternate elements
__global__ void k(int *out, int *total, int *flag, const int *in, int odd) {
    int i = 2 * threadIdx.x + odd;
    out[i] = in[threadIdx.x];
    atomicAdd(total, 1);
    *flag = 1;
}
int in[32] = i
int out[64]
int total[1] = 0
int flag[1] = 0
stream s[2]
for (int p = 0; p < 2; p++) k<<<1, 32, 0, s[p]>>>(out, total, flag, in, p)
expect out[i] == i / 2
expect total[0] == 64

// case: a pipeline of copies and kernels, whose values the checks must follow
__global__ void gather(int *out, const int *at, const int *table) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[at[i]];
}
int n = 4096
pinned int h[4 * n] = i % 7
pinned int back[4 * n]
int at[4 * n] = 1000
int out[4 * n]
int table[7] = 10 * i
stream s[4]
for (int p = 0; p < 4; p++) {
    copy h[p * n..p * n + n - 1] to at[p * n..p * n + n - 1] on s[p]
    gather<<<n / 256, 256, 0, s[p]>>>(out + p * n, at + p * n, table)
    copy out[p * n..p * n + n - 1] to back[p * n..p * n + n - 1] on s[p]
}
sync
expect back[i] == i % 7 * 10
