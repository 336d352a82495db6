/* Predicates: comparisons, logic between them, and selp. */
#include "sim/exec/vector.h"

/* Every comparison is one of a few tests, perhaps with its operands swapped or its answer
 * inverted. MODE holds these flags, and for setp's longer forms how to combine the answer. */
enum test { EQUAL, LESS, LESS_OR_EQUAL, LESS_OR_GREATER, UNORDERED, TEST_COUNT };
enum { SWAP = 1, INVERT = 2, LONG_FORM = 4, LOGIC_SHIFT = 3 };

/* setp.lt.and p|q, a, b, c gives p = (a < b) and c, and q = !(a < b) and c. */
NOINLINE const struct instr *finish_long_form(struct warp *warp, const struct instr *instr,
                                              lane_mask answer)
{
    lane_mask other =
        instr->src_count > 2 ? operand_lanes(warp->path->frame, &instr->src[2]) : ALL_LANES;
    for (size_t i = 0; i < instr->dst_count; i++, answer = ~answer)
        set_predicate(warp, instr->dst[i].row,
                      predicate_combine(instr->mode >> LOGIC_SHIFT, answer, other));
    return instr + 1;
}

#define COMPARISON(name, T, IN, condition)                              \
    VECTOR_HANDLER(name)                                                \
    {                                                                   \
        bool swap = instr->mode & SWAP;                                 \
        const ROW_OF(T) *as = row_at(warp, swap ? instr->b : instr->a); \
        const ROW_OF(T) *bs = row_at(warp, swap ? instr->a : instr->b); \
        lane_mask answer = 0;                                           \
        EACH_LANE(i) {                                                  \
            T a = IN((T)as[i]), b = IN((T)bs[i]);                       \
            answer |= lane_bits[i] & -(lane_mask)(condition);           \
        }                                                               \
        answer = instr->mode & INVERT ? ~answer : answer;               \
        if (instr->mode & LONG_FORM)                                    \
            return finish_long_form(warp, instr, answer);               \
        set_predicate(warp, instr->d, answer);                          \
        return run_next(warp, instr + 1);                               \
    }

