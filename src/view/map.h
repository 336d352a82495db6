/* What the views of the `map` event share. */
#ifndef GRIDSH_VIEW_MAP_H
#define GRIDSH_VIEW_MAP_H

#include "view/figures.h"

/* The mark of a place that nothing touches. */
const char *map_gap(const struct view *view);

renderer map_show_elements; /* elements.c */
renderer map_show_blocks;   /* occupancy.c */

#endif
