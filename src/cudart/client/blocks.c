/* The sizes of the program's blocks from malloc, so that a copy that overruns one can be caught.
 *
 * These stand in front of the C library's functions. The table is a cache: a block may be
 * forgotten, but is never remembered wrongly. */
#include "cudart/client/library.h"

#include <malloc.h>
#include <stdatomic.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier)

/* An entry is a block's address, and below it how many of its usable bytes were not asked for. */
enum { SLOT_BITS = 14, SLACK_BITS = 16, MOST_SLACK = (1 << SLACK_BITS) - 1 };
static _Atomic uint64_t entries[1 << SLOT_BITS];

_Thread_local unsigned gridsh_depth;

static _Atomic uint64_t *slot_of(const void *block)
{
    return &entries[(uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
}

static void *remember(void *block, size_t size)
{
    size_t slack = block && !gridsh_depth ? malloc_usable_size(block) - size : SIZE_MAX;
    if (slack <= MOST_SLACK)
        atomic_store_explicit(slot_of(block), (uintptr_t)block << SLACK_BITS | slack,
                              memory_order_relaxed);
    return block;
}

static void *forget(void *block)
{
    if (atomic_load_explicit(slot_of(block), memory_order_relaxed) >> SLACK_BITS ==
        (uintptr_t)block)
        atomic_store_explicit(slot_of(block), 0, memory_order_relaxed);
    return block;
}

size_t gridsh_block_size(const void *address)
{
    uint64_t entry = atomic_load_explicit(slot_of(address), memory_order_relaxed);
    bool known = address && entry >> SLACK_BITS == (uintptr_t)address;
    return known ? malloc_usable_size((void *)address) - (entry & MOST_SLACK) : 0;
}

void *malloc(size_t size)
{
    return remember(__libc_malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    return remember(__libc_calloc(count, size), count * size);
}

void *realloc(void *block, size_t size)
{
    return remember(__libc_realloc(forget(block), size), size);
}

void free(void *block)
{
    __libc_free(forget(block));
}
