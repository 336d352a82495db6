/* Which lanes went round an `if` that has a barrier or a warp function in it.
 *
 * The hardware does not wait for a thread that has exited, so one that returns early is no mistake.
 * One that skips the call and carries on is, even if it happens to exit without more ado. */
#include "sim/check/rehearsal.h"

static struct bypass *find_bypass(struct warp_state *state, const struct fork *fork)
{
    for (size_t i = 0; i < state->bypasses.count; i++)
        if (state->bypasses.at[i].fork == fork)
            return &state->bypasses.at[i];
    return NULL;
}

void divergence_branch(struct rehearsal *run, const struct warp *warp, const struct instr *instr,
                       lane_mask taken)
{
    const struct frame *frame = warp->path->frame;
    struct fork *const *forks = routine_of(run, frame)->flow.forks;
    const struct fork *fork = forks ? forks[instr->index] : NULL;
    if (!fork)
        return;
    struct warp_state *state = warp_state(run, warp);
    if (!find_bypass(state, fork))
        VEC_PUSH(&state->bypasses, (struct bypass){fork, frame->code, instr->loc, {0}});
    struct bypass *bypass = find_bypass(state, fork);
    FOR_LANES(lane, fork->idle_arm ? taken : warp->path->lanes & ~taken)
        bypass->times[lane]++;
}

static bool holds(const struct bypass *bypass, const struct arrival *arrival)
{
    const uint32_t *bounds = &bypass->fork->bounds[!bypass->fork->idle_arm];
    const struct instr *instr = arrival->instr;
    for (const struct frame *frame = arrival->frame; frame; frame = frame->caller) {
        if (frame->code == bypass->code && instr->index >= bounds[0] && instr->index < bounds[1])
            return true;
        instr = frame->call;
    }
    return false;
}

lane_mask divergence_bypassers(struct rehearsal *run, const struct arrival *arrival,
                               const struct warp *warp, lane_mask lanes,
                               const struct ptx_loc **branch)
{
    const struct warp_state *state = warp_state(run, warp);
    for (size_t i = 0; lanes && i < state->bypasses.count; i++) {
        const struct bypass *bypass = &state->bypasses.at[i];
        if (!holds(bypass, arrival))
            continue;
        /* The times that everybody went round do not count. */
        const struct bypass *theirs = find_bypass(warp_state(run, arrival->warp), bypass->fork);
        uint32_t usual = theirs ? theirs->times[FIRST_LANE(arrival->lanes)] : 0;
        lane_mask found = 0;
        FOR_LANES(lane, lanes)
            found |= bypass->times[lane] > usual ? LANE_BIT(lane) : 0;
        *branch = bypass->loc;
        if (found)
            return found;
    }
    return 0;
}
