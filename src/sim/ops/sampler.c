/* The manual gives only the eight fraction bits of the weights. The other widths and roundings here
 * were measured, and the differential test holds them to the hardware's answers. */
#include "sim/ops/sampler.h"

#include "sim/ops/real.h"

#include <limits.h>

enum {
    WEIGHT_BITS = 8,
    WEIGHT_ONE = 1 << WEIGHT_BITS,
    NORMALIZED_BITS = 21, /* of the fraction of a normalised coordinate */
    LONG_AXIS = 8192,     /* texels, beyond which it has one more */
    GUARD_BITS = 4,       /* that the blender keeps below the largest texel's last place */
    CORNERS = 4,
    OUTSIDE = -1,
};

static uint32_t height_of(const struct texture_info *info)
{
    return MAX(info->height, 1);
}

/* ---- Coordinates ---- */

/* Wrapping and mirroring need normalised coordinates; without them the hardware clamps. */
static enum texture_edge edge_of(const struct texture_info *info)
{
    return info->normalized || info->edge == EDGE_BORDER ? info->edge : EDGE_CLAMP;
}

/* COORDINATE in texels, brought near enough to an axis of SIZE for integer arithmetic. */
static double in_texels(const struct texture_info *info, double coordinate, uint32_t size)
{
    bool repeats = edge_of(info) == EDGE_WRAP || edge_of(info) == EDGE_MIRROR;
    if (isnan(coordinate) || fabs(coordinate) < 0x1p-126 || (repeats && isinf(coordinate)))
        coordinate = 0;
    if (repeats)
        coordinate = fmod(coordinate, 2);
    double steps = power_of_two(NORMALIZED_BITS + (size > LONG_AXIS));
    if (info->normalized)
        coordinate = floor(coordinate * steps) / steps * size;
    return fabs(coordinate) < 0x1p40 ? coordinate : copysign(0x1p40, coordinate);
}

/* Which texel stands at INDEX, which may be past the edge. */
static int64_t apply_edge(const struct texture_info *info, int64_t index, int64_t size)
{
    if (index >= 0 && index < size)
        return index;
    int64_t in_two_copies = (index % (2 * size) + 2 * size) % (2 * size);
    switch (edge_of(info)) {
    case EDGE_WRAP:
        return in_two_copies % size;
    case EDGE_MIRROR:
        return MIN(in_two_copies, 2 * size - 1 - in_two_copies);
    case EDGE_BORDER:
        return OUTSIDE;
    default:
        return index < 0 ? 0 : size - 1;
    }
}

static int64_t nearest_texel(const struct texture_info *info, double coordinate, uint32_t size)
{
    return apply_edge(info, (int64_t)floor(in_texels(info, coordinate, size)), size);
}

/* Find the two texels whose centres lie either side of COORDINATE. Returns the second's weight. */
static int straddle(const struct texture_info *info, double coordinate, uint32_t size,
                    int64_t *texels)
{
    double from_first_centre = in_texels(info, coordinate, size) - 0.5;
    int64_t fixed = (int64_t)floor(from_first_centre * WEIGHT_ONE + 0.5);
    for (int i = 0; i < 2; i++)
        texels[i] = apply_edge(info, (fixed >> WEIGHT_BITS) + i, size);
    bool clamped = edge_of(info) == EDGE_CLAMP && texels[0] == texels[1];
    return clamped ? 0 : (int)(fixed & (WEIGHT_ONE - 1));
}

/* The four texels around a point, row by row. Their weights add up to WEIGHT_ONE. */
struct footprint {
    int64_t x[2], y[2];
    int weights[CORNERS];
    bool touched[CORNERS]; /* its weight was not zero before it was rounded */
};

static struct footprint footprint_at(const struct texture_info *info, double x, double y)
{
    struct footprint at;
    int right = straddle(info, x, info->width, at.x);
    int below = straddle(info, y, height_of(info), at.y);
    int both = (right * below + WEIGHT_ONE / 2) >> WEIGHT_BITS;
    at.weights[0] = WEIGHT_ONE - right - below + both;
    at.weights[1] = right - both;
    at.weights[2] = below - both;
    at.weights[3] = both;
    for (int i = 0; i < CORNERS; i++)
        at.touched[i] = (right || i % 2 == 0) && (below || i / 2 == 0);
    return at;
}

/* ---- Texels ---- */

static unsigned part_bits(const struct texture_info *info)
{
    return CHAR_BIT * scalar_size(info->type.scalar);
}

static const struct format *format_of(const struct texture_info *info)
{
    return info->type.scalar == SCALAR_F16 ? &format_f16 : &format_f32;
}

