// A float3 is not aligned, so it moves as three floats; read-only loads count as any others.
__global__ void lengths(float *out, const float *__restrict__ in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 v = reinterpret_cast<const float3 *>(in)[i];
    out[i] = v.x * v.x + v.y * v.y + v.z * v.z;
}

// commands
float in[768] = i
float out[256] = 0
profile lengths<<<2, 128>>>(out, in)
