/* Which file decodes which instructions. */
#include "sim/exec/decode.h"

const struct family ops_families[] = {{0}};