#define INTEGER_TESTS(T)               \
    COMPARISON(equal_##T, T, , a == b) \
    COMPARISON(less_##T, T, , a < b)   \
    static const struct vector_handler *const tests_##T[TEST_COUNT] = {&equal_##T, &less_##T};

#define FLOAT_TESTS(id, T, IN)                                           \
    COMPARISON(equal_##id, T, IN, a == b)                                \
    COMPARISON(less_##id, T, IN, a < b)                                  \
    COMPARISON(at_most_##id, T, IN, a <= b)                              \
    COMPARISON(differs_##id, T, IN, (a < b) | (a > b))                   \
    COMPARISON(unordered_##id, T, IN, isunordered(a, b))                 \
    static const struct vector_handler *const tests_##id[TEST_COUNT] = { \
        &equal_##id, &less_##id, &at_most_##id, &differs_##id, &unordered_##id};

INTEGER_TESTS(u16)
INTEGER_TESTS(s16)
INTEGER_TESTS(u32)
INTEGER_TESTS(s32)
INTEGER_TESTS(u64)
INTEGER_TESTS(s64)
FLOAT_TESTS(f32, f32, )
FLOAT_TESTS(ftz, f32, flushed)
FLOAT_TESTS(f64, f64, )

static const struct vector_handler *const *const tests_by_type[PTX_TYPE_COUNT] = {
    [PTX_B16] = tests_u16, [PTX_U16] = tests_u16, [PTX_S16] = tests_s16, [PTX_B32] = tests_u32,
    [PTX_U32] = tests_u32, [PTX_S32] = tests_s32, [PTX_B64] = tests_u64, [PTX_U64] = tests_u64,
    [PTX_S64] = tests_s64, [PTX_F32] = tests_f32, [PTX_F64] = tests_f64,
};

/* The test, and the flags in *MODE, that are true for just the outcomes in HOLDS. */
static enum test test_for(unsigned holds, bool is_float, uint32_t *mode)
{
    const unsigned ordered = IF_LESS | IF_EQUAL | IF_GREATER;
    bool invert = is_float ? holds == ordered || holds > IF_UNORDERED : holds & (holds - 1);
    if (invert)
        holds ^= ordered | (is_float ? IF_UNORDERED : 0);
    bool swap = (holds & (IF_LESS | IF_GREATER)) == IF_GREATER;
    *mode = (invert ? INVERT : 0) | (swap ? SWAP : 0);
    static const enum test tests[] = {[IF_EQUAL] = EQUAL,
                                      [IF_LESS] = LESS,
                                      [IF_LESS | IF_EQUAL] = LESS_OR_EQUAL,
                                      [IF_LESS | IF_GREATER] = LESS_OR_GREATER,
                                      [IF_UNORDERED] = UNORDERED};
    return tests[swap ? holds ^ (IF_LESS | IF_GREATER) : holds];
}

bool decode_setp(struct decoder *d)
{
    enum ptx_type type;
    unsigned holds = take_comparison(d);
    if (!holds || !take_type(d, &type) || !tests_by_type[type])
        return false;
    bool is_float = ptx_types[type].class == CLASS_FLOAT;
    if (!is_float && holds > (IF_EQUAL | IF_GREATER))
        return false; /* the rest are about NaNs */
    enum test test = test_for(holds, is_float, &d->instr->mode);
    int logic = take_one_of(d, "and or xor");
    size_t sources = logic < 0 ? 2 : 3;
    if (d->operand_count != sources + 1 || !bind_dst(d, &d->operands[0], PTX_PRED) ||
        !bind_src(d, &d->operands[1], type) || !bind_src(d, &d->operands[2], type) ||
        (logic >= 0 && !bind_src(d, &d->operands[3], PTX_PRED)))
        return false;

    size_t results = d->builder->dst.count;
    if (logic >= 0 || results > 1)
        d->instr->mode |= LONG_FORM | (unsigned)MAX(logic, 0) << LOGIC_SHIFT;
    bool ftz = type == PTX_F32 && take(d, "ftz");
    return results <= 2 && rows_fit(d->builder, results, sources) &&
           run_vector(d, OP_COMPARE, (ftz ? tests_ftz : tests_by_type[type])[test]);
}

/* ---- Logic. A mov is an `or` of its one source with itself, and a `not` inverts that. ---- */

static const struct instr *run_logic(struct warp *warp, const struct instr *instr)
{
    const struct frame *frame = warp->path->frame;
    lane_mask answer =
        predicate_combine(instr->mode >> LOGIC_SHIFT, operand_lanes(frame, &instr->src[0]),
                          operand_lanes(frame, &instr->src[instr->src_count - 1]));
    set_predicate(warp, instr->d, instr->mode & INVERT ? ~answer : answer);
    return run_next(warp, instr + 1);
}

bool decode_logic(struct decoder *d)
{
    bool move = d->opcode == OPCODE_MOV, invert = d->opcode == OPCODE_NOT;
    enum predicate_logic logic = d->opcode == OPCODE_AND   ? LOGIC_AND
                                 : d->opcode == OPCODE_XOR ? LOGIC_XOR
                                                           : LOGIC_OR;
    d->instr->mode = logic << LOGIC_SHIFT | (invert ? INVERT : 0);
    d->instr->pure = true;
    return take(d, "pred") && bind_all(d, PTX_PRED, move || invert ? 1 : 2) &&
           run_as(d, move ? OP_MOVE : OP_LOGIC, run_logic);
}

/* ---- selp ---- */

INLINE const struct instr *select_lanes(struct warp *warp, const struct instr *instr, size_t width)
{
    lane_mask lanes = *(const u32 *)row_at(warp, instr->c) ^ instr->mode;
    void *out = begin_result(warp, instr->d);
    choose(out, lanes, row_at(warp, instr->a), row_at(warp, instr->b), width);
    end_result(warp, instr->d, out, width);
    return run_next(warp, instr + 1);
}

VECTOR_HANDLER(select_32)
{
    return select_lanes(warp, instr, sizeof(u32));
}

VECTOR_HANDLER(select_64)
{
    return select_lanes(warp, instr, sizeof(u64));
}

bool decode_selp(struct decoder *d)
{
    enum ptx_type type;
    if (!take_type(d, &type) || type == PTX_PRED || !BIND(d, type, type, type, PTX_PRED))
        return false;
    d->instr->mode = d->operands[3].negated ? ALL_LANES : 0;
    return rows_fit(d->builder, 1, 3) &&
           run_vector(d, OP_SELECT, ptx_bits(type) == 64 ? &select_64 : &select_32);
}
