/* Standing in front of a function of NVIDIA's runtime, which comes later in the program's links. */
#ifndef GRIDSH_CUDART_RECORDER_INTERPOSE_H
#define GRIDSH_CUDART_RECORDER_INTERPOSE_H

#include <dlfcn.h>

static inline void *find_real(void *_Atomic *known, const char *name)
{
    if (!*known)
        *known = dlsym(RTLD_NEXT, name);
    return *known;
}

/* Begin the definition of FUNCTION, whose body can call REAL(FUNCTION). */
#define INTERPOSE(type, function, ...)    \
    static void *_Atomic real_##function; \
    type function(__VA_ARGS__);           \
    type function(__VA_ARGS__)
#define REAL(function) \
    (__extension__(__typeof__(function) *) find_real(&real_##function, #function))

#endif
