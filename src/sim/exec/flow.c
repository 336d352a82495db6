/* The order in which the parted lanes of a warp take their turns.
 *
 * The lanes at the lowest rank run first, and pause on reaching the rank at which others wait. So
 * they meet as soon as they can, provided that each basic block ranks after all that lead to it,
 * back edges apart, and what follows a loop ranks after the whole of the loop. The order in which
 * the compiler lays code out promises neither. */
#include "sim/exec/build.h"

#include <stdlib.h>

enum visit { UNSEEN, OPEN, CLOSED };

struct node {
    uint32_t first, end; /* its instructions */
    VEC(struct node *) successors, predecessors, latches;
    enum visit visit;
    size_t next_successor;
    uint32_t unranked;         /* forward edges into it from blocks that have no rank yet */
    uint32_t depth;            /* how many loops it is in, not counting the one that it heads */
    const struct node *header; /* of the last loop that it was found to be in */
};

struct graph {
    struct code *code;
    VEC(struct node) nodes;
    uint32_t *node_at; /* by instruction */
    VEC(struct node *) work;
};

static bool falls_through(const struct instr *instr)
{
    return instr->guard ||
           (instr->op != OP_BRANCH && instr->op != OP_RETURN && instr->op != OP_EXIT);
}

size_t instr_targets(const struct instr *instr, const struct instr ***targets)
{
    struct branch_table *table = (struct branch_table *)instr->data;
    if (instr->op != OP_BRANCH)
        return 0;
    *targets = instr->target ? (const struct instr **)&instr->target : table->targets;
    return instr->target ? 1 : table->count;
}

bool *code_block_starts(const struct code *code)
{
    bool *starts = xcalloc(code->instr_count + 1, sizeof *starts);
    starts[0] = true;
    for (size_t i = 0; i < code->instr_count; i++) {
        const struct instr **targets, *instr = &code->instrs[i];
        for (size_t j = instr_targets(instr, &targets); j-- > 0;)
            starts[targets[j] - code->instrs] = true;
        starts[i + 1] |= instr->op == OP_BRANCH || !falls_through(instr);
    }
    return starts;
}

static void find_nodes(struct graph *graph)
{
    bool *starts = code_block_starts(graph->code);
    for (uint32_t i = 0; i < graph->code->instr_count; i++) {
        if (i == 0 || starts[i])
            VEC_PUSH(&graph->nodes, (struct node){.first = i});
        graph->node_at[i] = graph->nodes.count - 1;
        graph->nodes.at[graph->nodes.count - 1].end = i + 1;
    }
    free(starts);
}

static void find_successors(struct graph *graph, struct node *node)
{
    const struct instr **targets, *last = &graph->code->instrs[node->end - 1];
    if (falls_through(last))
        VEC_PUSH(&node->successors, node + 1);
    for (size_t i = instr_targets(last, &targets); i-- > 0;)
        VEC_PUSH(&node->successors,
                 &graph->nodes.at[graph->node_at[targets[i] - graph->code->instrs]]);
}

/* A search in depth. An edge to a node that is still open goes back, and is taken out. */
static void find_back_edges(struct graph *graph)
{
    VEC_PUSH(&graph->work, graph->nodes.at);
    while (graph->work.count > 0) {
        struct node *node = graph->work.at[graph->work.count - 1];
        if (node->visit == UNSEEN)
            find_successors(graph, node);
        node->visit = OPEN;
        if (node->next_successor == node->successors.count) {
            node->visit = CLOSED;
            graph->work.count--;
            continue;
        }
        struct node *next = node->successors.at[node->next_successor];
        VEC_PUSH(&next->predecessors, node);
        if (next->visit == OPEN) {
            VEC_PUSH(&next->latches, node);
            VEC_REMOVE(&node->successors, node->next_successor);
            continue;
        }
        node->next_successor++;
        next->unranked++;
        if (next->visit == UNSEEN)
            VEC_PUSH(&graph->work, next);
    }
}

/* A loop is all that reaches one of its latches without passing its header. */
static void deepen_loop(struct graph *graph, struct node *header)
{
    header->header = header;
    for (size_t i = 0; i < header->latches.count; i++)
        VEC_PUSH(&graph->work, header->latches.at[i]);
    while (graph->work.count > 0) {
        struct node *node = graph->work.at[--graph->work.count];
        if (node->header == header)
            continue;
        node->header = header;
        node->depth++;
        for (size_t i = 0; i < node->predecessors.count; i++)
            VEC_PUSH(&graph->work, node->predecessors.at[i]);
    }
}

/* The deepest, which keeps each loop in one piece; and of those, the earliest. */
static struct node *take_best(struct graph *graph)
{
    struct node **best = graph->work.at;
    for (struct node **other = best; other < graph->work.at + graph->work.count; other++)
        if ((*other)->depth > (*best)->depth ||
            ((*other)->depth == (*best)->depth && *other < *best))
            best = other;
    struct node *node = *best;
    *best = graph->work.at[--graph->work.count];
    return node;
}

static void sort_topologically(struct graph *graph)
{
    uint32_t rank = 0;
    VEC_PUSH(&graph->work, graph->nodes.at);
    while (graph->work.count > 0) {
        struct node *node = take_best(graph);
        for (uint32_t i = node->first; i < node->end; i++)
            graph->code->instrs[i].rank = rank++;
        for (size_t i = 0; i < node->successors.count; i++)
            if (--node->successors.at[i]->unranked == 0)
                VEC_PUSH(&graph->work, node->successors.at[i]);
    }
}

void code_rank(struct code *code)
{
    struct graph graph = {.code = code, .node_at = xcalloc(code->instr_count, sizeof(uint32_t))};
    find_nodes(&graph);
    find_back_edges(&graph);
    for (size_t i = 0; i < graph.nodes.count; i++)
        deepen_loop(&graph, &graph.nodes.at[i]);
    sort_topologically(&graph);

    for (size_t i = 0; i < graph.nodes.count; i++) {
        free(graph.nodes.at[i].successors.at);
        free(graph.nodes.at[i].predecessors.at);
        free(graph.nodes.at[i].latches.at);
    }
    free(graph.nodes.at);
    free(graph.node_at);
    free(graph.work.at);
}
