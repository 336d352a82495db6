/* What one warp's access costs the memory system. Nsight Compute calls such an access a request. */
#ifndef GRIDSH_TOOLS_COUNT_REQUEST_H
#define GRIDSH_TOOLS_COUNT_REQUEST_H

#include "sim/exec/access.h"

enum { SECTOR_SIZE = 32, BANK_COUNT = 32, BANK_WIDTH = 4 };

/* Fill SECTORS, which has room for 32, with the different ones that it touches, and count them. */
unsigned request_sectors(const struct access *access, uint64_t *sectors);
/* How many different addresses its lanes have. */
unsigned request_addresses(const struct access *access);

/* The fewest sectors that could hold the same data. */
unsigned request_ideal_sectors(const struct access *access);

/* Shared memory serves a request in phases: one for each group of lanes that asks for a row's worth
 * of bytes. A phase takes as many wavefronts as it has different words in any one bank. */
struct bank_cost {
    unsigned phases, wavefronts; /* the difference is the bank conflicts */
    uint32_t banks[WARP_SIZE];   /* that each wavefront reads or writes, a bit for each */
};

struct bank_cost request_banks(const struct access *access);
/* Only the wavefronts of that, which is often much quicker. */
unsigned request_wavefronts(const struct access *access);

#endif
