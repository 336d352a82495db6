// ptxas makes a loop of an atomic float sum in shared memory, which begins with a load.
__global__ void sumAtomically(float *total, const float *in)
{
    __shared__ float part[32];
    part[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&part[31 - threadIdx.x], in[threadIdx.x]);
    __syncthreads();
    atomicAdd(total, part[threadIdx.x]);
}

// commands
float in[32] = i
float total[1] = 0
profile sumAtomically<<<2, 32>>>(total, in)
