#include "device/properties.h"

/* 32-bit float results a clock from one SM, by compute capability. */
static const struct {
    unsigned capability, cores;
} cores_per_sm[] = {
    {50, 128},  {52, 128},  {53, 128},  {60, 64},   {61, 128},  {62, 128},  {70, 64},
    {72, 64},   {75, 64},   {80, 64},   {86, 128},  {87, 128},  {89, 128},  {90, 128},
    {100, 128}, {101, 128}, {103, 128}, {110, 128}, {120, 128}, {121, 128},
};

static double number(const json_t *properties, const char *name)
{
    return json_number_value(json_object_get(properties, name));
}

struct sim_config properties_config(const json_t *properties)
{
    return (struct sim_config){
        .capability = (unsigned)(number(properties, "major") * 10 + number(properties, "minor")),
        .sm_count = (unsigned)number(properties, "multiProcessorCount"),
    };
}

void properties_derive(json_t *properties)
{
    struct sim_config config = properties_config(properties);
    unsigned cores = 0;
    for (size_t i = 0; i < COUNT(cores_per_sm); i++)
        if (cores_per_sm[i].capability == config.capability)
            cores = cores_per_sm[i].cores;

    /* A fused multiply-add counts as two operations, and memory moves data on both clock edges. */
    double flops = 2.0 * cores * config.sm_count * number(properties, "clockRate") * 1e3;
    double bandwidth =
        2 * number(properties, "memoryClockRate") * 1e3 * number(properties, "memoryBusWidth") / 8;
    json_object_set_new(properties, "coresPerSM", cores ? json_integer(cores) : json_null());
    json_object_set_new(properties, "peakFlops", cores ? json_real(flops) : json_null());
    json_object_set_new(properties, "peakBandwidth", json_real(bandwidth));
}
