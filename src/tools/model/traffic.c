/* The traffic model: what each request of a sample costs L1, L2 and memory.
 *
 * The sample runs one block at a time, and its warps in long turns, so a simulated cache would see
 * the wrong order. The model uses reuse distances instead. A direct-mapped table remembers which
 * warp of the block last touched each line, and how many lines that warp had fetched by then. The
 * bytes that it has fetched since, times the warps that share a cache, stand for what has passed
 * through that cache meanwhile. If that exceeds the size of L1, or of L2, the line is gone from
 * there. A line that another warp of the block has read is always taken to be in L1.
 *
 * What misses is added up for each array, as orderly or scattered. model.c scales that to the
 * whole grid, and decides how much of it L2 can hold. */
#include "tools/model/traffic.h"

#include "tools/count/request.h"

#include <math.h>
#include <stdlib.h>

enum { LINE_SIZE = 128, LINE_SECTORS = LINE_SIZE / SECTOR_SIZE };
enum { CACHED_LINES = 16381, ATOMIC_SLICES = 1021 }; /* primes, so that no stride defeats them */

/* Latencies, in cycles. */
enum { CONSTANT_LATENCY = 10, SHARED_LATENCY = 23, L1_LATENCY = 33, L2_LATENCY = 270 };

static const double orderly_tags = 4, scattered_tags = 1.6; /* lines that L1 looks up in a cycle */
static const double port_sectors = 2;             /* that an SM reads from L2 in a cycle */
static const double port_stored_sectors = 1;      /* or writes */
static const double constant_replay = 2;          /* wavefronts for each further address */
static const double swap_wavefronts = 4;          /* for one round of a compare-and-swap loop */
static const double local_store_wavefronts = 6.5; /* it goes through to L2 */

/* One part of L2 serves all atomics on ATOMIC_SLICE bytes. It takes these cycles for a sector, and
 * for each turn that lanes take at one address. */
enum { ATOMIC_SLICE = 512 };
static const double atomic_sector = 1.25, integer_turn = 1.46, real_turn = 3.55;

/* What L2 spends on a line and on each of its sectors, in the time that it takes to read a byte. */
static const struct {
    double line, sector;
} l2_work[] = {[ACCESS_LOAD] = {19, 22}, [ACCESS_STORE] = {52, 38}, [ACCESS_ATOMIC] = {10, 80}};

struct cached_line {
    uint64_t line, block;
    uint32_t when; /* its warp's LINES_FETCHED */
    uint8_t warp;
    uint8_t loaded, stored; /* a bit for each sector */
};

struct atomic_slice {
    uint64_t slice, block;
    double cycles;
    bool contended; /* more than one block has used it */
};

/* The part of a request that falls in one line. */
struct piece {
    uint64_t line;
    unsigned sectors; /* a bit for each */
};

void traffic_free(struct traffic *traffic)
{
    free(traffic->lines);
    free(traffic->atomic_slices);
    free(traffic->arrays.at);
}

/* ---- The shape of a request ---- */

static unsigned split_into_lines(const struct access *access, struct piece *pieces)
{
    uint64_t sectors[WARP_SIZE];
    unsigned count = 0, sector_count = request_sectors(access, sectors);
    for (unsigned s = 0; s < sector_count; s++) {
        uint64_t line = sectors[s] / LINE_SECTORS;
        unsigned p = count;
        while (p > 0 && pieces[p - 1].line != line)
            p--;
        if (p == 0) {
            pieces[count++] = (struct piece){.line = line};
            p = count;
        }
        pieces[p - 1].sectors |= 1U << sectors[s] % LINE_SECTORS;
    }
    return count;
}

/* Whether the lines follow no steady stride: most second differences are beyond 2 either way. */
static bool is_scattered(const struct piece *pieces, unsigned count)
{
    unsigned irregular = 0;
    for (unsigned p = 2; p < count; p++) {
        uint64_t second_difference = pieces[p].line - 2 * pieces[p - 1].line + pieces[p - 2].line;
        irregular += second_difference + 2 > 4;
    }
    return irregular > 2 && irregular > count / 2;
}

