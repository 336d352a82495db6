// Kernels that different things hold back, for timing.py. Each takes over 300 us on an H100.

__global__ void add(float *c, const float *a, const float *b)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}

__global__ void scale_in_place(float *x, float by)
{
    x[blockIdx.x * blockDim.x + threadIdx.x] *= by;
}

__global__ void transpose(float *out, const float *in, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * side + y] = in[y * side + x];
}

__global__ void multiply(float *c, const float *a, const float *b, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < side; k++)
        sum += a[y * side + k] * b[k * side + x];
    c[y * side + x] = sum;
}

__global__ void iterate(float *x, int steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
    for (int s = 0; s < steps; s++)
        v = v * v * 0.25f + 0.5f;
    x[i] = v;
}

__global__ void total(float *sum, const float *x)
{
    atomicAdd(sum, x[blockIdx.x * blockDim.x + threadIdx.x]);
}