/* One part of a texel, as it is stored. */
static int64_t stored_part(const struct texture *texture, int64_t x, int64_t y, unsigned part)
{
    const struct texture_info *info = &texture->info;
    if (x < 0 || x >= info->width || y < 0 || y >= height_of(info) || part >= info->type.parts)
        return 0;
    size_t size = scalar_size(info->type.scalar);
    size_t index = (y * info->width + x) * info->type.parts + part;
    uint64_t bits = 0;
    memcpy(&bits, (const char *)texture->texels + index * size, size);
    bool is_signed = !scalar_is_float(info->type.scalar) && scalar_is_signed(info->type.scalar);
    return extend(bits, part_bits(info), is_signed);
}

/* An integer of this many BITS as a float from -1, or 0, to 1. */
static uint32_t unit_value(const struct texture_info *info, int64_t value, unsigned bits)
{
    double most = (double)low_bits(UINT64_MAX, bits - scalar_is_signed(info->type.scalar));
    return real_round(&format_f32, fmax((double)value / most, -1), TO_NEAREST);
}

static uint32_t widen_half(uint64_t bits)
{
    if (real_is_nan(&format_f16, bits))
        return (bits & 0x8000) << 16 | 0x7f800000 | (bits & 0x3ff) << 13;
    return real_round(&format_f32, real_value(&format_f16, bits), TO_NEAREST);
}

static uint32_t read_part(const struct texture *texture, int64_t x, int64_t y, unsigned part)
{
    const struct texture_info *info = &texture->info;
    int64_t stored = stored_part(texture, x, y, part);
    if (info->type.scalar == SCALAR_F16)
        return widen_half(stored);
    bool scaled = info->unit && !scalar_is_float(info->type.scalar);
    return scaled ? unit_value(info, stored, part_bits(info)) : (uint32_t)stored;
}

/* ---- Linear filtering ---- */

/* Integers are blended into 16 bits. */
static uint32_t blend_integers(const struct texture_info *info, const int64_t *texels,
                               const int *weights)
{
    int64_t sum = 0;
    for (int i = 0; i < CORNERS; i++)
        sum += texels[i] * weights[i];
    if (info->type.scalar == SCALAR_I8) /* times 32767 / (127 * 256), roughly */
        return unit_value(info, sum + (((sum >> 4) + (sum >> 12) + 4) >> 3), 16);
    if (info->type.scalar == SCALAR_U8)
        sum *= 0x101;
    return unit_value(info, (sum + WEIGHT_ONE / 2) >> WEIGHT_BITS, 16);
}

/* Floats are cut to a common last place, summed exactly, and rounded to their own format. */
static uint32_t blend_floats(const struct format *format, const int64_t *texels,
                             const struct footprint *at)
{
    const int *weights = at->weights;
    bool single = format == &format_f32;
    double values[CORNERS];
    int exponent = format->least_exponent;
    for (int i = 0; i < CORNERS; i++) {
        uint64_t bits = single ? real_flush(format, texels[i]) : (uint64_t)texels[i];
        values[i] = at->touched[i] ? real_value(format, bits) : -0.0;
        if (weights[i])
            exponent = MAX(exponent, real_exponent(format, bits));
    }
    double place = power_of_two(exponent - (int)format->fraction_bits - GUARD_BITS), sum = -0.0;
    for (int i = 0; i < CORNERS; i++)
        sum += trunc(values[i] / place) * weights[i];
    uint64_t bits = real_round(format, sum * place / WEIGHT_ONE, TO_NEAREST_AWAY);
    return single ? real_flush(format, bits) : widen_half(bits);
}

static uint32_t blend(const struct texture *texture, const struct footprint *at, unsigned part)
{
    const struct texture_info *info = &texture->info;
    int64_t texels[CORNERS];
    for (int i = 0; i < CORNERS; i++)
        texels[i] = stored_part(texture, at->x[i % 2], at->y[i / 2], part);
    return scalar_is_float(info->type.scalar) ? blend_floats(format_of(info), texels, at)
                                              : blend_integers(info, texels, at->weights);
}

/* ---- Reads ---- */

void texture_fetch(const struct texture *texture, int64_t x, int64_t y, uint32_t *parts)
{
    for (unsigned part = 0; part < MAX_PARTS; part++)
        parts[part] = part < texture->info.type.parts ? read_part(texture, x, y, part) : 0;
}

void texture_sample(const struct texture *texture, double x, double y, uint32_t *parts)
{
    const struct texture_info *info = &texture->info;
    if (!info->linear) {
        texture_fetch(texture, nearest_texel(info, x, info->width),
                      nearest_texel(info, y, height_of(info)), parts);
        return;
    }
    struct footprint at = footprint_at(info, x, y);
    for (unsigned part = 0; part < MAX_PARTS; part++)
        parts[part] = part < info->type.parts ? blend(texture, &at, part) : 0;
}

void texture_gather(const struct texture *texture, double x, double y, unsigned part,
                    uint32_t *texels)
{
    static const int anticlockwise[CORNERS] = {2, 3, 1, 0};
    struct footprint at = footprint_at(&texture->info, x, y);
    for (int i = 0; i < CORNERS; i++)
        texels[i] =
            read_part(texture, at.x[anticlockwise[i] % 2], at.y[anticlockwise[i] / 2], part);
}
