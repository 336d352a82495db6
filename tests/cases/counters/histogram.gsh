// Atomics, in shared and in global memory, which count as neither loads nor stores.
__global__ void histogram(int *bins, const int *in)
{
    __shared__ int own[64];
    own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[in[blockIdx.x * 64 + threadIdx.x]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x / 2], own[threadIdx.x]);
}

// commands
int in[512] = i * i % 61
int bins[32] = 0
profile histogram<<<8, 64>>>(bins, in)
