/* A real GPU as a device, through cudart. */
#ifndef GRIDSH_GPU_GPU_H
#define GRIDSH_GPU_GPU_H

#include "device/device.h"

/* How many GPUs there are. If none, *WHY says why not. */
int gpu_count(struct diag *why);
/* NULL if the GPU does not answer. */
json_t *gpu_properties(int index);
/* Takes over PROPERTIES. The context is made in the background; its first use reports a failure. */
struct device *gpu_open(int index, json_t *properties);

#endif
