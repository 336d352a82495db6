/* The Markdown files that ship: lessons, and pages of help. */
#ifndef GRIDSH_LESSON_CATALOGUE_H
#define GRIDSH_LESSON_CATALOGUE_H

#include "base/text.h"

struct page_entry {
    char *path;
    char *id;        /* "threads" for 02-threads.md */
    unsigned number; /* 2 */
    char *title;     /* from its first line */
    char *also;      /* other words for it, from an "Also:" line, separated by spaces */
};

struct catalogue {
    struct page_entry *at; /* in order of file name */
    size_t count, capacity;
};

/* Empty if FOLDER cannot be read. */
struct catalogue catalogue_read(const char *folder);
void catalogue_free(struct catalogue *catalogue);

#endif
