// The peer for the shell's loop of launches: the same 1000 launches from a compiled program.
#include <algorithm>
#include <cstdio>

__global__ void add(float *c, const float *a, const float *b)
{
    c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

int main()
{
    const int threads = 1024, launches = 1000, rounds = 21;
    float *a, *b, *c, times[rounds];
    for (float **array : {&a, &b, &c}) {
        cudaMalloc(array, threads * sizeof(float));
        cudaMemset(*array, 0, threads * sizeof(float));
    }
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    for (float &time : times) {
        cudaEventRecord(start);
        for (int n = 0; n < launches; n++)
            add<<<1, threads>>>(c, a, b);
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&time, start, stop);
    }
    std::sort(times, times + rounds);
    printf("%f\n", times[rounds / 2]);
    return cudaGetLastError() != cudaSuccess;
}
