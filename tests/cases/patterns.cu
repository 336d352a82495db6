// One warp moves elements of type T through global and shared memory, at the places that AT gives
// for each lane. A lane whose place is negative sits out.
template <class T> __global__ void move(unsigned char *out, const unsigned char *in, const int *at)
{
    __shared__ T kept[1024];
    int place = at[threadIdx.x];
    if (place >= 0)
        kept[place] = reinterpret_cast<const T *>(in)[place];
    __syncthreads();
    if (place >= 0)
        reinterpret_cast<T *>(out)[place] = kept[place];
}
