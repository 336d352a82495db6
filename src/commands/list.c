/* list and ptx. */
#include "commands/command.h"

#include "session/arguments.h"
#include "session/define.h"
#include "session/workspace.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- list ---- */

static void add_row(json_t *rows, const char *group, const char *name, struct text *declaration,
                    const char *about)
{
    json_array_append_new(rows, json_pack("{ss so so so}", "group", group, "name", json_text(name),
                                          "declaration", json_take(declaration), "about",
                                          json_text(about)));
}

static void describe_symbol(const struct symbol *s, struct text *out)
{
    static const char *const memories[MEMORY_COUNT] = {"", "host ", "pinned ", "managed "};
    static const char *const words[] = {
        [SYMBOL_STREAM] = "stream", [SYMBOL_EVENT] = "event", [SYMBOL_TEXTURE] = "texture"};
    text_add(out, s->is_const ? "const " : "");
    if (s->kind == SYMBOL_ARRAY) {
        const struct array_info *info = &s->array->info;
        text_addf(out, "%s%s %s", memories[info->memory], type_name(info->type), s->name);
        for (unsigned d = 0; d < info->rank; d++)
            text_addf(out, "[%" PRIu64 "]", info->dims[d]);
    } else if (s->kind == SYMBOL_SCALAR) {
        text_addf(out, "%s %s", s->is_shape ? "dim3" : type_name(s->type), s->name);
        for (unsigned part = 0; s->is_set && part < s->type.parts; part++) {
            text_add(out, part ? ", " : s->type.parts > 1 ? " = {" : " = ");
            scalar_format(out, s->type.scalar, &s->parts[part]);
        }
        text_add(out, s->is_set && s->type.parts > 1 ? "}" : "");
    } else {
        text_addf(out, "%s %s", words[s->kind], s->name);
        if (s->count)
            text_addf(out, "[%u]", s->count);
    }
}

/* All before its body, on one line. */
static void describe_definition(const struct definition *d, struct text *out)
{
    struct outline outline;
    definition_outline(d, &outline);
    text_free(&outline.names);
    struct lexer lexer = {.rest = d->kind == OUTLINE_TYPE && !outline.has_body ? outline.at
                                                                               : outline.head};
    uint32_t end = lexer.rest.begin;
    for (struct token t; (t = lex_solid(&lexer)).kind != TOKEN_END && !token_is(t, ";");
         end = t.at.end) {
        text_addf(out, "%s%.*s", t.at.begin > end ? " " : "",
                  (int)MIN(strcspn(span_text(t.at), "\n"), (size_t)span_length(t.at)),
                  span_text(t.at));
        if (t.kind == TOKEN_DIRECTIVE)
            break;
    }
}

static void list_all(struct session *session)
{
    const struct workspace *workspace = session->workspace;
    json_t *rows = json_array();
    struct text text = {0};
    for (size_t i = 0; i < workspace->program.definitions.count; i++) {
        const struct definition *d = workspace->program.definitions.at[i];
        if (d->kind == OUTLINE_VARIABLE && symbol_find(session, d->names))
            continue; /* a constant of the shell's */
        describe_definition(d, &text);
        add_row(rows, "Device code", d->names, &text, "");
    }
    for (size_t i = 0; i < workspace->symbols.count; i++) {
        describe_symbol(workspace->symbols.at[i], &text);
        add_row(rows, "In the shell", workspace->symbols.at[i]->name, &text, "");
    }
    emit(session, "names", json_pack("{so}", "names", rows));
}

static bool list_one(struct call *call, const char *name)
{
    const struct definitions *all = &call->session->workspace->program.definitions;
    const struct symbol *symbol = symbol_find(call->session, name);
    bool found = false;
    for (size_t i = 0; i < all->count; i++) {
        const struct source *source = &all->at[i]->source;
        if (!definition_declares(all->at[i], name))
            continue;
        found = true;
        emit(call->session, "code",
             json_pack("{so so sI so}", "name", json_text(name), "file", json_text(source->name),
                       "line", (json_int_t)source->first_line, "text", json_text(source->text)));
    }
    if (symbol && !found) {
        struct text text = {0};
        describe_symbol(symbol, &text);
        emit(call->session, "code",
             json_pack("{so so}", "name", json_text(name), "text", json_take(&text)));
    }
    return found || symbol || unknown_name(call->session, call->args, name, call->err);
}

static bool list_run(struct call *call)
{
    bool ok = define_changed_files(call->session, call->err);
    if (ok && call->word_count == 0)
        list_all(call->session);
    for (size_t i = 0; ok && i < call->word_count; i++)
        ok = list_one(call, call->words[i]);
    return ok;
}

