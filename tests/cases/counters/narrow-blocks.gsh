// Blocks 12 threads wide, so that a warp spans three rows of a padded tile.
__global__ void flip(float *out, const float *in, int side)
{
    __shared__ float tile[12][13];
    int x = blockIdx.x * 12 + threadIdx.x, y = blockIdx.y * 12 + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = in[y * side + x];
    __syncthreads();
    out[y * side + x] = tile[threadIdx.x][threadIdx.y];
}

// commands
float in[1296] = i
float out[1296] = 0
profile flip<<<dim3(3, 3), dim3(12, 12)>>>(out, in, 36)
