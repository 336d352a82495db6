/* The common arithmetic, logic and conversions: one row of a table for each. */
#include "sim/exec/form.h"

__extension__ typedef __int128 s128;
__extension__ typedef unsigned __int128 u128;

/* Sums and products are unsigned, so that they wrap. N is the width, and W twice that. */
/* clang-format off */
#define INTEGER_FORMS(X, N, W, U, S)                                                               \
    X(mov_##N,    "mov",    ANY(N),      OP_MOVE,     U, U, none, none, a)                         \
    X(add_##N,    "add",    INTEGER(N),  OP_ADD,      U, U, U,    none, a + b)                     \
    X(sub_##N,    "sub",    INTEGER(N),  OP_SUBTRACT, U, U, U,    none, a - b)                     \
    X(mul_##N,    "mul.lo", INTEGER(N),  OP_COMPUTE,  U, U, U,    none, 1U * a * b)                \
    X(mad_##N,    "mad.lo", INTEGER(N),  OP_MAD,      U, U, U,    U,    1U * a * b + c)            \
    X(mul_hi_##U, "mul.hi", #U,          OP_COMPUTE,  U, U, U,    none, (u##W)a * b >> N)          \
    X(mul_hi_##S, "mul.hi", #S,          OP_COMPUTE,  U, S, S,    none, (s##W)a * b >> N)          \
    X(mad_hi_##U, "mad.hi", #U,          OP_COMPUTE,  U, U, U,    U,    ((u##W)a * b >> N) + c)    \
    X(mad_hi_##S, "mad.hi", #S,          OP_COMPUTE,  U, S, S,    U,    ((s##W)a * b >> N) + c)    \
    X(div_##U,    "div",    #U,          OP_DIVIDE,   U, U, U,    none, b ? a / b : (U)-1)         \
    X(rem_##U,    "rem",    #U,          OP_DIVIDE,   U, U, U,    none, b ? a % b : (U)-1)         \
    X(div_##S,    "div",    #S,          OP_DIVIDE,   U, S, S,    none, QUOTIENT(U, a, b))         \
    X(rem_##S,    "rem",    #S,          OP_DIVIDE,   U, S, S,    none, REMAINDER(a, b))           \
    X(neg_##N,    "neg",    #S,          OP_COMPUTE,  U, U, none, none, -a)                        \
    X(abs_##N,    "abs",    #S,          OP_COMPUTE,  U, S, none, none, a < 0 ? (U)-(U)a : (U)a)   \
    X(min_##U,    "min",    #U,          OP_COMPUTE,  U, U, U,    none, MIN(a, b))                 \
    X(min_##S,    "min",    #S,          OP_COMPUTE,  U, S, S,    none, MIN(a, b))                 \
    X(max_##U,    "max",    #U,          OP_COMPUTE,  U, U, U,    none, MAX(a, b))                 \
    X(max_##S,    "max",    #S,          OP_COMPUTE,  U, S, S,    none, MAX(a, b))                 \
    X(and_##N,    "and",    ANY(N),      OP_LOGIC,    U, U, U,    none, a & b)                     \
    X(or_##N,     "or",     ANY(N),      OP_LOGIC,    U, U, U,    none, a | b)                     \
    X(xor_##N,    "xor",    ANY(N),      OP_LOGIC,    U, U, U,    none, a ^ b)                     \
    X(not_##N,    "not",    ANY(N),      OP_LOGIC,    U, U, none, none, ~a)                        \
    X(cnot_##N,   "cnot",   ANY(N),      OP_COMPUTE,  U, U, none, none, !a)                        \
    X(shl_##N,    "shl",    ANY(N),      OP_COMPUTE,  U, U, u32,  none, SHIFT(U, a, <<, b))        \
    X(shr_##U,    "shr",    UNSIGNED(N), OP_COMPUTE,  U, U, u32,  none, SHIFT(U, a, >>, b))        \
    X(shr_##S,    "shr",    #S,          OP_COMPUTE,  U, S, u32,  none, a >> MIN(b, N - 1))

#define WIDENING_FORMS(X, T, WIDE, RESULT)                                                         \
    X(mul_wide_##T, "mul.wide", #T, OP_COMPUTE, RESULT, T, T, none,   (WIDE)a * b)                 \
    X(mad_wide_##T, "mad.wide", #T, OP_MAD,     RESULT, T, T, RESULT, (WIDE)a * b + c)

/* The last two arguments of settle are for NaNs. For .np and .nc, see ops/contract.h. */
#define FLOAT_FORMS(X, F, FMA, SQRT, ABS)                                                          \
    X(add_##F,  "add?rn",  #F, OP_COMPUTE, F, F, F,    none, settle_##F(a + b, b, b))              \
    X(sub_##F,  "sub?rn",  #F, OP_COMPUTE, F, F, F,    none, settle_##F(a - b, b, b))              \
    X(mul_##F,  "mul?rn",  #F, OP_COMPUTE, F, F, F,    none, settle_##F(a * b, b, b))              \
    X(div_##F,  "div.rn",  #F, OP_COMPUTE, F, F, F,    none, settle_##F(a / b, a, a))              \
    X(rcp_##F,  "rcp.rn",  #F, OP_COMPUTE, F, F, none, none, settle_##F(1 / a, a, a))              \
    X(sqrt_##F, "sqrt.rn", #F, OP_COMPUTE, F, F, none, none, settle_##F(SQRT(a), a, a))            \
    X(neg_##F,  "neg",     #F, OP_COMPUTE, F, F, none, none, settle_##F(-a, a, a))                 \
    X(abs_##F,  "abs",     #F, OP_COMPUTE, F, F, none, none, settle_##F(ABS(a), a, a))             \
    X(min_##F,  "min",     #F, OP_COMPUTE, F, F, F,    none, lesser_##F(a, b))                     \
    X(max_##F,  "max",     #F, OP_COMPUTE, F, F, F,    none, greater_##F(a, b))                    \
    X(mov_##F,  "mov",     #F, OP_MOVE,    F, F, none, none, a)                                    \
    X(nfms_##F, "fma.rn.np.nc", #F, OP_COMPUTE, F, F, F, F,  settle_##F(FMA(-a, b, -c), b, c))     \
    X(nfma_##F, "fma.rn.np",    #F, OP_COMPUTE, F, F, F, F,  settle_##F(FMA(-a, b, c), b, c))      \
    X(fms_##F,  "fma.rn.nc",    #F, OP_COMPUTE, F, F, F, F,  settle_##F(FMA(a, b, -c), b, c))      \
    X(fma_##F,  "fma.rn",       #F, OP_COMPUTE, F, F, F, F,  settle_##F(FMA(a, b, c), b, c))

#define CONVERSION(X, NAME, TO, FROM)                                                              \
    X(cvt_##TO##_##FROM, NAME, #FROM, OP_CONVERT, TO, FROM, none, none, a)
#define CONVERSIONS_FROM(X, T)                                                                     \
    CONVERSION(X, "cvt.u16|s16", u16, T)                                                           \
    CONVERSION(X, "cvt.u32|s32", u32, T)                                                           \
    CONVERSION(X, "cvt.u64|s64", u64, T)                                                           \
    CONVERSION(X, "cvt.rn.f32", f32, T)                                                            \
    CONVERSION(X, "cvt.rn.f64", f64, T)

#define FORMS(X)                                                                                   \
    INTEGER_FORMS(X, 32, 64, u32, s32)                                                             \
    INTEGER_FORMS(X, 64, 128, u64, s64)                                                            \
    INTEGER_FORMS(X, 16, 32, u16, s16)                                                             \
    WIDENING_FORMS(X, u32, u64, u64) WIDENING_FORMS(X, s32, s64, u64)                              \
    WIDENING_FORMS(X, u16, u32, u32) WIDENING_FORMS(X, s16, s32, u32)                              \
    FLOAT_FORMS(X, f32, fmaf, sqrtf, fabsf)                                                        \
    FLOAT_FORMS(X, f64, fma, sqrt, fabs)                                                           \
    CONVERSIONS_FROM(X, u32) CONVERSIONS_FROM(X, s32) CONVERSIONS_FROM(X, u64)                     \
    CONVERSIONS_FROM(X, s64) CONVERSIONS_FROM(X, u16) CONVERSIONS_FROM(X, s16)                     \
    CONVERSION(X, "cvt.u32|s32", u32, u8) CONVERSION(X, "cvt.u32|s32", u32, s8)                    \
    CONVERSION(X, "cvt.f64", f64, f32) CONVERSION(X, "cvt.rn.f32", f32, f64)                       \
    X(cvt_s32_f32, "cvt.rzi.s32", "f32", OP_CONVERT, u32, f32, none, none, truncated(a))

/* Most shifts are by a small constant, which is then the mode. */
#define CONSTANT_SHIFTS(X)                                                                         \
    X(shl_by_32,  "shl", ANY(32),      OP_COMPUTE, u32, u32, u32, none, a << mode)                 \
    X(shl_by_64,  "shl", ANY(64),      OP_COMPUTE, u64, u64, u32, none, a << mode)                 \
    X(shr_by_u32, "shr", UNSIGNED(32), OP_COMPUTE, u32, u32, u32, none, a >> mode)                 \
    X(shr_by_u64, "shr", UNSIGNED(64), OP_COMPUTE, u64, u64, u32, none, a >> mode)                 \
    X(shr_by_s32, "shr", "s32",        OP_COMPUTE, u32, s32, u32, none, a >> mode)
/* clang-format on */

#define INTEGER(bits) "s" #bits " u" #bits
#define UNSIGNED(bits) "b" #bits " u" #bits
#define ANY(bits) "b" #bits " " INTEGER(bits)

/* Where C's signed division and shifts are undefined, these do as a GPU does. */
#define QUOTIENT(U, a, b) (b == 0 ? UINT64_MAX : b == -1 ? -(uint64_t)a : (U)(a / b))
#define REMAINDER(a, b) (b == 0 ? -1 : b == -1 ? 0 : a % b)
#define SHIFT(U, a, way, b) \
    ((1U * a way(U)(b % (8 * (unsigned)sizeof(U)))) & -(U)(b < 8 * (unsigned)sizeof(U)))

/* Which NaN a result is. In single precision there is only one. In double precision an operand's
 * is passed on, quietened: that of FIRST, or else of SECOND. */
INLINE float settle_f32(float result, float first, float second)
{
    (void)first, (void)second;
    return canonical(result);
}

INLINE double settle_f64(double result, double first, double second)
{
    union number passed = {.f64 = isnan(first) ? first : second};
    bool passes = isnan(passed.f64);
    passed.u64 |= UINT64_C(1) << 51;
    return passes ? passed.f64 : result;
}

/* A NaN loses to any number, and -0 is less than +0. */
#define DEFINE_EXTREME(name, F, U, beats, join)                             \
    INLINE F name##_##F(F a, F b)                                           \
    {                                                                       \
        union number x = {.F = a}, y = {.F = b}, tie = {.U = x.U join y.U}; \
        F chosen = (a beats b) | (!isnan(a) & !!isnan(b)) ? a : b;          \
        return settle_##F(a == b ? tie.F : chosen, chosen, chosen);         \
    }
DEFINE_EXTREME(lesser, f32, u32, <, |)
DEFINE_EXTREME(lesser, f64, u64, <, |)
DEFINE_EXTREME(greater, f32, u32, >, &)
DEFINE_EXTREME(greater, f64, u64, >, &)

/* What does not fit saturates, and a NaN gives 0. */
INLINE int32_t truncated(float value)
{
    if (fabsf(value) < 0x1p31F)
        return (int32_t)value;
    return value > 0 ? INT32_MAX : value < 0 ? INT32_MIN : 0;
}

FORMS(AS_HANDLER)
static const struct form forms[] = {FORMS(AS_ROW)};

static bool decode_arithmetic(struct decoder *d)
{
    return decode_form(d, forms, COUNT(forms));
}

CONSTANT_SHIFTS(AS_HANDLER)
static const struct form constant_shifts[] = {CONSTANT_SHIFTS(AS_ROW)};

static bool decode_constant_shift(struct decoder *d)
{
    if (d->operand_count != 3 || d->operands[2].kind != PTX_INTEGER || d->operands[2].value >= 32)
        return false;
    d->instr->mode = d->operands[2].value;
    return decode_form(d, constant_shifts, COUNT(constant_shifts));
}

const struct family arithmetic_families[] = {
    {"shl shr", decode_constant_shift},
    {"mov add sub mul mad fma cvt shl shr and or xor not cnot div rem rcp sqrt neg abs min max",
     decode_arithmetic},
    {0},
};
