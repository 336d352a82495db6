/* A sweep as a table with bars, as a grid when two things vary, and as CSV. */
#include "view/timing.h"

#include "view/figures.h"

#include <math.h>
#include <stdlib.h>

enum { CELL = TIME_WIDTH + 2 }; /* a time, a small bar, and the mark of the best */

struct sheet {
    struct view *view;
    const json_t *event, *points;
    size_t axes;
    unsigned widths[2]; /* of each axis's name and values */
    double slowest;
};

/* The caller frees it. */
static char *value_text(const json_t *value)
{
    return json_is_string(value)    ? xstrdup(json_string_value(value))
           : json_is_integer(value) ? xasprintf("%lld", json_integer_value(value))
                                    : xasprintf("%.15g", json_real_value(value));
}

static const json_t *item(const json_t *object, const char *key, size_t index)
{
    return json_array_get(json_object_get(object, key), index);
}

static void put_value(struct view *view, enum style style, unsigned width, const json_t *value)
{
    char *text = value_text(value);
    put(view, style, "%*s", (int)width, text);
    free(text);
}

static unsigned axis_width(const json_t *event, size_t axis)
{
    size_t i, widest = json_string_length(item(event, "names", axis));
    const json_t *value;
    json_array_foreach (item(event, "axes", axis), i, value) {
        char *text = value_text(value);
        widest = MAX(widest, strlen(text));
        free(text);
    }
    return widest + 2;
}

static void put_list(const struct sheet *sheet)
{
    struct view *view = sheet->view;
    int room = (int)view_width(view) - (int)(sheet->widths[0] + sheet->widths[1]) - TIME_WIDTH - 9;
    size_t i;
    const json_t *point;
    for (size_t axis = 0; axis < sheet->axes; axis++)
        put_value(view, STYLE_FAINT, sheet->widths[axis], item(sheet->event, "names", axis));
    put(view, STYLE_FAINT, "%*s\n", TIME_WIDTH, "time");
    json_array_foreach (sheet->points, i, point) {
        bool best = get_flag(point, "best");
        for (size_t axis = 0; axis < sheet->axes; axis++)
            put_value(view, best ? STYLE_STRONG : STYLE_PLAIN, sheet->widths[axis],
                      item(point, "values", axis));
        if (json_object_get(point, "failure")) {
            put(view, STYLE_BAD, "%*s  %s\n", TIME_WIDTH, "fails", get_string(point, "failure"));
            continue;
        }
        put_time_cell(view, best ? STYLE_STRONG : STYLE_PLAIN, point);
        put(view, STYLE_PLAIN, "  ");
        put_bar(view, best ? STYLE_GOOD : STYLE_CODE, get_number(point, "time_us") / sheet->slowest,
                MIN(MAX(room, 8), 48));
        put(view, STYLE_STRONG, "%s", best ? " best" : "");
        put(view, STYLE_PLAIN, "\n");
    }
}

