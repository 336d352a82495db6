/* What the server wants to know about the process that we are in: its stack and its memory. */
#include "cudart/client/calls.h"
#include "cudart/client/library.h"

#include "base/mem.h"

#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

struct executable gridsh_executable;

static int note_segments(struct dl_phdr_info *executable, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct executable *code = &gridsh_executable;
    *code = (struct executable){executable->dlpi_addr, .begin = UINTPTR_MAX};
    for (size_t i = 0; i < executable->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &executable->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            code->begin = MIN(code->begin, code->bias + segment->p_vaddr);
            code->end = MAX(code->end, code->bias + segment->p_vaddr + segment->p_memsz);
        }
    }
    return 1; /* the rest are libraries */
}

void gridsh_find_executable(void)
{
    dl_iterate_phdr(note_segments, NULL);
}

static void unwind(struct call_stack *stack, const void *start, bool is_fault)
{
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES), first = 0;
    while (first < count && frames[first] != start)
        first++;

    stack->count = 0;
    for (int i = first; i < count; i++)
        gridsh_add_frame(stack, frames[i], !is_fault || i > first);
}

void gridsh_take_stack(struct call_stack *stack, const void *caller)
{
    unwind(stack, caller, false);
}

uint64_t gridsh_usable_bytes(char *address, size_t size)
{
    size_t page = sysconf(_SC_PAGESIZE), into_page = (uintptr_t)address % page;
    size_t block = gridsh_block_size ? gridsh_block_size(address) : 0;
    if (block)
        return MIN(block, size);
    bool mapped =
        size < SIZE_MAX / 2 && msync(address - into_page, into_page + size, MS_ASYNC) == 0;
    return mapped ? size : 0;
}

/* ---- Faults ---- */

void gridsh_catch_faults(void (*handler)(int number, siginfo_t *info, void *context))
{
    static char spare_stack[1 << 16]; /* for when the fault is that the program's has run out */
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    backtrace(&(void *){NULL}, 1); /* its first call loads a library, which a handler must not */
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}

const void *gridsh_faulting_instruction(const void *context)
{
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
    const void *instruction;
#ifdef __x86_64__
    memcpy(&instruction, &machine->gregs[REG_RIP], sizeof instruction);
#else
    memcpy(&instruction, &machine->pc, sizeof instruction);
#endif
    return instruction;
}

void gridsh_describe_fault(struct call_message *message, const siginfo_t *info, const void *context)
{
    struct gridsh_fault_arguments fault = {info->si_addr, false};
#ifdef __x86_64__
    fault.is_write = (((const ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & 2) != 0;
#endif
    *message = (struct call_message){.id = CALL_gridsh_fault};
    memcpy(message->arguments, &fault, sizeof fault);
    unwind(&message->stack, gridsh_faulting_instruction(context), true);
}

/* Whoever holds its lock may be waiting for us. */
void gridsh_flush_output(void)
{
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
}