const struct command cmd_list = {
    .name = "list",
    .usage = "list [NAME]...",
    .group = GROUP_CODE,
    .syntax = SYNTAX_WORDS,
    .most_words = SIZE_MAX,
    .help = "Shows the code of a kernel or of any other definition, with the line numbers that "
            "findings use. Alone, it lists all that is declared.",
    .example = "__global__ void zero(int *x) { x[threadIdx.x] = 0; }\nint x[4]\nlist\nlist zero",
    .run = list_run,
};

/* ---- ptx ---- */

/* A kernel's PTX runs from the line that names it as an entry to a brace that stands alone. */
static void emit_ptx(struct session *session, const struct kernel *kernel, const char *ptx)
{
    char *heading = xasprintf(".entry %s(", kernel->symbol);
    const char *line = strstr(ptx, heading);
    struct text shown = {0};
    while (line && line > ptx && line[-1] != '\n')
        line--;
    for (size_t length; line && *line; line += length + (line[length] != '\0')) {
        length = strcspn(line, "\n");
        if (length && !starts_with(line + strspn(line, " \t"), ".loc\t"))
            text_addf(&shown, "%.*s\n", (int)length, line);
        if (*line == '}')
            break;
    }
    emit(session, "code",
         json_pack("{so ss so}", "name", json_text(kernel->name), "language", "ptx", "text",
                   json_take(&shown)));
    free(heading);
}

static bool show_ptx(struct call *call, const struct kernel *kernel, bool debug)
{
    struct response response;
    if (!remote_call(call->session,
                     &(struct request){REQUEST_PTX, kernel->module->id, .debug_build = debug},
                     &response, call->err))
        return false;
    emit_ptx(call->session, kernel, arena_string(&call->ev->arena, response.bytes, response.size));
    return true;
}

static bool show_current_ptx(struct call *call, bool debug)
{
    const char *current = call->session->workspace->settings.call;
    struct source source = {"the current launch", current, 1, false};
    struct kernel_call kernel;
    struct packed_call packed = {0};
    if (!current)
        return fail(call->err, "there has been no launch yet") ||
               hint(call->err, "Name a kernel: `ptx add`.");
    struct parser p = evaluator_parser(call->ev, source_span(&source));
    bool ok = parse_kernel_name(&p, &kernel) && parse_kernel_args(&p, &kernel) &&
              call_pack(call->ev, &kernel, &packed) && show_ptx(call, packed.kernel, debug);
    packed_call_free(&packed);
    return ok;
}

static bool ptx_run(struct call *call)
{
    struct kernel_call named;
    const struct module *module;
    bool debug = parser_accept(call->p, "-");
    if ((debug && !parser_expect(call->p, "G")) || !define_changed_files(call->session, call->err))
        return false;
    if (call->p->token.kind == TOKEN_END)
        return show_current_ptx(call, debug);
    if (!parse_kernel_name(call->p, &named) || !parser_expect_end(call->p))
        return false;
    if (named.template_args) {
        const struct kernel *kernel = kernel_instance(
            call->session,
            arena_string(&call->ev->arena, span_text(named.at), span_length(named.at)), call->err);
        return kernel && show_ptx(call, kernel, debug);
    }
    if (!module_with_kernel(call->session, named.name, &module, call->err))
        return false;
    if (!module && !program_find(call->session, named.name))
        return unknown_name(call->session, named.at, named.name, call->err);
    if (!module)
        return fail_at(call->err, named.at, "%s has no PTX of its own", named.name) ||
               hint(call->err,
                    "Name a kernel. A template needs its arguments, as in `ptx %s<float>`.",
                    named.name);
    for (size_t k = 0; k < module->kernel_count; k++)
        if (kernel_is_called(&module->kernels[k], named.name) &&
            !show_ptx(call, &module->kernels[k], debug))
            return false;
    return true;
}

const struct command cmd_ptx = {
    .name = "ptx",
    .usage = "ptx [-G] [KERNEL]",
    .group = GROUP_CODE,
    .syntax = SYNTAX_CODE,
    .help = "Shows the PTX, the portable assembly language, that the compiler made of a kernel: by "
            "default, the current "
            "launch's. With `-G` it is the unoptimised build, which the checks run. See also `help "
            "PTX`.",
    .example = "__global__ void twice(float *x) { x[threadIdx.x] *= 2; }\nptx twice",
    .complete = complete_definitions,
    .run = ptx_run,
};
