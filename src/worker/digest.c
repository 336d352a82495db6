/* Summing up an array's contents, so that the shell can tell whether they are what they were.
 *
 * The digest is the sum of scramble(word + (index + 1) * SCRAMBLE_STEP) over the array's 64-bit
 * words, the last padded with zeros. A sum can be taken in any order, so a GPU digests its large
 * arrays itself, and gets what the host would. Saved runs hold digests: never change them. */
#include "base/scramble.h"
#include "sim/exec/vector.h"
#include "wire/results.h"
#include "worker/worker.h"

#include <stdlib.h>

enum {
    WORD = sizeof(uint64_t),
    CHUNK = 4 << 20, /* bytes that the host reads at once */
};

/* ---- The worker's own kernels ---- */

/* Each leaves its answer in `result`. */
#define RESULT "__device__ unsigned long long result;\n"

static const char digest_source[] =
    RESULT "__global__ void digest(const unsigned long long *words, size_t count)\n"
           "{\n"
           "    unsigned long long sum = 0;\n"
           "    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;\n"
           "         i += gridDim.x * blockDim.x) {\n"
           "        unsigned long long bits = words[i] + (i + 1) * 0x9e3779b97f4a7c15;\n"
           "        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;\n"
           "        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;\n"
           "        sum += bits ^ bits >> 31;\n"
           "    }\n"
           "    for (int lanes = 16; lanes; lanes /= 2)\n"
           "        sum += __shfl_down_sync(~0u, sum, lanes);\n"
           "    if (threadIdx.x % 32 == 0)\n"
           "        atomicAdd(&result, sum);\n"
           "}\n";

static const char probe_source[] = RESULT "__global__ void probe()\n"
                                          "{\n"
                                          "    void *volatile block = malloc(1);\n"
                                          "    result = (unsigned long long)block;\n"
                                          "    free(block);\n"
                                          "}\n";

static bool run_own_kernel(struct worker *worker, struct module *module, const char *source,
                           struct launch launch, uint64_t *result, struct diag *err)
{
    struct device_array variable = {.info.memory = MEMORY_VARIABLE};
    struct place nowhere = {0};
    if (!module->on_device.loaded && !module_load_own(worker, module, source, err))
        return false;
    struct task task = {.kind = TASK_LAUNCH,
                        .at = &nowhere,
                        .kernel = module->on_device.kernels.at,
                        .name = "gridsh's own kernel",
                        .launch = launch};
    *result = 0;
    if (!engine_find_variable(&module->on_device, "result", &variable))
        return fail(err, "gridsh's own kernel has nowhere to leave its result");
    engine_configure(worker->device, &(struct run_request){0}, (struct sim_listener){0});
    return engine_write(&variable, 0, result, WORD, err) &&
           engine_run_aside(worker->device, &task, 1, err) &&
           engine_read(&variable, 0, result, WORD, err);
}

/* ---- Addresses ---- */

bool digest_locate_heap(struct worker *worker, struct diag *err)
{
    struct module module = {0};
    struct launch one_thread = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    bool ok =
        worker->device->heap_address || run_own_kernel(worker, &module, probe_source, one_thread,
                                                       &worker->device->heap_address, err);
    module_free(&module);
    return ok;
}

/* Whether WORD points into the heap; or, if OF_ARRAYS, into an array or just past its end. */
static bool is_address(const struct device *device, uint64_t word, bool of_arrays)
{
    const struct device_array *array = of_arrays ? engine_array_before(device, word) : NULL;
    return engine_is_in_heap(device, word) || (array && word - array->address <= array->size);
}

/* As a conservative garbage collector would, take any word with such a value for a pointer. Only
 * the start of a large array is searched: its elements are all of one type. */
static bool find_address(struct worker *worker, const struct device_array *array, bool of_arrays,
                         bool *found, struct diag *err)
{
    size_t count = MIN(array->size, CHUNK) / WORD;
    uint64_t *words = xcalloc(count, WORD);
    bool ok = engine_read(array, 0, words, count * WORD, err);
    for (size_t i = 0; ok && !*found && i < count; i++)
        *found = words[i] && is_address(worker->device, words[i], of_arrays);
    free(words);
    return ok;
}

