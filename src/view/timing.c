#include "view/timing.h"

#include "view/figures.h"

#include <math.h>
#include <stdlib.h>

void put_bar(struct view *view, enum style style, double share, unsigned width)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    unsigned steps = view->ascii ? 1 : COUNT(eighths);
    unsigned length = share > 0 ? (unsigned)fmax(round(fmin(share, 1) * width * steps), 1) : 0;
    struct text bar = {0};
    for (unsigned i = 0; i < length / steps; i++)
        text_add(&bar, view->ascii ? "#" : "█");
    put(view, style, "%s%s", text_string(&bar), eighths[length % steps]);
    text_free(&bar);
}

void put_time_cell(struct view *view, enum style style, const json_t *figures)
{
    struct text time = {0};
    text_add(&time, get_flag(figures, "time_partial") ? ">" : "");
    format_time(&time, get_number(figures, "time_us"));
    put(view, style, "%*s", TIME_WIDTH, time.at);
    text_free(&time);
}

/* End a remark on a line of its own, and free its TEXT. */
static void put_remark(struct view *view, enum style style, struct text *text)
{
    put_paragraph(view, 2, style, "%s", text->at);
    text_free(text);
}

/* ---- time ---- */

static void put_spread(struct view *view, const json_t *event)
{
    struct text line = {0};
    if (json_object_get(event, "repeats")) {
        text_addf(&line, "median of %lld repeats, half of them from ",
                  get_integer(event, "repeats"));
        format_time(&line, get_number(event, "low_us"));
        text_add(&line, " to ");
        format_time(&line, get_number(event, "high_us"));
    } else {
        text_add(&line, "from the simulator's model");
    }
    text_addf(&line, "; %s cache", get_string(event, "cache"));
    if (*get_string(event, "time_limit"))
        text_addf(&line, "; limited by %s", get_string(event, "time_limit"));
    put_remark(view, STYLE_FAINT, &line);
}

static void format_quantity(struct text *out, double amount, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t prefix = 0;
    for (; amount >= 999.5 && prefix + 1 < COUNT(prefixes); prefix++)
        amount /= 1000;
    text_addf(out, "%.3g %s%s", amount, prefixes[prefix], unit);
}

static const struct rate {
    const char *label, *unit, *amount, *per_second, *share;
} rates[] = {
    {"memory", "B", "bytes", "bytes_per_second", "bandwidth_share"},
    {"arithmetic", "FLOP", "flops", "flops_per_second", "flops_share"},
};

static void put_rate(struct view *view, const json_t *event, const struct rate *rate)
{
    struct text amount = {0}, speed = {0};
    double share = get_number(event, rate->share);
    format_quantity(&amount, get_number(event, rate->amount), rate->unit);
    format_quantity(&speed, get_number(event, rate->per_second), rate->unit);
    put(view, STYLE_PLAIN, "  %-10s %11s", rate->label, amount.at);
    put(view, STYLE_FAINT, " (%s)", get_flag(event, "sampled") ? "sampled" : "counted");
    put(view, STYLE_STRONG, " %11s/s", speed.at);
    if (json_object_get(event, rate->share)) {
        put(view, STYLE_PLAIN, " %4.*f%% of peak ", share < 0.0995, share * 100);
        put_meter(view, STYLE_CODE, share, 16);
    }
    put(view, STYLE_PLAIN, "\n");
    text_free(&amount);
    text_free(&speed);
}

static void put_cautions(struct view *view, const json_t *event)
{
    struct text line = {0};
    if (get_flag(event, "overhead_dominates")) {
        text_add(&line, "Launch overhead dominates: an empty kernel takes ");
        format_time(&line, get_number(event, "overhead_us"));
        text_add(&line, ". To see the kernel's own speed, give it more data.");
    } else if (get_number(event, "bandwidth_share") > 1 &&
               streq(get_string(event, "cache"), "warm")) {
        text_add(&line, "This beats the memory's peak because the data stays in the cache. Try "
                        "`time cold`.");
    } else if (json_is_false(json_object_get(event, "steady"))) {
        text_add(&line, "The times did not settle. Another program may be using the GPU.");
    }
    if (line.length)
        put_remark(view, STYLE_PLAIN, &line);
}

void render_time(struct view *view, const json_t *event)
{
    put_launch(view, event);
    put_spread(view, event);
    for (size_t i = 0; i < COUNT(rates); i++)
        if (get_number(event, rates[i].amount) > 0)
            put_rate(view, event, &rates[i]);
    put_cautions(view, event);
}

