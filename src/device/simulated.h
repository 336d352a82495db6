/* The simulator as a device. */
#ifndef GRIDSH_DEVICE_SIMULATED_H
#define GRIDSH_DEVICE_SIMULATED_H

#include "device/device.h"

struct device *simulated_open(const char *model, struct diag *err);

#endif
