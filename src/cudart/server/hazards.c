/* The host's mistakes with pointers, which are caught as faults.
 *
 * Pinned and managed memory that queued work uses is protected until the host has waited for that
 * work. A page is protected whole, so each fault is then judged by its byte. */
#include "cudart/server/server.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_HAZARDS = 256, MOST_FOR_A_LAUNCH = 32, ACCESSES_WATCHED = 4096 };

/* ---- Keeping the list ---- */

void hazard_add(struct server *server, const struct task *task, struct hazard hazard)
{
    hazard.kernel = task->name;
    hazard.at = task->at;
    hazard.stream = task->stream;
    hazard.tick = task->tick;
    for (size_t i = 0; i < server->memory.hazards.count; i++) {
        struct hazard *old = &server->memory.hazards.at[i];
        if (old->allocation == hazard.allocation && old->begin == hazard.begin &&
            old->end == hazard.end && old->written == hazard.written &&
            old->stream == hazard.stream) {
            *old = hazard;
            return;
        }
    }
    if (server->memory.hazards.count < MOST_HAZARDS) {
        ARENA_PUSH(&server->arena, &server->memory.hazards, hazard);
        server->memory.hazards_changed = true;
    } else {
        report_remark(
            server, hazard.at,
            "this was not fully checked: the host's early use of pinned or managed memory "
            "is watched for in only %d stretches between waits",
            MOST_HAZARDS);
    }
}

static void drop(struct server *server, size_t index)
{
    VEC_REMOVE(&server->memory.hazards, index);
    server->memory.hazards_changed = true;
}

void hazards_forget(struct server *server, const struct allocation *allocation)
{
    for (size_t i = server->memory.hazards.count; i-- > 0;)
        if (server->memory.hazards.at[i].allocation == allocation)
            drop(server, i);
}

/* The recorder protects managed memory only if it may read it too. */
void hazards_note_unwatched(struct server *server)
{
    for (size_t i = 0; i < server->memory.hazards.count && !server->reports.finding_count; i++) {
        const struct hazard *hazard = &server->memory.hazards.at[i];
        const struct array_info *array = &hazard->allocation->array.info;
        if (hazard->kernel && hazard->written && hazard->allocation->unknown &&
            array->memory == MEMORY_MANAGED)
            report_remark(server, hazard->at,
                          "%s writes %s, and the program does not wait for that. Before the host "
                          "reads it, call cudaDeviceSynchronize()",
                          hazard->kernel, array->name);
    }
}

/* ---- Protecting pages ---- */

struct pages {
    uint64_t begin, end; /* offsets */
};

/* A system call that meets a protected page fails, and gives no fault to be judged. So a page is
 * left open if it is only partly a hazard, unless that part is a result that would otherwise go
 * unwatched: a kernel's, of which little is seen, or a short copy's. */
static struct pages pages_of(const struct hazard *hazard)
{
    uint64_t page = sysconf(_SC_PAGESIZE);
    bool outwards = hazard->written && (hazard->kernel || hazard->end - hazard->begin < 2 * page);
    bool to_end = outwards || hazard->end == hazard->allocation->array.size;
    return (struct pages){outwards ? hazard->begin / page * page : ROUND_UP(hazard->begin, page),
                          to_end ? ROUND_UP(hazard->end, page) : hazard->end / page * page};
}

static void protect(struct server *server, const struct allocation *allocation, struct pages pages,
                    int protection)
{
    if (pages.begin < pages.end)
        client_send(server,
                    (struct server_request){SERVER_PROTECT, allocation->array.address + pages.begin,
                                            pages.end - pages.begin, .value = protection});
}

void hazards_enforce(struct server *server)
{
    for (size_t i = server->memory.hazards.count; i-- > 0;)
        if (engine_has_waited(server->device, server->memory.hazards.at[i].stream,
                              server->memory.hazards.at[i].tick))
            drop(server, i);
    if (!server->memory.hazards_changed)
        return;
    server->memory.hazards_changed = false;

    for (size_t i = 0; i < server->device->arrays.count; i++) {
        struct allocation *allocation = allocation_of(server->device->arrays.at[i]);
        if (allocation->guarded)
            protect(server, allocation, (struct pages){0, allocation->array.size},
                    PROT_READ | PROT_WRITE);
        allocation->guarded = false;
    }
    for (int written = 0; written <= 1; written++) { /* the stricter last, for a page with both */
        for (size_t i = 0; i < server->memory.hazards.count; i++) {
            const struct hazard *hazard = &server->memory.hazards.at[i];
            if (hazard->written == written)
                protect(server, hazard->allocation, pages_of(hazard),
                        written ? PROT_NONE : PROT_READ);
            hazard->allocation->guarded = true;
        }
    }
}

/* ---- Watching a launch ---- */

static void note_bytes(struct hazard_watch *watch, uint64_t address, uint64_t size, bool written)
{
    struct allocation *allocation = memory_at(watch->server, address);
    if (!allocation || !allocation->shared)
        return;
    uint64_t begin = address - allocation->array.address,
             end = MIN(begin + size, allocation->array.size);
    size_t alike = 0;
    for (size_t i = watch->seen.count; i-- > 0;) {
        struct hazard *old = &watch->seen.at[i];
        if (old->allocation != allocation || old->written != written)
            continue;
        if (begin <= old->end && end >= old->begin) {
            old->begin = MIN(old->begin, begin);
            old->end = MAX(old->end, end);
            return;
        }
        alike++;
    }
    if (alike < MOST_FOR_A_LAUNCH)
        VEC_PUSH(&watch->seen, (struct hazard){allocation, begin, end, .written = written});
}

