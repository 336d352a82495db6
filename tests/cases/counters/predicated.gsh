// Short conditions, which ptxas turns into predicates. Some are false for a whole warp.
__global__ void someLanes(float *out, const float *in, int limit)
{
    __shared__ float kept[128];
    int t = threadIdx.x;
    float v = 0;
    if (t % 3 == 0)
        v = in[t];
    if (t < limit)
        kept[t] = v;
    __syncthreads();
    if (t < limit)
        v = kept[limit - 1 - t];
    if (t >= 70)
        out[t] = v;
    else if (t & 1)
        out[t + 128] = 2 * v;
}

// commands
float in[128] = i
float out[256] = 0
profile someLanes<<<1, 128>>>(out, in, 40)
