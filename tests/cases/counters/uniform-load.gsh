// Every thread reads the same element, from global memory and then from shared.
__global__ void scaleAll(float *out, const float *__restrict__ factor, int which)
{
    __shared__ float copy[64];
    copy[threadIdx.x] = factor[0] * threadIdx.x;
    __syncthreads();
    out[blockIdx.x * 64 + threadIdx.x] = copy[which];
}

// commands
float factor[1] = 2
float out[256] = 0
profile scaleAll<<<4, 64>>>(out, factor, 5)