/* The most lanes that name one address, among those whose address lies in [BEGIN, END). */
static unsigned most_alike(const struct access *access, uint64_t begin, uint64_t end)
{
    unsigned most = 0;
    for (lane_mask rest = access->lanes; rest;) {
        uint64_t address = access->addresses[FIRST_LANE(rest)];
        lane_mask alike = LANE_BIT(FIRST_LANE(rest));
        if (address >= begin && address < end) {
            FOR_LANES (lane, rest)
                alike |= access->addresses[lane] == address ? LANE_BIT(lane) : 0;
            most = MAX(most, LANE_COUNT(alike));
        }
        rest &= ~alike;
    }
    return most;
}

/* Whether an atomic on TYPE takes the slow way, as all but 32-bit and 64-bit integers do. */
static bool is_slow_type(enum ptx_type type)
{
    return type != PTX_U32 && type != PTX_S32 && type != PTX_B32 && type != PTX_U64 &&
           type != PTX_S64 && type != PTX_B64;
}

/* ---- Global memory ---- */

static struct array_traffic *array_at(struct traffic *traffic, const struct warp *warp,
                                      uint64_t address)
{
    const struct region *region = sim_region(warp->block->grid->sim, address);
    for (size_t i = 0; i < traffic->arrays.count; i++)
        if (traffic->arrays.at[i].region == region)
            return &traffic->arrays.at[i];
    if (!region)
        return NULL;
    bool on_host = region->array && region->array->memory == MEMORY_PINNED;
    VEC_PUSH(&traffic->arrays, (struct array_traffic){region, on_host, .lowest = UINT64_MAX});
    return &traffic->arrays.at[traffic->arrays.count - 1];
}

static void add_atomic(struct traffic *traffic, const struct warp *warp,
                       const struct access *access, struct piece piece)
{
    uint64_t begin = piece.line * LINE_SIZE, slice = begin / ATOMIC_SLICE;
    double turns = most_alike(access, begin, begin + LINE_SIZE);
    double cycles = __builtin_popcount(piece.sectors) * atomic_sector + (turns - 1) * integer_turn;
    if (is_slow_type(access->type))
        cycles = fmax(cycles, turns * real_turn);

    if (!traffic->atomic_slices)
        traffic->atomic_slices = xcalloc(ATOMIC_SLICES, sizeof *traffic->atomic_slices);
    struct atomic_slice *entry = &traffic->atomic_slices[slice % ATOMIC_SLICES];
    if (entry->slice != slice && entry->cycles > cycles) {
        entry->cycles -= cycles; /* a busy slice is not evicted by a rarely used one */
        return;
    }
    if (entry->slice != slice)
        *entry = (struct atomic_slice){.slice = slice, .block = warp->block->number};
    entry->contended |= entry->block != warp->block->number;
    entry->cycles += cycles;
}

double traffic_atomic_cycles(const struct traffic *traffic, double scale)
{
    double most = 0;
    for (size_t i = 0; traffic->atomic_slices && i < ATOMIC_SLICES; i++) {
        const struct atomic_slice *entry = &traffic->atomic_slices[i];
        most = fmax(most, entry->cycles * (entry->contended ? scale : 1));
    }
    return most;
}

/* Memory moves two sectors at a time. */
static unsigned with_partners(unsigned sectors)
{
    return sectors | (sectors & 5) << 1 | (sectors & 10) >> 1;
}

static double bytes_of(unsigned sectors)
{
    return __builtin_popcount(sectors) * SECTOR_SIZE;
}

struct global_request {
    const struct warp *warp;
    struct warp_traffic *own;
    const struct access *access;
    struct array_traffic *array;
    bool scattered;
};

