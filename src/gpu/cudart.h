/* CUDA's headers, whose struct dim3 has to give way to ours. */
#ifndef GRIDSH_GPU_CUDART_H
#define GRIDSH_GPU_CUDART_H

#define dim3 cuda_dim3
#include <cuda.h>
#include <cuda_runtime_api.h>
#undef dim3

#endif
