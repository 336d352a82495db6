/* Machine code, under the source lines that it comes from. */
#include "view/figures.h"

void render_sass(struct view *view, const json_t *event)
{
    size_t i;
    const json_t *row;
    json_int_t line = 0;
    put(view, STYLE_STRONG, "%s", get_string(event, "kernel"));
    put(view, STYLE_PLAIN, "  for sm_%lld\n", get_integer(event, "capability"));
    json_array_foreach (json_object_get(event, "code"), i, row) {
        if (json_object_get(row, "label")) {
            put(view, STYLE_FAINT, "      | %s:\n", get_string(row, "label"));
            continue;
        }
        if (get_integer(row, "line") != line && *get_string(row, "source")) {
            line = get_integer(row, "line");
            put_numbered_source(view, row, view_width(view) - 1, false);
            put(view, STYLE_PLAIN, "\n");
        }
        put(view, STYLE_FAINT, "      |   %s  ", get_string(row, "address"));
        put(view, STYLE_CODE, "%s\n", get_string(row, "text"));
    }
}
