/* The .approx functions. The simulator rounds the true value, which is within the manual's error. */
#include "sim/ops/real.h"

static double reciprocal(double x)
{
    return 1 / x;
}

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

/* X in radians, as the hardware has it: multiplied into turns, rounded to a float, then reduced. */
static double reduce_angle(double x)
{
    double turns = real_value(&format_f32, real_round(&format_f32, x * 0x1.45f306p-3, TO_ZERO));
    return 2 * M_PI * (turns - trunc(turns));
}

static double sine(double x)
{
    return sin(reduce_angle(x));
}

static double cosine(double x)
{
    return cos(reduce_angle(x));
}

static const struct function {
    const char *opcode;
    double (*evaluate)(double x);
} functions[] = {
    {"rcp", reciprocal}, {"sqrt", sqrt}, {"rsqrt", reciprocal_root}, {"sin", sine},
    {"cos", cosine},     {"lg2", log2},  {"ex2", exp2},              {"tanh", tanh},
};

struct approximation {
    struct real_mode real;
    double (*evaluate)(double x);
};

static void approximate(struct lane *lane)
{
    const struct approximation *how = lane->instr->data;
    const struct format *format = how->real.format;
    lane->out[0] = 0;
    for (unsigned part = 0; part < how->real.parts; part++) {
        double x = real_value(format, real_part(&how->real, lane->in[0], part));
        lane->out[0] |= real_result(&how->real, how->evaluate(x)) << part * format->bits;
    }
}

static void approximate_double(struct lane *lane)
{
    approximate(lane);
    if (real_is_nan(&format_f64, lane->in[0]))
        lane->out[0] = real_quiet(&format_f64, lane->in[0]);
}

/* With .ftz, a double's lower word is ignored, and the result's is zero. */
static void approximate_upper_word(struct lane *lane)
{
    lane->in[0] &= ~(uint64_t)UINT32_MAX;
    approximate(lane);
    lane->out[0] = real_is_nan(&format_f64, lane->out[0]) ? INT64_MAX : lane->out[0];
    lane->out[0] &= ~(uint64_t)UINT32_MAX;
}

/* div.approx multiplies by a reciprocal that is flushed to zero; div.full takes more care. */
static void divide(struct lane *lane)
{
    const struct approximation *how = lane->instr->data;
    double a = real_value(&format_f32, real_part(&how->real, lane->in[0], 0));
    double b = real_value(&format_f32, real_part(&how->real, lane->in[1], 0));
    bool full = lane->instr->mode;
    lane->out[0] = real_result(&how->real, !full && fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b);
}

bool decode_approximation(struct decoder *d)
{
    struct approximation how = {0};
    enum ptx_type type;
    int full = take_one_of(d, "approx full");
    if (full < 0 || !take_real_type(d, &how.real, &type))
        return false;
    for (size_t i = 0; i < COUNT(functions); i++)
        if (streq(d->opcode, functions[i].opcode))
            how.evaluate = functions[i].evaluate;
    d->instr->mode = full;
    if (!KEEP(d, how) || !bind_all(d, type, how.evaluate ? 1 : 2))
        return false;
    if (!how.evaluate)
        return type == PTX_F32 && run_each_lane(d, divide);
    if (type == PTX_F64)
        return run_each_lane(d, how.real.ftz ? approximate_upper_word : approximate_double);
    return run_each_lane(d, approximate);
}
