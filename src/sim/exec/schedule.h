/* The inner workings of a launch, which neither observers nor instruction decoders need.
 *
 * A runner is one CPU thread. It visits the blocks resident on it in turn (launch.c). In a visit,
 * each warp of the block takes turns (block.c). In a turn, the warp's paths run in order of rank
 * (warp.c). Whoever is seen to be waiting for another thread gives way, at each of these levels. */
#ifndef GRIDSH_SIM_EXEC_SCHEDULE_H
#define GRIDSH_SIM_EXEC_SCHEDULE_H

#include "sim/exec/device.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

/* What the runners of a launch have in common. */
struct schedule {
    const struct sim_kernel *kernel;
    const struct sim_options *options;
    struct code **codes; /* by function */
    size_t most_resident;
    bool shuffled; /* the seed asks for something other than the plain order */
    bool threaded; /* other CPU threads are running blocks too */
    struct runner *runners;
    atomic_uint runners_started;
    atomic_bool stopped;
    atomic_size_t extra_resident; /* resident blocks, not counting one for each runner */
    alignas(64) atomic_uint_fast64_t next_block;

    pthread_mutex_t lock; /* of the rest */
    enum outcome outcome;
    struct finding *fault;
    uint64_t blocks_finished;
    double started_at, finished_at, reported_at; /* the last two: most recently */
};

/* Addresses that may be touched, and the bytes behind them. It is empty if SIZE is 0. */
struct memory_range {
    uint64_t address, size;
    uint8_t *bytes;
    uint32_t stride; /* from one lane's bytes to the next one's: 0 except in local memory */
};

enum { RANGE_MEMORY = 64, CACHE_LINE = 64 };

struct runner {
    alignas(CACHE_LINE) uint64_t scratch[WARP_SIZE]; /* a row for any handler to use */
    struct grid *grid;
    bool halted;
    uint64_t executed; /* warp instructions */
    uint64_t random;
    uint64_t next_block, end_block; /* the places in the order of blocks that it has claimed */
    uint64_t finished, checked_at; /* blocks since it last looked at the clock, and EXECUTED then */
    uint64_t turnover_at;          /* EXECUTED, when a block last came or went */
    bool made_progress; /* in this round of visits, a thread has exited or a lock changed hands */
    uint64_t rounds_since_finish; /* of visits, since a block last finished */
    uint64_t overtakings;         /* younger blocks that have finished before the oldest */

    VEC(struct block *) resident, spare;
    VEC(struct frame *) frames;                   /* all that it has made */
    struct frame **free_frames;                   /* a list for each function */
    struct frame *kernel_frames[MAX_BLOCK_WARPS]; /* the same for the kernel, by warp */
    VEC(struct stack_copy) copies;
    VEC(struct arrival) arrivals;
    /* Where each instruction last found its global address, hashed on the instruction. */
    struct memory_range ranges[2][RANGE_MEMORY]; /* by whether it writes */
};

/* Short turns in a random order are what show a race's other outcomes. They are slow, so a long
 * launch has them only at its start. */
static inline bool runner_interleaves(const struct runner *runner)
{
    enum { INTERLEAVED_INSTRUCTIONS = 1 << 22 };
    return runner->grid->schedule->shuffled && runner->executed < INTERLEAVED_INSTRUCTIONS;
}

/* Call HOOK of every observer that has one. */
#define NOTIFY(grid, hook, ...)                                                        \
    do {                                                                               \
        const struct observation *notified = (grid)->observation;                      \
        for (size_t n = 0; notified && n < notified->observer_count; n++)              \
            if (notified->observers[n].hook)                                           \
                notified->observers[n].hook(notified->observers[n].self, __VA_ARGS__); \
    } while (0)

/* ---- launch.c ---- */

/* End the launch, unless something has already. FAULT is for OUTCOME_FAULT. */
void runner_halt(struct runner *runner, enum outcome outcome, const struct finding *fault);
/* Whether as many blocks are resident as the GPU could hold. */
bool grid_is_full(const struct grid *grid);
uint32_t runner_random(struct runner *runner, uint32_t bound);

/* ---- block.c ---- */

enum visit_end {
    VISIT_FINISHED,
    VISIT_BUSY,    /* it used up its instructions, or the launch has been halted */
    VISIT_WAITING, /* all its threads seem to wait for another block */
};

