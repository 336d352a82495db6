/* Finding the calls under way by their frame pointers, which a recorded program is built to keep.
 *
 * To unwind the stack by its tables would take about as long as a launch does. Code that keeps no
 * frame pointer may break the chain, so each link must lead up the thread's own stack. */
#include "cudart/recorder/recorder.h"

#include <pthread.h>

/* As x86-64 and arm64 both lay it out. */
struct frame_record {
    const struct frame_record *caller;
    const void *return_address;
};

/* Whether ADDRESS lies on the stack that this thread was given. */
static bool is_on_stack(uintptr_t address)
{
    static _Thread_local void *bottom;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (!bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return size && address - (uintptr_t)bottom <= size - sizeof(struct frame_record);
}

void frames_take(struct call_stack *stack, const void *frame)
{
    stack->count = 0;
    for (const struct frame_record *record = frame;; record = record->caller) {
        gridsh_add_frame(stack, record->return_address, true);
        uintptr_t next = (uintptr_t)record->caller;
        if (stack->count == MAX_FRAMES || next <= (uintptr_t)record || next % sizeof next ||
            !is_on_stack(next))
            return;
    }
}