/* What the block has done with a line. Sets *AGE to the bytes that the warp has fetched since it
 * last touched the line itself. A small array stays in L1 from one block to the next. */
static struct cached_line *look_up(struct traffic *traffic, const struct global_request *request,
                                   uint64_t line, double *age)
{
    const struct warp *warp = request->warp;
    struct cached_line *entry = &traffic->lines[line % CACHED_LINES];
    bool stays = (double)request->array->region->size <= traffic->chip->l1_size / 2;
    bool same_block = entry->block == warp->block->number;
    *age = 0;
    if (entry->line != line || (!same_block && !stays))
        *entry = (struct cached_line){.line = line};
    else if (same_block && entry->warp == warp->number && !stays)
        *age = (double)(request->own->lines_fetched - entry->when) * LINE_SIZE;
    entry->block = warp->block->number;
    entry->warp = warp->number;
    entry->when = request->own->lines_fetched;
    return entry;
}

static void add_demand(struct demand *demand, const struct global_request *request, unsigned fresh,
                       unsigned forgotten)
{
    *(request->scattered ? &demand->scattered : &demand->orderly) += bytes_of(fresh);
    demand->again += bytes_of(forgotten & ~fresh);
}

/* Returns the sectors of PIECE that go to L2. */
static unsigned add_piece(struct traffic *traffic, const struct global_request *request,
                          struct piece piece)
{
    const struct access *access = request->access;
    double age;
    struct cached_line *entry = look_up(traffic, request, piece.line, &age);
    unsigned forgotten = age * traffic->all_warps > traffic->chip->l2_size ? piece.sectors : 0;
    bool evicted = age * traffic->sm_warps > traffic->chip->l1_size;
    bool cached = access->kind == ACCESS_LOAD && access->order == ORDER_WEAK && !evicted;
    unsigned missed = cached ? piece.sectors & ~entry->loaded : piece.sectors;
    request->own->lines_fetched += access->kind == ACCESS_LOAD && (evicted || !entry->loaded);

    if (access->kind != ACCESS_STORE) {
        unsigned fresh = with_partners(piece.sectors) & ~with_partners(entry->loaded);
        add_demand(&request->array->read, request, fresh, forgotten);
        entry->loaded |= piece.sectors;
    }
    if (access->kind != ACCESS_LOAD) {
        unsigned fresh = with_partners(piece.sectors) & ~with_partners(entry->stored);
        add_demand(&request->array->written, request, fresh, forgotten);
        if (request->scattered) /* the rest of a sector must be read, to write a part of it */
            add_demand(&request->array->read, request, fresh & ~with_partners(entry->loaded), 0);
        entry->stored |= piece.sectors;
    }
    return missed;
}

static struct access_cost add_global(struct traffic *traffic, struct global_request request)
{
    enum { HOST_LATENCY = 2000 };
    const struct access *access = request.access;
    struct piece pieces[WARP_SIZE];
    unsigned count = split_into_lines(access, pieces);
    request.array = array_at(traffic, request.warp, access->addresses[FIRST_LANE(access->lanes)]);
    request.scattered = is_scattered(pieces, count);
    double lookups = count / (request.scattered ? scattered_tags : orderly_tags);
    struct access_cost cost = {fmax(lookups, request_wavefronts(access)), L1_LATENCY, false};
    if (request.array && access->kind != ACCESS_LOAD)
        request.array->stored += LANE_COUNT(access->lanes) * access->size;
    if (!traffic->lines)
        traffic->lines = xcalloc(CACHED_LINES, sizeof *traffic->lines);

