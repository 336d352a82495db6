/* A library that is loaded into a whole program on a GPU, and reports its figures through CUPTI.
 *
 * At the program's exit it writes one report, of its figures: see wire/program_report.h.
 * It is built only where the toolkit has CUPTI. */
#ifndef GRIDSH_TRACER_TRACER_H
#define GRIDSH_TRACER_TRACER_H

#include <stdint.h>

/* It lies beside gridsh-worker. */
#define TRACER_LIBRARY "gridsh-tracer.so"
/* In the program's environment: the number of the descriptor to write to. */
#define TRACER_VARIABLE "GRIDSH_TRACER"

/* The recorder defines this, if the program has it: the bytes that it has added to the allocations
 * that are live. */
__attribute__((weak, visibility("default"))) extern uint64_t gridsh_padding;

#endif