struct block *block_begin(struct runner *runner, uint64_t number);
enum visit_end block_visit(struct block *block, uint64_t instructions);
void block_free(struct block *block);

/* ---- warp.c ---- */

/* Run up to FUEL instructions. Returns false if the warp gave way to wait for another. */
bool warp_take_turn(struct warp *warp, int32_t fuel);
void warp_select(struct warp *warp, struct path *path);
/* Put LANES of PATH on a path of their own, which is PATH itself if they are all it has. */
struct path *warp_split(struct warp *warp, struct path *path, lane_mask lanes);
/* The lanes of the running path leave for good. */
void warp_exit(struct warp *warp);
/* The active lanes have read something that another thread may change. DIGEST is a hash of the
 * place and the value, so a repeat of it means that they are spinning. */
void warp_poll(struct warp *warp, uint64_t digest);
/* The active lanes have done something that the warp's other lanes may be waiting for. */
void warp_wake(struct warp *warp);

/* A turn's fuel is added to the counts when it starts, so what is left is taken off again. */
static inline void warp_end_turn(struct warp *warp)
{
    warp->block->runner->executed -= warp->fuel;
    warp->clock -= warp->fuel;
    warp->fuel = 0;
}

/* By the warp's runner, counting the instruction that is running. */
static inline uint64_t warp_executed(const struct warp *warp)
{
    return warp->block->runner->executed - (uint64_t)warp->fuel;
}

/* Charge the running path for INSTR, and run it. */
static inline const struct instr *run_instr(struct warp *warp, const struct instr *instr)
{
    warp->fuel--;
    warp->path->pc = instr;
    return instr->run(warp, instr);
}

/* Threaded dispatch. A common handler ends with `return run_next(warp, next)` in place of `return
 * next`, and so jumps straight to the next handler. The effect is the same, but each handler has an
 * indirect jump of its own, which a processor predicts far better than the one call in the loop.
 *
 * C does not promise to make a tail call a jump, so a chain goes back to the loop whenever the fuel
 * is a multiple of CHAIN. That bounds the stack, and it also catches the end of the turn. */
static inline const struct instr *run_next(struct warp *warp, const struct instr *next)
{
    enum { CHAIN = 64 };
    return warp->fuel % CHAIN && next->rank < warp->limit ? run_instr(warp, next) : next;
}

/* Let a path that has waited at an instruction go on from the next. */
static inline void path_resume(struct path *path)
{
    path->state = PATH_READY;
    path->pc++;
}

/* ---- frame.c ---- */

/* A frame for a CALL of CODE by LANES, or for the kernel if CALLER is NULL. */
struct frame *frame_open(struct warp *warp, const struct code *code, struct frame *caller,
                         lane_mask lanes);
/* LANES are done with FRAME. */
void frame_close(struct warp *warp, struct frame *frame, lane_mask lanes);
/* Make local memory reach to END, or stop the launch. */
bool warp_reserve_stack(struct warp *warp, uint64_t end);

/* ---- barrier.c and sync.c ---- */

/* Release the lanes that were waiting only for others that have just exited. */
void settle_barriers(struct warp *warp);
void settle_syncs(struct warp *warp);
instr_handler run_when_converged;
/* Whether its last source is a mask of the lanes that it waits for. */
bool is_collective(const struct instr *instr);

/* ---- fault.c and bad_access.c. Each halts the launch, and returns false if anything. ---- */

bool report_undefined(struct warp *warp, const struct ptx_function *callee);
void report_deadlock(struct block *block);
void report_time_limit(struct block *block);
/* The FAILED lanes have addresses that ACCESS may not use. */
bool report_bad_access(struct warp *warp, const struct access *access, lane_mask failed);

/* ---- builtin.c ---- */

/* The DATA of an OP_CALL. */
struct call_site {
    const struct ptx_function *callee;     /* NULL for a call through a pointer */
    struct ptx_operand arguments, results; /* lists of .param variables in the caller's frame */
};

/* Run a function that is only declared, for the active lanes. False if the launch must stop. */
bool call_builtin(struct warp *warp, const struct ptx_function *callee,
                  const struct call_site *site);

#endif
