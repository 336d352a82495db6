// Lanes leave a loop at different times, and meet again for the store.
__global__ void ragged(float *out, const float *in)
{
    int t = threadIdx.x;
    float total = 0;
#pragma unroll 1
    for (int k = 0; k < t % 7; k++)
        total += in[k * 96 + t];
    out[t] = total;
}

// commands
float in[672] = i
float out[96] = 0
profile ragged<<<1, 96>>>(out, in)