/* ---- compare ---- */

static bool on_cpu(const json_t *entry)
{
    return streq(get_string(entry, "device"), "cpu");
}

/* Launches of one kernel are told apart by their shapes. */
static char *label_of(const json_t *entries, const json_t *entry)
{
    size_t i;
    const json_t *other;
    struct text label = {0};
    bool twin = false;
    json_array_foreach (entries, i, other)
        twin |= other != entry && streq(get_string(other, "kernel"), get_string(entry, "kernel"));
    text_addf(&label, "%s%s", on_cpu(entry) ? "cpu " : "", get_string(entry, "kernel"));
    for (size_t which = 0; twin && !on_cpu(entry) && which < 2; which++) {
        const char *key = which ? "block" : "grid";
        text_addf(&label, "%s%lld", which ? ", " : "<<<", get_item(entry, key, 0));
        for (size_t axis = 1; axis < 3; axis++)
            if (get_item(entry, key, axis) * get_item(entry, key, 2) > 1)
                text_addf(&label, "x%lld", get_item(entry, key, axis));
        text_add(&label, which ? ">>>" : "");
    }
    return text_take(&label);
}

static void put_verdict(struct view *view, const json_t *event)
{
    const json_t *entries = json_object_get(event, "entries"), *entry, *name;
    struct text line = {0};
    size_t i;
    bool overhead = false;
    if (get_flag(event, "agree")) {
        text_add(&line, "The results agree");
        json_array_foreach (json_object_get(json_array_get(entries, 1), "compared"), i, name)
            text_addf(&line, "%s%s", i ? ", " : " in ", json_string_value(name));
        text_add(&line, ".");
        put_remark(view, STYLE_GOOD, &line);
    }
    json_array_foreach (entries, i, entry) {
        overhead |= get_flag(entry, "overhead_dominates");
        if (on_cpu(entry) && !line.length) {
            text_addf(&line,
                      "The CPU ran on one core, built with %s. A kernel's time leaves out "
                      "copying the arrays (",
                      get_string(entry, "flags"));
            format_bytes(&line, get_number(entry, "array_bytes"));
            text_add(&line, ") to the GPU and back. ");
        }
    }
    if (overhead)
        text_add(&line,
                 "Launch overhead dominates here; more data would show the kernels' own speed.");
    if (line.length)
        put_remark(view, STYLE_FAINT, &line);
}

void render_compare(struct view *view, const json_t *event)
{
    enum { LONGEST_LABEL = 32, FIGURES = TIME_WIDTH + 25, SHORTEST_BAR = 8, LONGEST_BAR = 40 };
    const json_t *entries = json_object_get(event, "entries"), *entry;
    size_t i, widest = 0;
    double slowest = 0, fastest = INFINITY;
    json_array_foreach (entries, i, entry) {
        char *label = label_of(entries, entry);
        widest = MIN(MAX(widest, strlen(label)), LONGEST_LABEL);
        slowest = fmax(slowest, get_number(entry, "time_us"));
        if (get_flag(entry, "agrees"))
            fastest = fmin(fastest, get_number(entry, "time_us"));
        free(label);
    }
    int room = (int)view_width(view) - 1 - (int)widest - FIGURES;
    json_array_foreach (entries, i, entry) {
        char *label = label_of(entries, entry);
        double time = get_number(entry, "time_us"), speedup = get_number(entry, "speedup");
        bool best = time == fastest;
        put(view, STYLE_STRONG, "%-*s", (int)widest, label);
        if (strlen(label) > widest)
            put(view, STYLE_PLAIN, "\n%*s", (int)widest, "");
        put_time_cell(view, STYLE_PLAIN, entry);
        put(view, STYLE_FAINT, " (%s)%*s", get_string(entry, "time_kind"),
            (int)(strlen("estimated") - strlen(get_string(entry, "time_kind"))), "");
        if (get_flag(entry, "agrees"))
            put(view, best ? STYLE_STRONG : STYLE_PLAIN, " %8.*fx  ",
                speedup >= 100   ? 0
                : speedup >= 10  ? 1
                : speedup >= 0.1 ? 2
                                 : 4,
                speedup);
        else
            put(view, STYLE_BAD, " %9s  ", "differs");
        put_bar(view, best ? STYLE_GOOD : STYLE_CODE, time / slowest,
                MIN(MAX(room, SHORTEST_BAR), LONGEST_BAR));
        put(view, STYLE_PLAIN, "\n");
        free(label);
    }
    put_verdict(view, event);
}
