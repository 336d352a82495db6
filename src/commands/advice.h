/* Reading a profile: where it stands under the roofline, and what to try. */
#ifndef GRIDSH_COMMANDS_ADVICE_H
#define GRIDSH_COMMANDS_ADVICE_H

#include "base/json.h"

/* PROFILE has its counts and its time, and DEVICE is the properties. NULL if the kernel neither
 * touches memory nor computes, or if its time or the device's peaks are unknown. */
json_t *roofline_of(const json_t *profile, const json_t *device);

/* Up to three pieces, the most promising first. They follow from the counts alone. */
json_t *advice_for(const json_t *profile, const json_t *occupancy, const json_t *device);

#endif
