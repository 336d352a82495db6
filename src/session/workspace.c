#include "session/workspace.h"

#include "session/arrays.h"
#include "session/queue.h"

#include <stdlib.h>

#define RESERVED_WORDS "if else for while do break continue sizeof true false NULL nullptr return"

struct workspace *workspace_new(void)
{
    struct workspace *workspace = xcalloc(1, sizeof *workspace);
    workspace->settings = settings_default();
    return workspace;
}

static void symbol_free(struct session *session, struct symbol *symbol)
{
    if (symbol->kind == SYMBOL_ARRAY)
        array_destroy(session, symbol->array);
    else if (symbol->kind == SYMBOL_TEXTURE)
        remote_release(session, symbol->id);
    for (uint32_t id = symbol->id; id < symbol->id + MAX(symbol->count, 1); id++) {
        if (symbol->kind == SYMBOL_STREAM)
            session->streams_taken.at[id] = false;
        else if (symbol->kind == SYMBOL_EVENT)
            session->events.at[id].taken = false;
    }
    text_free(&symbol->recipe);
    free(symbol);
}

void workspace_free(struct session *session, struct workspace *workspace)
{
    while (workspace->symbols.count)
        symbol_free(session, workspace->symbols.at[--workspace->symbols.count]);
    free(workspace->symbols.at);
    program_free(session, &workspace->program);
    settings_free(&workspace->settings);
    free(workspace);
}

static struct symbol *find_from(const struct workspace *workspace, size_t first, const char *name)
{
    for (size_t i = workspace->symbols.count; i-- > first;)
        if (streq(workspace->symbols.at[i]->name, name))
            return workspace->symbols.at[i];
    return NULL;
}

struct symbol *symbol_find(const struct session *session, const char *name)
{
    return find_from(session->workspace, 0, name);
}

bool symbol_name_is_free(const struct session *session, const char *name, struct diag *err)
{
    if (strlen(name) >= MAX_NAME)
        return fail(err, "a name has at most %d characters", MAX_NAME - 1);
    if (among(name, strlen(name), RESERVED_WORDS))
        return fail(err, "'%s' is a word of the language, and cannot be a name", name);
    if (program_variable(session, name))
        return fail(err, "'%s' is already a variable in device code", name) ||
               hint(err, "Assign to it with `%s = ...`, or remove it with `free %s`.", name, name);
    return true;
}

static void discard(struct session *session, size_t index)
{
    struct workspace *workspace = session->workspace;
    struct symbol *symbol = workspace->symbols.at[index];
    VEC_REMOVE(&workspace->symbols, index);
    workspace->scope -= index < workspace->scope;
    symbol_free(session, symbol);
}

bool symbol_remove(struct session *session, struct symbol *symbol, struct diag *err)
{
    struct workspace *workspace = session->workspace;
    struct array *array = symbol->kind == SYMBOL_ARRAY ? symbol->array : NULL;
    bool ok = symbol->kind == SYMBOL_SCALAR || queue_settle(session, err);
    for (size_t i = workspace->symbols.count; array && i-- > 0;)
        if (workspace->symbols.at[i]->kind == SYMBOL_TEXTURE &&
            workspace->symbols.at[i]->array == array)
            discard(session, i);
    for (size_t i = workspace->symbols.count; i-- > 0;)
        if (workspace->symbols.at[i] == symbol)
            return discard(session, i), ok;
    return ok;
}

bool symbol_declare(struct session *session, const struct symbol *symbol, struct diag *err)
{
    struct workspace *workspace = session->workspace;
    struct symbol *old = find_from(workspace, workspace->scope, symbol->name);
    struct symbol *fresh = xmalloc(sizeof *fresh);
    *fresh = *symbol;
    VEC_PUSH(&workspace->symbols, fresh);
    return !old || symbol_remove(session, old, err);
}

void symbol_add_to_recipe(struct session *session, const char *name, struct span statement)
{
    enum { LONGEST = 1 << 16 }; /* after which only the beginning is followed */
    struct symbol *symbol = symbol_find(session, name);
    if (symbol && symbol->recipe.length < LONGEST)
        text_addf(&symbol->recipe, "%.*s\n", SPAN_ARGS(statement));
}

const char *symbol_kind_name(const struct symbol *symbol)
{
    static const char *const names[] = {"a scalar", "an array", "a stream", "an event",
                                        "a texture"};
    return names[symbol->kind];
}

size_t scope_enter(struct session *session)
{
    struct workspace *workspace = session->workspace;
    size_t outer = workspace->scope;
    workspace->scope = workspace->symbols.count;
    return outer;
}

bool scope_leave(struct session *session, size_t outer, struct diag *err)
{
    struct workspace *workspace = session->workspace;
    bool ok = true;
    while (workspace->symbols.count > workspace->scope)
        ok &= symbol_remove(session, workspace->symbols.at[workspace->symbols.count - 1], err);
    workspace->scope = MIN(outer, workspace->symbols.count);
    return ok;
}

/* ---- Numbers for streams and events: the lowest that are free, from 1 ---- */

uint32_t streams_create(struct session *session, uint32_t count)
{
    uint32_t first = 1;
    for (uint32_t id = first; id < first + count; id++) {
        while (session->streams_taken.count <= id)
            VEC_PUSH(&session->streams_taken, false);
        first = session->streams_taken.at[id] ? id + 1 : first;
    }
    for (uint32_t id = first; id < first + count; id++)
        session->streams_taken.at[id] = true;
    return first;
}

uint32_t events_create(struct session *session, uint32_t count)
{
    uint32_t first = 1;
    for (uint32_t id = first; id < first + count; id++) {
        while (session->events.count <= id)
            VEC_PUSH(&session->events, (struct event_record){0});
        first = session->events.at[id].taken ? id + 1 : first;
    }
    for (uint32_t id = first; id < first + count; id++)
        session->events.at[id] = (struct event_record){.taken = true};
    return first;
}

void stream_format(const struct session *session, uint32_t stream, struct text *out)
{
    const struct workspace *workspace = session->workspace;
    for (size_t i = 0; stream && i < workspace->symbols.count; i++) {
        const struct symbol *s = workspace->symbols.at[i];
        if (s->kind != SYMBOL_STREAM || stream < s->id || stream >= s->id + MAX(s->count, 1))
            continue;
        text_add(out, s->name);
        if (s->count)
            text_addf(out, "[%u]", stream - s->id);
        return;
    }
    text_addf(out, "%u", stream);
}