/* ---- Digests ---- */

/* The part of the sum for SIZE BYTES, which start at word number FIRST of their array. */
INLINE uint64_t mix_bytes(const uint8_t *bytes, size_t size, uint64_t first)
{
    uint64_t sum = 0, last = 0, salt = (first + 1) * SCRAMBLE_STEP;
    size_t count = size / WORD;
    for (size_t i = 0; i < count; i++, salt += SCRAMBLE_STEP) {
        uint64_t word;
        memcpy(&word, bytes + i * WORD, WORD);
        sum += scramble(word + salt);
    }
    if (size % WORD == 0)
        return sum;
    memcpy(&last, bytes + count * WORD, size % WORD);
    return sum + scramble(last + salt);
}

WIDE_TARGET static uint64_t mix_bytes_wide(const uint8_t *bytes, size_t size, uint64_t first)
{
    return mix_bytes(bytes, size, first);
}

/* With AVX2, the loop takes four words at a time. */
static uint64_t digest_part(const uint8_t *bytes, size_t size, uint64_t first)
{
    return cpu_has_wide_vectors() ? mix_bytes_wide(bytes, size, first)
                                  : mix_bytes(bytes, size, first);
}

static bool digest_bytes(struct worker *worker, const struct device_array *array, uint64_t *sum,
                         struct diag *err)
{
    uint64_t size = array->size, done = 0;
    *sum = 0;
    if (array->host) {
        *sum = digest_part(array->host, size, 0);
        return true;
    }
    if (worker->device->is_gpu && array->info.memory == MEMORY_DEVICE && size > CHUNK) {
        uint64_t params[] = {array->address, size / WORD};
        struct launch launch = {{1024, 1, 1}, {256, 1, 1}, .params = params, sizeof params};
        if (!run_own_kernel(worker, &worker->digester, digest_source, launch, sum, err))
            return false;
        done = size / WORD * WORD;
    }

    uint8_t *bytes = xmalloc(MIN(size - done, CHUNK));
    bool ok = true;
    for (size_t part; ok && (part = MIN(size - done, CHUNK)); done += part)
        if ((ok = engine_read(array, done, bytes, part, err)))
            *sum += digest_part(bytes, part, done / WORD);
    free(bytes);
    return ok;
}

/* The same sum, over the two ends of each run of unwritten elements. */
static uint64_t digest_gaps(const struct worker *worker, const struct array_info *array,
                            bool *is_blank)
{
    uint64_t sum = 0;
    *is_blank = false;
    for (struct gap gap = {0}; checker_next_gap(worker->device->checker, array->id, &gap);) {
        sum += scramble(gap.begin + (gap.end + 1) * SCRAMBLE_STEP);
        *is_blank = gap.end - gap.begin == array_length(array);
    }
    return sum;
}

/* A digest is never 0, and fits in JSON. */
static uint64_t as_digest(uint64_t sum)
{
    return sum >> 1 | 1;
}

bool handle_digest(struct worker *worker, const struct request *request, struct answer *answer)
{
    struct device_array array;
    uint64_t sum;
    bool is_blank, holds_addresses = false;
    if (!object_contents(worker, request->id, 0, 0, &array, &answer->err) ||
        !digest_bytes(worker, &array, &sum, &answer->err))
        return false;
    enum scalar scalar = array.info.type.scalar;
    bool may_hold_block =
        worker->device->heap_address && !scalar_is_float(scalar) && scalar_size(scalar) == WORD;
    if ((request->is_untyped || may_hold_block) &&
        !find_address(worker, &array, request->is_untyped, &holds_addresses, &answer->err))
        return false;
    uint64_t gaps = digest_gaps(worker, &array.info, &is_blank);
    struct digest digest = {as_digest(sum), gaps ? as_digest(gaps) : 0, is_blank, holds_addresses};
    return answer_record(answer, RECORD(digest, &digest));
}
