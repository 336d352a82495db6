// Rows that begin part of the way into a sector, in elements of three sizes.
__global__ void shifted(double *out, const float *a, const short *b, int by)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i + by] = a[i + by] + b[i + by];
}

// commands
float a[600] = i
short b[600] = i
double out[600] = 0
profile shifted<<<4, 128>>>(out, a, b, 3)
