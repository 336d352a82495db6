/* The simulator as a backend, and what only a simulated device can do. */
#ifndef GRIDSH_ENGINE_SIMULATED_H
#define GRIDSH_ENGINE_SIMULATED_H

#include "engine/engine.h"

struct device *simulated_open(const char *model, struct diag *err);
/* One with the properties of a real GPU, and with room for all that the GPU may have held. Its
 * clock is MODEL's. */
struct device *simulated_open_as(const struct device_properties *gpu, const char *model);
/* How long LAUNCH would take on the GPU that is played. It leaves the arrays as they were. */
struct estimate simulated_estimate(const struct task *launch, bool cold);
/* As replay_is_proven. */
bool simulated_is_proven(const struct task *launch);

/* ---- The model's clock, in seconds. It runs only when the host calls or waits. ---- */

double simulated_now(struct device *device);
/* The host spends that long. */
void simulated_spend(struct device *device, double seconds);
/* When a wait for the target would end, were the host to wait. */
double simulated_time_of(struct device *device, enum wait_target target, uint32_t id);

/* ---- Memory ---- */

/* ARRAY has a new name or type, at the same size. SHAPE is as for checker_describe_array. */
void simulated_describe(const struct device_array *array, const struct dwarf_type *shape);
/* Give malloc in device code a new, empty heap. False if there is no room for it. */
bool simulated_resize_heap(struct device *device, uint64_t size);
bool simulated_heap_is_used(struct device *device);

#endif
