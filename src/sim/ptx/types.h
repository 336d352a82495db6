/* PTX's types and state spaces. */
#ifndef GRIDSH_SIM_PTX_TYPES_H
#define GRIDSH_SIM_PTX_TYPES_H

#include <stdbool.h>

enum ptx_class { CLASS_BITS, CLASS_UNSIGNED, CLASS_SIGNED, CLASS_FLOAT, CLASS_PACKED, CLASS_PRED };

/* Columns: the name, its width in bits, and its class. A packed type is two numbers in one. */
#define PTX_TYPES(X)                \
    X(PRED, "pred", 1, PRED)        \
    X(B8, "b8", 8, BITS)            \
    X(B16, "b16", 16, BITS)         \
    X(B32, "b32", 32, BITS)         \
    X(B64, "b64", 64, BITS)         \
    X(B128, "b128", 128, BITS)      \
    X(U8, "u8", 8, UNSIGNED)        \
    X(U16, "u16", 16, UNSIGNED)     \
    X(U32, "u32", 32, UNSIGNED)     \
    X(U64, "u64", 64, UNSIGNED)     \
    X(S8, "s8", 8, SIGNED)          \
    X(S16, "s16", 16, SIGNED)       \
    X(S32, "s32", 32, SIGNED)       \
    X(S64, "s64", 64, SIGNED)       \
    X(F16, "f16", 16, FLOAT)        \
    X(BF16, "bf16", 16, FLOAT)      \
    X(TF32, "tf32", 32, FLOAT)      \
    X(F32, "f32", 32, FLOAT)        \
    X(F64, "f64", 64, FLOAT)        \
    X(U16X2, "u16x2", 32, PACKED)   \
    X(S16X2, "s16x2", 32, PACKED)   \
    X(F16X2, "f16x2", 32, PACKED)   \
    X(BF16X2, "bf16x2", 32, PACKED) \
    X(E4M3X2, "e4m3x2", 16, PACKED) \
    X(E5M2X2, "e5m2x2", 16, PACKED)

enum ptx_type {
#define X(id, name, bits, class) PTX_##id,
    PTX_TYPES(X)
#undef X
        PTX_TYPE_COUNT
};

struct ptx_type_info {
    const char *name;
    unsigned bits;
    enum ptx_class class;
};

extern const struct ptx_type_info ptx_types[PTX_TYPE_COUNT];

static inline unsigned ptx_bits(enum ptx_type type)
{
    return ptx_types[type].bits;
}

static inline bool ptx_is_signed(enum ptx_type type)
{
    return ptx_types[type].class == CLASS_SIGNED;
}

bool ptx_type_named(const char *name, enum ptx_type *type);

enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST, SPACE_PARAM };

/* Knows "shared::cta" and the like too. */
bool ptx_space_named(const char *name, enum space *space);

#endif
