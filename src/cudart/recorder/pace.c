/* How much the recorder may hold the program up.
 *
 * Any interval that the program is measuring began no later than its latest look at a clock or an
 * event. So if the recorder spends at most a twentieth of the time since that look, it adds at most
 * a twentieth to any figure. Before the first look it may spend what it likes.
 *
 * To wait for the device, or to read managed memory, changes how long *later* work takes. So the
 * recorder does those only in a program that has no means of measuring time. */
#include "cudart/recorder/recorder.h"

#include <dlfcn.h>
#include <time.h>

enum {
    SHARE = 20,
    NS_PER_BYTE = 1,     /* of a copy, most of which goes on touching new pages */
    NEGLIGIBLE = 4096,   /* bytes, which take less time than the call that copies them to a GPU */
    MOST_WAITS = 1024,   /* since each may move managed memory to the host and back */
    LONGEST_WAIT = 1000, /* ms: the kernel may itself be waiting for the host */
};

static bool has_timer, is_disorderly;
static _Atomic uint64_t latest_look, spent; /* in nanoseconds; a look takes no lock */

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void pace_note_timer(void)
{
    has_timer = true;
}

void pace_note_look(void)
{
    latest_look = nanoseconds();
    spent = 0;
}

bool pace_allows_copy(uint64_t size)
{
    uint64_t look = latest_look, cost = size * NS_PER_BYTE;
    if (size > NEGLIGIBLE &&
        (recording->is_timed || (look && spent + cost > (nanoseconds() - look) / SHARE)))
        return false;
    spent += cost;
    return true;
}

void pace_note_disorder(void)
{
    is_disorderly = true;
}

/* Through the driver, so that the runtime's last error and the count of its calls stay as they are.
 * CUDA_SUCCESS and CUDA_ERROR_NOT_READY have the same numbers as the runtime's codes. */
static cudaError_t query_legacy_stream(void)
{
    static cudaError_t (*query)(cudaStream_t stream);
    void *driver = query ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver)
        *(void **)&query = dlsym(driver, "cuStreamQuery");
    return query ? query(cudaStreamLegacy) : cudaErrorNotSupported;
}

/* Work in the legacy stream ends after all that came before it, in an orderly program. */
bool pace_catch_up(cudaStream_t stream)
{
    static unsigned waits;
    if (has_timer || recording->is_timed || is_disorderly || recording->under_way ||
        stream != cudaStreamLegacy || waits++ >= MOST_WAITS)
        return false;
    uint64_t deadline = nanoseconds() + LONGEST_WAIT * UINT64_C(1000000);
    cudaError_t status;
    while ((status = query_legacy_stream()) == cudaErrorNotReady && nanoseconds() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    is_disorderly = status != cudaSuccess;
    return !is_disorderly;
}
