#include "lesson/catalogue.h"

#include "base/file.h"

#include <dirent.h>
#include <stdlib.h>

static int is_markdown(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ends_with(entry->d_name, ".md");
}

static char *other_words(const char *line)
{
    struct text words = {0};
    for (const char *c = line + strlen("Also: "); *c && *c != '\n'; c++)
        text_append(&words, c, *c != ',');
    return text_take(&words);
}

static void add_page(struct catalogue *catalogue, const char *folder, const char *name)
{
    struct page_entry page = {.path = path_resolve(folder, name)};
    struct text text = {0};
    struct diag ignored;
    if (!file_read_text(page.path, &text, &ignored) || !starts_with(text_string(&text), "# ")) {
        free(page.path);
        text_free(&text);
        return;
    }
    char *id;
    const char *second_line = text.at + strcspn(text.at, "\n");
    page.number = strtoul(name, &id, 10);
    id += id > name && *id == '-';
    page.id = xstrndup(id, strlen(id) - strlen(".md"));
    page.title = xstrndup(text.at + 2, second_line - text.at - 2);
    page.also = starts_with(second_line, "\nAlso: ") ? other_words(second_line + 1) : xstrdup("");
    VEC_PUSH(catalogue, page);
    text_free(&text);
}

struct catalogue catalogue_read(const char *folder)
{
    struct catalogue catalogue = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_markdown, alphasort);
    for (int i = 0; i < count; i++) {
        add_page(&catalogue, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return catalogue;
}

void catalogue_free(struct catalogue *catalogue)
{
    for (size_t i = 0; i < catalogue->count; i++) {
        free(catalogue->at[i].path);
        free(catalogue->at[i].id);
        free(catalogue->at[i].title);
        free(catalogue->at[i].also);
    }
    free(catalogue->at);
    *catalogue = (struct catalogue){0};
}
