/* Instructions whose result is one expression of their operands, written as rows of a table.
 *
 * The columns are: the handler's name; the opcode; its modifiers, where one after ? is optional
 * and | parts alternatives; the types that may end the name; what observers are told; the types of
 * the result and of a, b and c; and the result, which may also use the instruction's `mode`. The
 * first row that matches is the one tried. */
#ifndef GRIDSH_SIM_EXEC_FORM_H
#define GRIDSH_SIM_EXEC_FORM_H

#include "sim/exec/vector.h"

/* An operand that the form does not have. */
typedef u32 none, row_none;

#define AS_HANDLER(id, opcode, pattern, types, op, D, A, B, C, result) \
    VECTOR_HANDLER(id)                                                 \
    {                                                                  \
        const ROW_OF(A) *as = row_at(warp, instr->a);                  \
        const ROW_OF(B) *bs = row_at(warp, instr->b);                  \
        const ROW_OF(C) *cs = row_at(warp, instr->c);                  \
        __attribute__((unused)) uint32_t mode = instr->mode;           \
        ROW_OF(D) *out = begin_result(warp, instr->d);                 \
        EACH_LANE(i) {                                                 \
            A a = (A)as[i];                                            \
            __attribute__((unused)) B b = (B)bs[i];                    \
            __attribute__((unused)) C c = (C)cs[i];                    \
            out[i] = (D)(result);                                      \
        }                                                              \
        end_result(warp, instr->d, out, sizeof *out);                  \
        return run_next(warp, instr + 1);                              \
    }

struct form {
    enum ptx_opcode opcode;
    enum op op;
    const char *pattern, *types;
    const char *operands[4]; /* their types, by name */
    const struct vector_handler *handler;
};

#define AS_ROW(id, opcode, pattern, types, op, D, A, B, C, result) \
    {OPCODE_##opcode, op, pattern, types, {#D, #A, #B, #C}, &id},

bool decode_form(struct decoder *d, const struct form *forms, size_t count);

#endif
