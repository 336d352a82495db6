#include "base/system.h"

#include "base/mem.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

unsigned core_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void run_on_threads(unsigned threads, void *(*work)(void *context), void *context)
{
    pthread_t *others = xcalloc(threads, sizeof *others);
    unsigned started = 0;
    while (started + 1 < threads && pthread_create(&others[started], NULL, work, context) == 0)
        started++;
    work(context);
    while (started > 0)
        pthread_join(others[--started], NULL);
    free(others);
}
