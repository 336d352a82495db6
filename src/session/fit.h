/* Whether the device would accept a launch, and if not, which limit it breaks. */
#ifndef GRIDSH_SESSION_FIT_H
#define GRIDSH_SESSION_FIT_H

#include "session/module.h"

bool launch_fits(const struct session *session, const struct kernel *kernel,
                 const struct launch *launch, struct diag *err);

#endif
