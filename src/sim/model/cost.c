#include "sim/model/cost.h"

#include <math.h>

/* The first row that matches counts. An instruction matches if its opcode is among OPCODES and its
 * name ends in, or has as a modifier, one of MODIFIERS. NULL matches anything. USES are machine
 * instructions, so that a division is the several that ptxas writes for it. */
/* clang-format off */
static const struct rule {
    const char *opcodes, *modifiers;
    float latency, uses[PIPE_COUNT];
} rules[] = {
    /*                                            latency issue float int double special tensor memory */
    {"mov cvta ret exit",         NULL,                0, {0}},
    {"ld st",                     "param",             0, {0}},
    {"ld",                        "const",             0, {0}},
    {"ld st atom red cp ldmatrix stmatrix", NULL,      0, {1}},
    {"wmma",                      "load store",        0, {2}},
    {"wmma",                      NULL,               33, {2,   0,   0,   0,   0,   2}},
    {"mma",                       NULL,               33, {1,   0,   0,   0,   0,   1}},
    {"tex tld4",                  NULL,              100, {2,   0,   0,   0,   0,   0,   8}},
    {"shfl match redux",          NULL,               24, {1,   0,   0,   0,   0,   0,   1}},
    {"bra brx call bar barrier",  NULL,                0, {1}},
    {"membar fence",              NULL,              200, {1}},

    {"div rem",                   "s64 u64",         300, {80,  50,  30,  0,   3}},
    {"div rem",                   "s32 u32 s16 u16", 110, {20,  10,  10,  0,   3}},
    {"div rcp sqrt rsqrt",        "f64",             110, {16,  0,   4,   9,   1}},
    {"div rcp sqrt",              "approx full",      22, {2,   1,   0,   0,   1}},
    {"div rcp sqrt",              NULL,               55, {10,  5,   2,   0,   1}},
    {"sin cos ex2 lg2 rsqrt tanh", NULL,              22, {2,   1,   0,   0,   1}},
    {"popc clz bfind brev",       NULL,               18, {1,   0,   0,   0,   1}},

    {"cvt",                       "f64",              18, {1,   0,   0,   1,   1}},
    {"cvt",                       "f16 bf16 f16x2 sat", 5, {1,  0,   1}},
    {"cvt",                       "rzi rni rmi rpi",  18, {1,   0,   0,   0,   1}},
    {"cvt",                       "f32",               5, {1,   0,   1}},
    {"cvt",                       NULL,                0, {0}},
    {"neg abs",                   "f32 f64",           0, {0}},
    {"selp",                      "f64 b64 s64 u64",   5, {2,   0,   2}},
    {NULL,                        "f64",               8, {1,   0,   0,   1}},
    {"add sub mul fma mad",       "f32 f16 f16x2 bf16 bf16x2", 4, {1, 1}},

    {"mul",                       "wide",              0, {0}}, /* it joins the add that follows */
    {"mul mad",                   "s64 u64",          12, {4,   8}},
    {"mul mad",                   NULL,                4, {1,   2}},
    {"add sub",                   "s64 u64",           5, {1.5F, 0,  1}},
    {"add sub",                   NULL,                4, {1}},
    {"and or xor not",            "pred",              0, {0}},
    {NULL,                        "b64 s64 u64",       5, {1.5F, 0,  1.5F}},
    {NULL,                        NULL,                4, {1,   0,   1}},
};
/* clang-format on */

static bool is_listed(const char *words, const char *word, size_t length)
{
    for (size_t n; *words; words += n + (words[n] == ' ')) {
        n = strcspn(words, " ");
        if (n == length && memcmp(words, word, n) == 0)
            return true;
    }
    return false;
}

static bool matches(const struct rule *rule, const char *name)
{
    if (rule->opcodes && !is_listed(rule->opcodes, name, strcspn(name, ".")))
        return false;
    for (const char *dot = strchr(name, '.'); rule->modifiers && dot; dot = strchr(dot + 1, '.'))
        if (is_listed(rule->modifiers, dot + 1, strcspn(dot + 1, ".:")))
            return true;
    return !rule->modifiers;
}

struct cost instr_cost(const struct chip *chip, const struct instr *instr)
{
    const struct rule *rule = rules;
    while (!matches(rule, instr->statement ? instr->statement->name : "ret"))
        rule++;
    struct cost cost = {.latency = rule->latency};
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        cost.busy[pipe] = (double)rule->uses[pipe] * WARP_SIZE / chip->lanes[pipe];
        cost.interval = fmax(cost.interval, cost.busy[pipe] * SCHEDULERS);
    }
    if (cost.latency > 0)
        cost.latency = fmax(cost.latency, cost.interval);
    return cost;
}
