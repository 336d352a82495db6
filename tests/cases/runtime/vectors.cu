// Each copy reads past the end of a block that was made before the first call to CUDA.
#include <vector>

int main()
{
    const size_t size = 1024 * sizeof(int);
    std::vector<int> a(100), b(200);
    int *c = new int[300], *d;
    cudaMalloc(&d, size);

    cudaMemcpy(d, a.data(), size, cudaMemcpyHostToDevice);
    cudaMemcpy(d, b.data(), size, cudaMemcpyHostToDevice);
    cudaMemcpy(d, c, size, cudaMemcpyHostToDevice);
    return cudaFree(d);
}
