/* Decoded code: what the interpreter runs, and what observers are told about an instruction.
 *
 * A register is a row of 32 lanes. One of up to 32 bits is a uint32_t[32], zero-extended; one of
 * 64 bits is a uint64_t[32]; a predicate is one uint32_t with a bit for each lane. Constants and
 * the addresses of variables have rows too, so a handler sees one kind of operand. */
#ifndef GRIDSH_SIM_EXEC_CODE_H
#define GRIDSH_SIM_EXEC_CODE_H

#include "sim/ptx/ptx.h"

struct warp;
struct instr;
struct lane;

typedef uint32_t lane_mask; /* bit N stands for lane N */
#define ALL_LANES UINT32_MAX
#define LANE_BIT(lane) ((lane_mask)1 << (lane))
#define FIRST_LANE(mask) ((unsigned)__builtin_ctz(mask))
#define LANE_COUNT(mask) ((unsigned)__builtin_popcount(mask))
#define FOR_LANES(lane, mask)                     \
    for (unsigned lane##_rest = (mask), lane = 0; \
         lane##_rest && (lane = FIRST_LANE(lane##_rest), true); lane##_rest &= lane##_rest - 1)

/* For what is seldom needed on a path that is often taken, so that it has no registers to save. */
#define NOINLINE static __attribute__((noinline))

enum { NO_REGISTER = -1 };

struct instr_operand {
    uint32_t row;       /* its offset in bytes among a frame's rows */
    int32_t reg;        /* among the function's registers; NO_REGISTER for a constant or a sink */
    enum ptx_type type; /* as the instruction sees it */
    uint8_t bits;       /* of the row, which may be wider than TYPE: 1, 8, 16, 32 or 64 */
    bool negated;       /* a predicate after ! */
    const struct ptx_variable *variable; /* if this is the address of one, else NULL */
};

/* What an instruction does, for observers that follow values. Unless a comment says
 * otherwise, each destination depends on every source, lane by lane. */
enum op {
    OP_COMPUTE,
    OP_MOVE,     /* mov and cvta. With several sources it packs; with several results, unpacks. */
    OP_CONVERT,  /* cvt */
    OP_ADD,      /* integer src[0] + src[1] */
    OP_SUBTRACT, /* integer src[0] - src[1] */
    OP_MAD,      /* integer src[0] * src[1] + src[2] */
    OP_LOGIC,    /* and, or, xor, not */
    OP_DIVIDE,   /* integer div or rem: src[1] is the divisor */
    OP_COMPARE,  /* setp */
    OP_SELECT,   /* src[2] ? src[0] : src[1] */
    OP_SPECIAL,  /* reads a special register */
    OP_ALLOCA,   /* dst[0] is the local address of src[0] new bytes */

    OP_LOAD,    /* dst[N] is element N at address[0] */
    OP_STORE,   /* src[N] becomes element N at address[0] */
    OP_ATOMIC,  /* atom, or red, which has no destination */
    OP_MEMORY,  /* any other that has access events: cp.async, mbarrier, wmma.load, ldmatrix */
    OP_TEXTURE, /* src[0] is the handle */
    OP_FENCE,

    OP_BRANCH, /* on its guard, or for brx.idx on src[0] */
    OP_CALL,   /* through a pointer if it has a src[0] */
    OP_RETURN,
    OP_EXIT,
    OP_BARRIER,

    /* For these three the last source is the member mask. They act when the sync event comes. */
    OP_WARP_SYNC,
    OP_SHUFFLE, /* dst[0] is src[0] of another lane */
    OP_VOTE,    /* vote, match, redux, elect: the results depend on src[0] of every member */

    /* mma and the like: the results depend on every lane's sources. MODE is the floating-point
     * operations that each lane counts for. */
    OP_MATRIX,
    OP_OTHER, /* changes no register: nanosleep, prefetch, trap, and what is not simulated */
};

struct address {
    struct instr_operand base;
    int64_t offset;
    /* The optimiser may add a 32-bit INDEX, shifted left, to a 64-bit base. Or its BITS are 0. */
    struct instr_operand index;
    uint8_t shift;
    bool uniform_base; /* it has an index, and the base is the same in every lane */
    /* SPACE_PARAM is kept for a kernel's parameters: those of calls are in SPACE_LOCAL. */
    enum space space;
};

/* Run INSTR for the warp's active lanes. Returns the instruction that they all go on to, or NULL
 * to hand back to the scheduler. It may run some of those that follow too: see run_next. */
typedef const struct instr *instr_handler(struct warp *warp, const struct instr *instr);

struct instr {
    instr_handler *run;
    uint32_t rank;       /* of lanes that have parted, those at the lowest rank run first */
    uint32_t d, a, b, c; /* the rows of dst[0] and of src[0] to src[2], to save a load */
    uint32_t mode;       /* the handler's own */
    uint32_t cache_row;  /* where the handler may cache an address that never changes; or 0 */
    const void *data;    /* the handler's own */
    const struct instr *target; /* of a bra */

    enum op op;
    enum ptx_type type; /* of the statement that was decoded */
    uint8_t dst_count, src_count, address_count;
    /* It has no effect but its results, which for one thread of a kernel, in whichever block,
     * follow from its operands alone. */
    bool pure;
    const struct instr_operand *dst, *src; /* vectors are flattened */
    const struct address *address;
    const struct instr_operand *guard;     /* or NULL */
    uint32_t index;                        /* of its statement in the function */
    const struct ptx_statement *statement; /* as it was written, before any contraction */
    const struct ptx_loc *loc; /* the learner's line, or NULL in a function of the toolkit's */

    instr_handler *announced; /* what RUN calls once it has told the observers; or NULL */
    instr_handler *unguarded; /* what is called once the guard has been applied */
    union {
        void (*each_lane)(struct lane *lane);
        bool (*whole_warp)(struct warp *warp, const struct instr *instr);
    };
};

/* A row that is filled when a frame is made. */
struct constant {
    struct instr_operand operand;
    uint64_t value; /* added to the address of the operand's variable, if it has one */
};

typedef VEC(struct constant) constant_list;

struct code {
    const struct ptx_function *function;
    /* One for each statement, the implied `ret` included. The optimiser drops some, and moves
     * some to the PROLOGUE. */
    struct instr *instrs;
    size_t instr_count;
    VEC(struct instr) prologue; /* run for all lanes when a frame is made */
    /* One for each of the function's. The optimiser lets them share rows. */
    struct instr_operand *registers;
    constant_list constants;
    constant_list stack_addresses; /* as constants, but different in each call */
    uint32_t rows_size;
    struct arena arena;
};

#endif
