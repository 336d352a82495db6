// A block sum whose stride doubles, and whose bank conflicts double with it.
__global__ void sumInterleaved(float *out, const float *in)
{
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = in[blockIdx.x * blockDim.x + t];
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        int at = 2 * stride * t;
        if (at < blockDim.x)
            part[at] += part[at + stride];
    }
    if (t == 0)
        out[blockIdx.x] = part[0];
}

// commands
float in[1024] = i % 5
float out[4] = 0
profile sumInterleaved<<<4, 256>>>(out, in)