static void put_cell(const struct sheet *sheet, const json_t *point)
{
    static const char *const levels[2][8] = {{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
                                             {" ", ".", ":", "-", "=", "+", "%", "#"}};
    struct view *view = sheet->view;
    bool best = get_flag(point, "best");
    if (json_object_get(point, "failure")) {
        put(view, STYLE_BAD, "%*s  ", TIME_WIDTH, "fails");
        return;
    }
    size_t level = (size_t)round(get_number(point, "time_us") / sheet->slowest * 7);
    put_time_cell(view, best ? STYLE_STRONG : STYLE_PLAIN, point);
    put(view, best ? STYLE_GOOD : STYLE_CODE, " %s", best ? "*" : levels[view->ascii][level]);
}

static void put_grid(const struct sheet *sheet)
{
    struct view *view = sheet->view;
    const json_t *across = item(sheet->event, "axes", 1), *entry;
    size_t i, columns = json_array_size(across);
    put_value(view, STYLE_FAINT, sheet->widths[0] + TIME_WIDTH, item(sheet->event, "names", 1));
    put(view, STYLE_PLAIN, "\n");
    put_value(view, STYLE_FAINT, sheet->widths[0], item(sheet->event, "names", 0));
    json_array_foreach (across, i, entry)
        put_value(view, STYLE_PLAIN, i ? CELL : TIME_WIDTH, entry);
    json_array_foreach (sheet->points, i, entry) {
        if (i % columns == 0) {
            put(view, STYLE_PLAIN, "\n");
            put_value(view, STYLE_PLAIN, sheet->widths[0], item(entry, "values", 0));
        }
        put_cell(sheet, entry);
    }
    put(view, STYLE_PLAIN, "\n");
}

static void format_point(struct text *out, const json_t *event, const json_t *values)
{
    size_t axis;
    const json_t *value;
    json_array_foreach (values, axis, value) {
        char *text = value_text(value);
        text_addf(out, "%s%s %s", axis ? ", " : "", json_string_value(item(event, "names", axis)),
                  text);
        free(text);
    }
}

static void put_summary(const struct sheet *sheet)
{
    struct text line = {0};
    size_t i;
    const json_t *point;
    text_addf(&line, "  best%s: ", sheet->axes > 1 ? " (*)" : "");
    format_point(&line, sheet->event, json_object_get(sheet->event, "best"));
    put(sheet->view, STYLE_PLAIN, "%s, %.2f times as fast as the slowest\n", line.at,
        sheet->slowest / fmax(get_number(sheet->event, "time_us"), 1e-3));
    if (get_flag(sheet->event, "overhead_dominates"))
        put(sheet->view, STYLE_FAINT, "  Launch overhead dominates the best time.\n");
    json_array_foreach (sheet->points, i, point) {
        if (!json_object_get(point, "failure"))
            continue;
        text_truncate(&line, 0);
        text_add(&line, "the first to fail is ");
        format_point(&line, sheet->event, json_object_get(point, "values"));
        text_addf(&line, ": %s", get_string(point, "message"));
        put_paragraph(sheet->view, 2, STYLE_FAINT, "%s", line.at);
        break;
    }
    text_free(&line);
}

void render_sweep(struct view *view, const json_t *event)
{
    struct sheet sheet = {view, event, json_object_get(event, "points"),
                          .axes = json_array_size(json_object_get(event, "names")),
                          .slowest = 1e-3};
    size_t i;
    const json_t *point;
    for (size_t axis = 0; axis < sheet.axes; axis++)
        sheet.widths[axis] = axis_width(event, axis);
    json_array_foreach (sheet.points, i, point)
        sheet.slowest = fmax(sheet.slowest, get_number(point, "time_us"));

    put(view, STYLE_STRONG, "%s", get_string(event, "kernel"));
    put(view, STYLE_FAINT, "  (%s, %s cache)\n", get_string(event, "time_kind"),
        get_string(event, "cache"));
    if (sheet.axes > 1 && sheet.widths[1] <= CELL &&
        sheet.widths[0] + json_array_size(item(event, "axes", 1)) * CELL <= view_width(view))
        put_grid(&sheet);
    else
        put_list(&sheet);
    put_summary(&sheet);
}

static void add_field(struct text *out, const json_t *value, const char *end)
{
    char *text = value ? value_text(value) : xstrdup("");
    const char *quote = strchr(text, ',') ? "\"" : "";
    text_addf(out, "%s%s%s%s", quote, text, quote, end);
    free(text);
}

void sweep_format_csv(struct text *out, const json_t *sweep)
{
    static const char *const columns[] = {"time_us", "low_us", "high_us", "time_kind", "failure"};
    size_t i, axis;
    const json_t *point, *value;
    json_array_foreach (json_object_get(sweep, "names"), axis, value)
        add_field(out, value, ",");
    for (size_t c = 0; c < COUNT(columns); c++)
        text_addf(out, "%s%c", columns[c], c + 1 < COUNT(columns) ? ',' : '\n');
    json_array_foreach (json_object_get(sweep, "points"), i, point) {
        json_array_foreach (json_object_get(point, "values"), axis, value)
            add_field(out, value, ",");
        for (size_t c = 0; c < COUNT(columns); c++)
            add_field(out, json_object_get(point, columns[c]), c + 1 < COUNT(columns) ? "," : "\n");
    }
}
