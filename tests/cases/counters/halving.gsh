// A block sum by halving: whole warps drop out, and then lanes.
__global__ void sumHalving(float *out, const float *in)
{
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = in[blockIdx.x * blockDim.x + t];
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            part[t] += part[t + half];
    }
    if (t == 0)
        out[blockIdx.x] = part[0];
}

// commands
float in[1024] = i % 5
float out[4] = 0
profile sumHalving<<<4, 256>>>(out, in)