    for (unsigned p = 0; request.array && p < count; p++) {
        request.array->lowest = MIN(request.array->lowest, pieces[p].line * LINE_SIZE);
        request.array->highest = MAX(request.array->highest, (pieces[p].line + 1) * LINE_SIZE);
        double sectors = __builtin_popcount(add_piece(traffic, &request, pieces[p]));
        if (sectors == 0)
            continue;
        bool on_host = request.array->on_host;
        cost.latency = on_host ? HOST_LATENCY : L2_LATENCY;
        cost.leaves_sm = !on_host;
        traffic->link_bytes += on_host ? sectors * SECTOR_SIZE : 0;
        traffic->l2_bytes += l2_work[access->kind].line + l2_work[access->kind].sector * sectors;
        traffic->port_cycles +=
            fmax(1, sectors / (access->kind == ACCESS_LOAD ? port_sectors : port_stored_sectors));
        if (access->kind == ACCESS_ATOMIC)
            add_atomic(traffic, request.warp, access, pieces[p]);
    }
    return cost;
}

/* ---- The other spaces ---- */

void traffic_break(struct warp_traffic *own)
{
    own->shared_loads = 0;
}

/* ptxas makes one wide load of several that share a base register and an aligned 16 bytes. */
static bool joins_earlier_load(struct warp_traffic *own, const struct instr *instr,
                               const struct access *access)
{
    enum { QUAD = 16 };
    if (instr->op != OP_LOAD || access->order != ORDER_WEAK || access->size >= QUAD)
        return false;
    uint64_t offset = instr->address->offset;
    FOR_LANES (lane, access->lanes)
        if ((access->addresses[lane] - offset) % QUAD)
            return false;
    uint64_t quad = (uint64_t)instr->address->base.row << 32 | (uint32_t)(offset / QUAD);
    for (unsigned i = 0; i < MIN(own->shared_loads, COUNT(own->shared_quads)); i++)
        if (own->shared_quads[i] == quad)
            return true;
    own->shared_quads[own->shared_loads++ % COUNT(own->shared_quads)] = quad;
    return false;
}

/* Shared memory has atomics for 32-bit integers. For other types ptxas writes a loop. */
static struct access_cost add_shared(struct warp_traffic *own, const struct instr *instr,
                                     const struct access *access)
{
    const double joined_wavefronts = 1.0 / 3;
    if (access->kind == ACCESS_LOAD && joins_earlier_load(own, instr, access))
        return (struct access_cost){joined_wavefronts, SHARED_LATENCY, false};
    double wavefronts = request_wavefronts(access);
    if (access->kind != ACCESS_ATOMIC)
        return (struct access_cost){wavefronts, SHARED_LATENCY, false};
    double turns = most_alike(access, 0, UINT64_MAX);
    if (is_slow_type(access->type) || access->size > BANK_WIDTH)
        return (struct access_cost){(wavefronts + turns - 1) * sqrt(turns) * swap_wavefronts,
                                    turns * 3 * SHARED_LATENCY, false};
    return (struct access_cost){wavefronts + turns - 1, SHARED_LATENCY, false};
}

struct access_cost traffic_add(struct traffic *traffic, const struct warp *warp,
                               struct warp_traffic *own, const struct access *access)
{
    const struct instr *instr = warp->path->pc;
    if (access->space == SPACE_GLOBAL)
        return add_global(traffic,
                          (struct global_request){.warp = warp, .own = own, .access = access});
    if (access->space == SPACE_SHARED)
        return add_shared(own, instr, access);
    if (access->space == SPACE_PARAM || ptx_has(instr->statement, MOD(PARAM)))
        return (struct access_cost){0}; /* arguments travel in registers */

    /* Both of these serve one address at a time: local memory interleaves the lanes' words. */
    double different = request_addresses(access);
    if (access->space == SPACE_CONST)
        return (struct access_cost){(different - 1) * constant_replay,
                                    different > 1 ? CONSTANT_LATENCY : 0, false};
    double words = different * ceil((double)access->size / BANK_WIDTH);
    return (struct access_cost){words * (access->kind == ACCESS_LOAD ? 1 : local_store_wavefronts),
                                L1_LATENCY, false};
}
