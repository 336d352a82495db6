/* The functions that a recorded program links to. Each passes its call on to NVIDIA's own. */
#include "cudart/recorder/interpose.h"
#include "cudart/recorder/recorder.h"

#pragma GCC diagnostic ignored "-Wredundant-decls"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* ---- What a parameter's type says ---- */

/* clang-format off */
#define RESULT_TYPES(X)                                                                           \
    X(void *) X(struct cudaPitchedPtr) X(cudaStream_t) X(cudaEvent_t) X(cudaArray_t)              \
    X(cudaMemPool_t) X(cudaTextureObject_t) X(cudaGraph_t) X(cudaGraphNode_t) X(cudaGraphExec_t)
#define STRUCT_TYPES(X)                                                                           \
    X(size_t) X(const struct cudaMemPoolProps) X(const struct cudaMemcpy3DParms)                  \
    X(const struct cudaMemcpy3DPeerParms) X(const cudaLaunchConfig_t)                             \
    X(const struct cudaChannelFormatDesc) X(const struct cudaResourceDesc)                        \
    X(const struct cudaTextureDesc) X(const struct cudaKernelNodeParams)                          \
    X(const struct cudaMemsetParams) X(const struct cudaHostNodeParams)                           \
    X(struct cudaMemAllocNodeParams)

// NOLINTBEGIN(bugprone-macro-parentheses): these take types
#define AS_RESULT(type) type *: IS_RESULT,
#define AS_STRUCT(type) type *: IS_STRUCT,
#define AS_SIZE(type) type *: sizeof(type),
#define AS_PARAMETER(type, name)                                                                  \
    {_Generic(*(type *)0, RESULT_TYPES(AS_RESULT) STRUCT_TYPES(AS_STRUCT) cudaStream_t: IS_STREAM,\
              const cudaGraphNode_t *: IS_NODE_LIST, size_t: IS_SIZE, default: IS_PLAIN),         \
     offsetof(packing, name),                                                                     \
     _Generic(*(type *)0, RESULT_TYPES(AS_SIZE) STRUCT_TYPES(AS_SIZE) default: 0)}
// NOLINTEND(bugprone-macro-parentheses)
/* clang-format on */

/* ---- The API ---- */

/* A library's calls are its own affair: see imports.c. */
static bool begin(struct passing_call *call, void *packed, size_t size, const void *frame,
                  const void *caller)
{
    memcpy(call->record.message.arguments, packed, size);
    return imports_is_programs(caller) && record_begin(call, packed, frame);
}

/* The end of a function that has PACKED its arguments and has a LIST of its parameters. */
#define PASS_ON(call_id, per_thread, real_call)                                               \
    struct passing_call call = {.record.message = {call_id, .own_default = per_thread},       \
                                .parameters = list,                                           \
                                .parameter_count = COUNT(list)};                              \
    return begin(&call, &packed, sizeof packed, FRAME, CALLER) ? record_end(&call, real_call) \
                                                               : real_call

#define AS_MEMBER(type, name) packed.name
#define DEFINE(function, call_id, layout, per_thread, ...)                                        \
    INTERPOSE(cudaError_t, function, PARAMETERS(__VA_ARGS__))                                     \
    {                                                                                             \
        typedef layout packing;                                                                   \
        static const struct call_parameter list[] = {EACH(AS_PARAMETER, BY_COMMAS, __VA_ARGS__)}; \
        packing packed = {EACH(AS_NAME, BY_COMMAS, __VA_ARGS__)};                                 \
        PASS_ON(call_id, per_thread, REAL(function)(EACH(AS_MEMBER, BY_COMMAS, __VA_ARGS__)));    \
    }
#define X(name, needs, ...) \
    EACH_SPELLING(DEFINE, name, CALL_##name, struct name##_arguments, __VA_ARGS__)
API_CALLS(X)
#undef X

#define X(name, needs)                                                                        \
    INTERPOSE(cudaError_t, name, void)                                                        \
    {                                                                                         \
        struct passing_call call = {.record.message.id = CALL_##name};                        \
        return begin(&call, (char[1]){0}, 0, FRAME, CALLER) ? record_end(&call, REAL(name)()) \
                                                            : REAL(name)();                   \
    }
BARE_CALLS(X)
#undef X

/* ---- Launches with <<< and >>> ---- */

// NOLINTBEGIN(bugprone-reserved-identifier)

/* By the time of the launch itself, the innermost line of the program's is the kernel's own. There
 * are several launches under way if the arguments of one launch another. */
static _Thread_local struct call_stack sites[4];
static _Thread_local size_t site_count;

INTERPOSE(unsigned, __cudaPushCallConfiguration, cuda_dim3 grid, cuda_dim3 block, size_t shared,
          cudaStream_t stream)
{
    frames_take(&sites[site_count++ % COUNT(sites)], FRAME);
    return REAL(__cudaPushCallConfiguration)(grid, block, shared, stream);
}

INTERPOSE(cudaError_t, __cudaPopCallConfiguration, cuda_dim3 *grid, cuda_dim3 *block,
          size_t *shared, cudaStream_t *stream)
{
    const struct call_stack *site = site_count ? &sites[--site_count % COUNT(sites)] : NULL;
    if (gridsh_in_executable(CALLER))
        record_launch_site(site);
    return REAL(__cudaPopCallConfiguration)(grid, block, shared, stream);
}

/* These are as cudaLaunchKernel, but take a handle in place of the kernel's host function. */
#define LAUNCH(launcher, per_thread)                                                          \
    INTERPOSE(cudaError_t, launcher, const void *handle, PARAMETERS(SHAPE), void **arguments, \
              size_t shared, cudaStream_t stream)                                             \
    {                                                                                         \
        typedef struct cudaLaunchKernel_arguments packing;                                    \
        static const struct call_parameter list[] = {AS_PARAMETER(cudaStream_t, stream)};     \
        packing packed = {code_function_of(handle), grid, block, arguments, shared, stream};  \
        PASS_ON(CALL_cudaLaunchKernel, per_thread,                                            \
                REAL(launcher)(handle, grid, block, arguments, shared, stream));              \
    }
LAUNCH(__cudaLaunchKernel, false)
LAUNCH(__cudaLaunchKernel_ptsz, true)

// NOLINTEND(bugprone-reserved-identifier)
