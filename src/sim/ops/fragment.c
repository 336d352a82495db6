#include "sim/ops/fragment.h"

enum { TILE_LINES = 8, LANES_IN_LINE = 4 };

static const struct element elements[] = {
    {"f16", 16, &format_f16, true},
    {"bf16", 16, &format_bf16, true},
    {"tf32", 32, &format_tf32, true},
    {"f32", 32, &format_f32, true},
    {"f64", 64, &format_f64, true},
    {"e4m3", 8, &format_e4m3, true},
    {"e5m2", 8, &format_e5m2, true},
    {"s32", 32, NULL, true},
    {"s8", 8, NULL, true},
    {"u8", 8, NULL, false},
    {"s4", 4, NULL, true},
    {"u4", 4, NULL, false},
    {"b1", 1, NULL, false},
};

const struct element *element_named(const char *name)
{
    for (size_t i = 0; i < COUNT(elements); i++)
        if (streq(elements[i].name, name))
            return &elements[i];
    return NULL;
}

const struct element *take_element(struct decoder *d)
{
    for (size_t i = 0; i < d->modifier_count; i++) {
        const struct element *element = d->modifiers[i] ? element_named(d->modifiers[i]) : NULL;
        if (element && take(d, element->name))
            return element;
    }
    return NULL;
}

bool take_shape(struct decoder *d, struct shape *shape)
{
    static const struct shape shapes[] = {
        {16, 16, 16}, {32, 8, 16}, {8, 32, 16}, {16, 16, 8},  {8, 8, 4},
        {8, 8, 16},   {8, 8, 32},  {8, 8, 128}, {16, 8, 4},   {16, 8, 8},
        {16, 8, 16},  {16, 8, 32}, {16, 8, 64}, {16, 8, 128}, {16, 8, 256},
    };
    for (size_t i = 0; i < COUNT(shapes); i++) {
        char name[32];
        *shape = shapes[i];
        SET_STRING(name, "m%un%uk%u", shape->m, shape->n, shape->k);
        if (take(d, name))
            return true;
    }
    return false;
}

static unsigned register_bits(const struct fragment *fragment)
{
    return MAX(fragment->element->bits, 32);
}

static unsigned line_length(const struct fragment *fragment)
{
    return fragment->by_column ? fragment->rows : fragment->columns;
}

bool fragment_init(struct fragment *fragment, enum role role, struct shape shape,
                   const struct element *element)
{
    if (!element)
        return false;
    *fragment = (struct fragment){
        .element = element,
        .rows = role == MATRIX_B ? shape.k : shape.m,
        .columns = role == MATRIX_A ? shape.k : shape.n,
    };
    /* The hardware makes an 8 by 32 product as the transpose of a 32 by 8 one. */
    bool transposed = shape.n == 32;
    bool is_right_factor = role == (transposed ? MATRIX_A : MATRIX_B);
    fragment->by_column = role == MATRIX_B || (role == MATRIX_C && transposed);
    fragment->run = role == MATRIX_C ? 2 : register_bits(fragment) / element->bits;
    fragment->stacked = is_right_factor || (shape.m == 8 && !transposed) ? 1 : 2;
    fragment->elements = fragment->rows * fragment->columns / WARP_SIZE;
    return line_length(fragment) % (LANES_IN_LINE * fragment->run) == 0 &&
           fragment->run * element->bits >= 32 && fragment_registers(fragment) <= 8;
}

struct position fragment_position(const struct fragment *fragment, unsigned lane, unsigned n)
{
    unsigned tile = n / fragment->run, stack = tile / fragment->stacked;
    unsigned tile_length = LANES_IN_LINE * fragment->run;
    unsigned stacks_in_line = line_length(fragment) / tile_length;
    unsigned tiles_down = stack / stacks_in_line * fragment->stacked + tile % fragment->stacked;
    unsigned line = tiles_down * TILE_LINES + lane / LANES_IN_LINE;
    unsigned along = stack % stacks_in_line * tile_length + lane % LANES_IN_LINE * fragment->run +
                     n % fragment->run;
    return fragment->by_column ? (struct position){along, line} : (struct position){line, along};
}

unsigned fragment_registers(const struct fragment *fragment)
{
    return fragment->elements * fragment->element->bits / register_bits(fragment);
}

static enum ptx_type register_type(const struct fragment *fragment)
{
    enum ptx_type word = fragment->element->format == &format_f32 ? PTX_F32 : PTX_B32;
    return register_bits(fragment) == 64 ? PTX_F64 : word;
}

static bool has_room(const struct ptx_operand *operand, const struct fragment *fragment)
{
    return (operand->kind == PTX_LIST ? operand->part_count : 1) >= fragment_registers(fragment);
}

bool fragment_bind_src(struct decoder *d, const struct ptx_operand *operand,
                       const struct fragment *fragment)
{
    bool bound = has_room(operand, fragment);
    const struct ptx_operand *parts = operand->kind == PTX_LIST ? operand->parts : operand;
    for (unsigned i = 0; bound && i < fragment_registers(fragment); i++)
        bound = bind_src(d, &parts[i], register_type(fragment));
    return bound;
}

bool fragment_bind_dst(struct decoder *d, const struct ptx_operand *operand,
                       const struct fragment *fragment)
{
    return has_room(operand, fragment) && bind_dst(d, operand, register_type(fragment));
}

static size_t index_of(const struct fragment *fragment, unsigned lane, unsigned n)
{
    struct position at = fragment_position(fragment, lane, n);
    return at.row * fragment->columns + at.column;
}

void fragment_read(const struct warp *warp, const struct fragment *fragment,
                   const struct operand *registers, uint64_t *matrix)
{
    unsigned bits = fragment->element->bits, in_register = register_bits(fragment) / bits;
    size_t step = fragment->by_column ? fragment->columns : 1;
    for (unsigned i = 0; i < fragment_registers(fragment); i++) {
        FOR_LANES(lane, ALL_LANES) {
            uint64_t word = lane_get(warp, &registers[i], lane);
            uint64_t *first = matrix + index_of(fragment, lane, i * in_register);
            for (unsigned n = 0; n < in_register; n++)
                first[n * step] = low_bits(word >> n * bits, bits);
        }
    }
}

void fragment_write(struct warp *warp, const struct fragment *fragment, const struct instr *instr,
                    const uint64_t *matrix)
{
    unsigned bits = fragment->element->bits, in_register = register_bits(fragment) / bits;
    size_t step = fragment->by_column ? fragment->columns : 1;
    for (unsigned i = 0; i < instr->dst_count; i++) {
        FOR_LANES(lane, ALL_LANES) {
            const uint64_t *first =
                matrix + index_of(fragment, lane, i * in_register % fragment->elements);
            uint64_t word = 0;
            for (unsigned n = 0; n < in_register; n++)
                word |= low_bits(first[n * step], bits) << n * bits;
            lane_set(warp, &instr->dst[i], lane, word);
        }
    }
}

bool whole_warp_present(struct warp *warp)
{
    return warp->active == ALL_LANES ||
           warp_fault(warp, FIRST_LANE(warp->active), DIAG_WARP_MASK,
                      "A fragment is spread over all 32 threads of a warp, so they must all make "
                      "this call. Make the block a multiple of 32 threads, and branch only on "
                      "values that the whole warp shares.",
                      "starts a warp matrix operation with only %u of the warp's 32 threads",
                      LANE_COUNT(warp->active));
}
