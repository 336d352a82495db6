/* The program's kernels and variables.
 *
 * Only the PTX says what arguments a kernel takes. So its binaries and kernels go to the server as
 * they are registered, before main begins, and the server describes each kernel in return. Its
 * variables are recorded instead, since they get their addresses later. */
#include "cudart/recorder/interpose.h"
#include "cudart/recorder/recorder.h"

#include "base/map.h"

#include <stdlib.h>

struct program_variable {
    const void *shadow; /* its name in host code; for a managed one, a pointer that will be set */
    size_t size;
    bool is_managed;
    struct recorded_call *added;
};

static struct intmap wrappers;  /* of the executable's own binaries, by the runtime's handles */
static struct intmap outlines;  /* by host function */
static struct intmap functions; /* by the handles of __cudaGetKernel */
static VEC(struct program_variable) variables;
static size_t unplaced; /* managed variables that have no address yet */

static void *look_up(const struct intmap *map, const void *key)
{
    return (uintptr_t)key == UINT64_MAX ? NULL : as_pointer(intmap_get(map, (uintptr_t)key));
}

const void *code_function_of(const void *handle)
{
    if (!log_lock())
        return handle;
    const void *function = look_up(&functions, handle);
    log_unlock();
    return function ? function : handle;
}

const void *code_arguments(struct passing_call *call, const void *function, void **arguments,
                           const struct kernel_outline **outline)
{
    const struct kernel_outline *kernel = *outline = look_up(&outlines, function);
    char *packed =
        kernel && (arguments || !kernel->count)
            ? log_excerpt(&call->record, EXCERPT_ARGUMENTS, (uintptr_t)arguments, kernel->size)
            : NULL;
    for (size_t i = 0; packed && i < kernel->count; i++)
        memcpy(packed + kernel->parameters[i].offset, arguments[i], kernel->parameters[i].size);
    return packed;
}

/* ---- Variables ---- */

void code_locate_variable(const void *shadow, uint64_t address)
{
    for (size_t i = 0; i < variables.count; i++)
        if (variables.at[i].shadow == shadow)
            variables.at[i].added->made = address;
}

void code_find_managed_variables(void)
{
    for (size_t i = 0; unplaced && i < variables.count; i++) {
        const struct program_variable *variable = &variables.at[i];
        if (!variable->is_managed || variable->added->made)
            continue;
        memcpy(&variable->added->made, variable->shadow, sizeof(void *));
        unplaced -= variable->added->made != 0;
        regions_add(MANAGED_VARIABLE, variable->added->made, variable->size, false);
    }
}

static void add_variable(void **binary, const void *shadow, const char *symbol, size_t size,
                         enum variable_kind kind)
{
    if (!gridsh_in_executable(symbol) || !log_lock())
        return;
    struct gridsh_add_variable_arguments added = {look_up(&wrappers, binary), shadow, symbol, kind};
    struct recorded_call call = {.message.id = CALL_gridsh_add_variable};
    struct program_variable variable = {shadow, size, kind == VARIABLE_MANAGED, NULL};
    memcpy(call.message.arguments, &added, sizeof added);
    log_bytes(&call, symbol, strlen(symbol) + 1);
    if (added.wrapper && (variable.added = log_call(&call)))
        unplaced += VEC_PUSH(&variables, variable).is_managed;
    log_unlock();
}

/* ---- What nvcc's code calls ---- */

static void record_about_binary(enum call_id id, void **binary)
{
    if (!log_lock())
        return;
    const void *wrapper = look_up(&wrappers, binary);
    struct recorded_call call = {.message.id = id};
    memcpy(call.message.arguments, &wrapper, sizeof wrapper);
    if (wrapper)
        log_call(&call);
    log_unlock();
}

static void add_function(const void *wrapper, const void *function, const char *symbol)
{
    struct kernel_outline *outline = xcalloc(1, sizeof *outline);
    struct gridsh_add_function_arguments added = {wrapper, function, symbol, outline};
    if (log_ask(CALL_gridsh_add_function, &added, sizeof added) && outline->is_known)
        *intmap_at(&outlines, (uintptr_t)function) = (uintptr_t)outline;
    else
        free(outline);
}

// NOLINTBEGIN(bugprone-reserved-identifier)

INTERPOSE(void **, __cudaRegisterFatBinary, void *wrapper)
{
    void **binary = REAL(__cudaRegisterFatBinary)(wrapper);
    if (gridsh_in_executable(wrapper) && log_lock()) {
        if (log_ask(CALL_gridsh_add_binary, &wrapper, sizeof wrapper))
            *intmap_at(&wrappers, (uintptr_t)binary) = (uintptr_t)wrapper;
        log_unlock();
    }
    return binary;
}

INTERPOSE(void, __cudaRegisterFunction, void **binary, const char *function, char *name,
          const char *symbol, int limit, void *a, void *b, void *c, void *d, void *e)
{
    REAL(__cudaRegisterFunction)(binary, function, name, symbol, limit, a, b, c, d, e);
    if (!gridsh_in_executable(symbol) || !log_lock())
        return;
    if (look_up(&wrappers, binary))
        add_function(look_up(&wrappers, binary), function, symbol);
    log_unlock();
}

INTERPOSE(void, __cudaRegisterVar, void **binary, char *shadow, char *name, const char *symbol,
          int external, size_t size, int constant, int global)
{
    REAL(__cudaRegisterVar)(binary, shadow, name, symbol, external, size, constant, global);
    add_variable(binary, shadow, symbol, size, constant ? VARIABLE_CONSTANT : VARIABLE_DEVICE);
}

INTERPOSE(void, __cudaRegisterManagedVar, void **binary, void **pointer, char *name,
          const char *symbol, int external, size_t size, int constant, int global)
{
    REAL(__cudaRegisterManagedVar)(binary, pointer, name, symbol, external, size, constant, global);
    add_variable(binary, pointer, symbol, size, VARIABLE_MANAGED);
}

INTERPOSE(void, __cudaRegisterFatBinaryEnd, void **binary)
{
    REAL(__cudaRegisterFatBinaryEnd)(binary);
    if (imports_is_programs(CALLER))
        record_about_binary(CALL_gridsh_end_binary, binary);
}

INTERPOSE(void, __cudaUnregisterFatBinary, void **binary)
{
    if (imports_is_programs(CALLER) && log_lock()) {
        watches_forbid();
        record_about_binary(CALL_gridsh_drop_binary, binary);
        log_unlock();
    }
    REAL(__cudaUnregisterFatBinary)(binary);
}

INTERPOSE(cudaError_t, __cudaGetKernel, void **handle, const void *function)
{
    cudaError_t status = REAL(__cudaGetKernel)(handle, function);
    if (status == cudaSuccess && log_lock()) {
        *intmap_at(&functions, (uintptr_t)*handle) = (uintptr_t)function;
        log_unlock();
    }
    return status;
}

// NOLINTEND(bugprone-reserved-identifier)
