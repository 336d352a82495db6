// Kernels that run short of different things.
__global__ void light(float *x) { x[threadIdx.x] = 1; }

template <int N> __device__ void churn(float *x)
{
    float v[N];
    for (int i = 0; i < N; i++)
        v[i] = x[i * 32 + threadIdx.x];
    for (int round = 0; round < x[0]; round++)
        for (int i = 0; i < N; i++)
            v[i] = v[i] * v[(i + 1) % N] + 1;
    for (int i = 0; i < N; i++)
        x[i * 32 + threadIdx.x] = v[i];
}

__global__ void __maxnreg__(56) heavy(float *x) { churn<48>(x); }

__global__ void __maxnreg__(32) spilling(float *x) { churn<48>(x); }

__global__ void roomy(float *x)
{
    __shared__ float s[2500];
    s[threadIdx.x] = x[0];
    __syncthreads();
    x[threadIdx.x] = s[(int)x[1]];
}

__global__ void meeting(float *x)
{
    x[0] = 1;
    asm volatile("bar.sync 9;");
}
