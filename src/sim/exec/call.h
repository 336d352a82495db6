/* Calls, and the functions that a device provides. */
#ifndef GRIDSH_SIM_EXEC_CALL_H
#define GRIDSH_SIM_EXEC_CALL_H

#include "sim/exec/schedule.h"

/* Some .param variables in the caller's frame. */
struct param_list {
    const struct ptx_operand *at;
    size_t count;
};

/* The DATA of an OP_CALL. */
struct call_site {
    const struct ptx_function *callee; /* NULL for a call through a pointer */
    struct param_list arguments, results;
};

/* Run a function that is only declared, for the active lanes. False if the launch must stop. */
bool call_builtin(struct warp *warp, const struct ptx_function *callee,
                  const struct call_site *site);

/* One thread's accesses, on behalf of such a function. SIZE is at most 8. */
bool thread_load(struct warp *warp, unsigned lane, uint64_t address, size_t size, uint64_t *value);
/* Append at most LIMIT bytes of the string at ADDRESS. */
bool thread_load_string(struct warp *warp, unsigned lane, uint64_t address, size_t limit,
                        struct text *out);

/* Append what FORMAT makes of the values packed at ARGUMENTS, and count those. */
bool format_printf(struct warp *warp, unsigned lane, const char *format, uint64_t arguments,
                   struct text *out, uint64_t *count);

#endif
