/* Handles for cuBLAS and its kin, so that a program whose set-up code makes one still runs.
 *
 * A handle is the address of pages that cannot be read. A library's function that is given one
 * faults as it looks inside, and the program then ends with that function's name. */
#include "cudart/client/library.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum { CONTEXT_SIZE = 16 << 20, SUCCESS = 0 };

static char *context;

static void reserve_context(void)
{
    context = mmap(NULL, CONTEXT_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int create(void **handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, reserve_context);
    gridsh_ensure_started(); /* which catches faults */
    *handle = context;
    return SUCCESS;
}

void gridsh_stop_if_in_context(const void *address, const void *instruction)
{
    char name[128] = "what is inside a library's handle";
    if (!context || (uintptr_t)address - (uintptr_t)context >= CONTEXT_SIZE)
        return;
    gridsh_name_library_call(name, sizeof name);
    gridsh_report_lacking(name, instruction);
}

#define CREATES(function)                             \
    int function(void **handle);                      \
    __attribute__((weak)) int function(void **handle) \
    {                                                 \
        return create(handle);                        \
    }
/* What it would set matters only to calls that end the program. */
#define SUCCEEDS(function)                   \
    int function(void);                      \
    __attribute__((weak)) int function(void) \
    {                                        \
        return SUCCESS;                      \
    }

CREATES(cublasCreate_v2)
SUCCEEDS(cublasDestroy_v2)
SUCCEEDS(cublasSetStream_v2)
SUCCEEDS(cublasSetPointerMode_v2)
SUCCEEDS(cublasSetMathMode)

CREATES(cublasLtCreate)
SUCCEEDS(cublasLtDestroy)

CREATES(cusparseCreate)
SUCCEEDS(cusparseDestroy)
SUCCEEDS(cusparseSetStream)

CREATES(cusolverDnCreate)
SUCCEEDS(cusolverDnDestroy)
SUCCEEDS(cusolverDnSetStream)

CREATES(cudnnCreate)
SUCCEEDS(cudnnDestroy)
SUCCEEDS(cudnnSetStream)
