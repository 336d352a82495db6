/* The GPUs that the simulator can play. The H100's figures were read from one; the others are
 * those that NVIDIA publishes. */
#include "device/properties.h"

#include <ctype.h>

enum { MODEL_COUNT = 4 };

static const struct {
    const char *name, *full_name;
} models[MODEL_COUNT] = {
    {"H100", "NVIDIA H100 80GB HBM3"},
    {"A100", "NVIDIA A100-SXM4-40GB"},
    {"RTX4090", "NVIDIA GeForce RTX 4090"},
    {"T4", "Tesla T4"},
};

/* clang-format off */
static const struct {
    const char *name;
    json_int_t value[MODEL_COUNT];
} differing[] = {
    {"major",                       {9,           8,           8,           7}},
    {"minor",                       {0,           0,           9,           5}},
    {"multiProcessorCount",         {132,         108,         128,         40}},
    {"clockRate",                   {1980000,     1410000,     2520000,     1590000}},
    {"totalGlobalMem",              {85017493504, 42405855232, 25393692672, 15835660288}},
    {"memoryClockRate",             {2619000,     1215000,     10501000,    5001000}},
    {"memoryBusWidth",              {5120,        5120,        384,         256}},
    {"l2CacheSize",                 {52428800,    41943040,    75497472,    4194304}},
    {"maxThreadsPerMultiProcessor", {2048,        2048,        1536,        1024}},
    {"maxBlocksPerMultiProcessor",  {32,          32,          24,          16}},
    {"sharedMemPerMultiprocessor",  {233472,      167936,      102400,      65536}},
    {"sharedMemPerBlockOptin",      {232448,      166912,      101376,      65536}},
    {"reservedSharedMemPerBlock",   {1024,        1024,        1024,        0}},
    {"asyncEngineCount",            {3,           3,           2,           3}},
    {"ECCEnabled",                  {1,           1,           0,           1}},
};

static const struct {
    const char *name;
    json_int_t value[3]; /* a list, if there is more than one */
} common[] = {
    {"warpSize",                 {32}},
    {"maxThreadsPerBlock",       {1024}},
    {"maxThreadsDim",            {1024, 1024, 64}},
    {"maxGridSize",              {2147483647, 65535, 65535}},
    {"regsPerBlock",             {65536}},
    {"regsPerMultiprocessor",    {65536}},
    {"sharedMemPerBlock",        {49152}},
    {"totalConstMem",            {65536}},
    {"memPitch",                 {2147483647}},
    {"textureAlignment",         {512}},
    {"texturePitchAlignment",    {32}},
    {"maxTexture1D",             {131072}},
    {"maxTexture2D",             {131072, 65536}},
    {"maxTexture3D",             {16384, 16384, 16384}},
    {"concurrentKernels",        {1}},
    {"cooperativeLaunch",        {1}},
    {"canMapHostMemory",         {1}},
    {"unifiedAddressing",        {1}},
    {"managedMemory",            {1}},
    {"concurrentManagedAccess",  {1}},
    {"streamPrioritiesSupported", {1}},
    {"globalL1CacheSupported",   {1}},
    {"localL1CacheSupported",    {1}},
    {"computePreemptionSupported", {1}},
    {"integrated",               {0}},
    {"tccDriver",                {0}},
    {"isMultiGpuBoard",          {0}},
    {"kernelExecTimeoutEnabled", {0}},
};
/* clang-format on */

static json_t *properties_of(size_t model)
{
    json_t *properties = json_pack("{ss}", "name", models[model].full_name);
    for (size_t i = 0; i < COUNT(differing); i++)
        json_object_set_new(properties, differing[i].name, json_integer(differing[i].value[model]));
    for (size_t i = 0; i < COUNT(common); i++) {
        const json_int_t *v = common[i].value;
        json_object_set_new(properties, common[i].name,
                            v[2]   ? json_pack("[III]", v[0], v[1], v[2])
                            : v[1] ? json_pack("[II]", v[0], v[1])
                                   : json_integer(v[0]));
    }
    properties_derive(properties);
    return properties;
}

/* "rtx 4090" and "RTX-4090" both name RTX4090. */
static bool names_model(const char *given, const char *name)
{
    for (; *given; given++)
        if (isalnum((unsigned char)*given) && toupper((unsigned char)*given) != *name++)
            return false;
    return !*name;
}

json_t *model_properties(const char *name)
{
    for (size_t model = 0; model < MODEL_COUNT; model++)
        if (names_model(name, models[model].name))
            return properties_of(model);
    return NULL;
}

json_t *all_models(void)
{
    json_t *all = json_object();
    for (size_t model = 0; model < MODEL_COUNT; model++)
        json_object_set_new(all, models[model].name, properties_of(model));
    return all;
}