/* The first few accesses are enough, as the host seldom skips the start of a result. */
void hazard_on_access(void *self, const struct warp *warp, const struct access *access)
{
    (void)warp;
    struct hazard_watch *watch = self;
    bool written = access->kind != ACCESS_LOAD;
    if (access->space != SPACE_GLOBAL || watch->accesses[written] == ACCESSES_WATCHED)
        return;
    watch->accesses[written]++;
    FOR_LANES (lane, access->lanes)
        note_bytes(watch, access->addresses[lane], access->size, written);
}

/* ---- Faults ---- */

/* A finding, as yet with no cause, about the host's access at OFFSET. */
static struct finding about_access(const struct allocation *allocation, uint64_t offset,
                                   bool is_write)
{
    const struct array_info *info = &allocation->array.info;
    struct finding finding = {
        .actor.access = is_write ? ACCESS_STORE : ACCESS_LOAD,
        .object = {.memory = info->memory, .offset = offset, .size = allocation->array.size}};
    struct text element = {0};
    if (allocation->array.size == type_size(info->type) || (info->opaque && offset == 0))
        text_add(&element, info->name);
    else if (!info->opaque)
        array_format_element(&element, info, (int64_t)(offset / type_size(info->type)));
    SET_STRING(finding.object.element, "%s", text_string(&element));
    SET_STRING(finding.object.name, "%s", info->name);
    text_free(&element);
    if (allocation->made_at)
        finding.other_at = *allocation->made_at;
    return finding;
}

/* Report the access if it is a mistake. Either way, its page is open until the next call. */
static void judge(struct server *server, const struct allocation *allocation, uint64_t offset,
                  bool is_write)
{
    uint64_t page = sysconf(_SC_PAGESIZE), start = offset / page * page;
    protect(server, allocation, (struct pages){start, start + page}, PROT_READ | PROT_WRITE);
    server->memory.hazards_changed = true;
    for (size_t i = server->memory.hazards.count; i-- > 0;) {
        const struct hazard *hazard = &server->memory.hazards.at[i];
        if (hazard->allocation == allocation && offset >= hazard->begin && offset < hazard->end &&
            (hazard->written || is_write)) {
            struct finding finding = about_access(allocation, offset, is_write);
            finding.cause = CAUSE_HOST_DID_NOT_WAIT;
            finding.other_at = *hazard->at;
            finding.other.access = hazard->written ? ACCESS_STORE : ACCESS_LOAD;
            SET_STRING(finding.other.kernel, "%s", hazard->kernel ? hazard->kernel : "");
            report_finding(server, &finding);
            drop(server, i);
            return;
        }
    }
}

/* The C library keeps a block's size just before it, and looks there to free it. */
static bool report_wrong_free(struct server *server, uint64_t address)
{
    enum { HEADER = 2 * sizeof(size_t) };
    const struct allocation *next = memory_at(server, ROUND_UP(address, HEADER));
    if (!next || next->allocator == BY_REGISTERING || address >= next->array.address ||
        memory_at(server, address))
        return false;
    struct finding finding = about_access(next, 0, false);
    finding.cause = CAUSE_HOST_FREES;
    SET_STRING(finding.text, "%s", next->allocator == BY_HOST_ALLOC ? "cudaFreeHost" : "cudaFree");
    report_finding(server, &finding);
    return true;
}

/* It succeeds if the access can be tried again. */
bool api_gridsh_fault(struct server *server, const void *address, int is_write)
{
    if (report_wrong_free(server, (uintptr_t)address))
        return client_stop(server);
    /* On a GPU, a page that is protected may hold more than the arrays that we know of. */
    if (server->playback.call && server->playback.call->status == cudaSuccess &&
        !memory_at(server, (uintptr_t)address))
        return true;
    const struct allocation *allocation = memory_at(server, (uintptr_t)address);
    if (!allocation)
        allocation = memory_freed_at(server, (uintptr_t)address);
    if (!allocation)
        allocation = memory_near(server, (uintptr_t)address);
    if (!allocation || !memory_is_ours(server, (uintptr_t)address)) {
        report_crash(server);
        client_ask(server, (struct server_request){.kind = SERVER_FLUSH}, -1);
        return refuse_quietly(server, cudaErrorIllegalAddress);
    }
    uint64_t offset = (uintptr_t)address - allocation->array.address, page = sysconf(_SC_PAGESIZE);
    if (allocation->array.device && allocation->shared &&
        offset < ROUND_UP(allocation->array.size, page)) {
        judge(server, allocation, offset, is_write);
        return true;
    }
    struct finding finding = about_access(allocation, offset, is_write);
    finding.cause = allocation->shared ? CAUSE_HOST_OVERRUNS : CAUSE_HOST_USES_DEVICE;
    if (!allocation->array.device) {
        finding.cause = CAUSE_HOST_USES_FREED;
        finding.other_at = *allocation->freed_at;
    }
    report_finding(server, &finding);
    return client_stop(server);
}
