/* A cache on disk, bounded in size and shared by all of a user's shells.
 *
 * RECIPE is everything that decides the result. A missing, damaged or unwritable cache costs a
 * compile and nothing else. */
#ifndef GRIDSH_COMPILE_CACHE_H
#define GRIDSH_COMPILE_CACHE_H

#include "base/text.h"

bool cache_fetch(const char *recipe, struct text *parts, size_t count);
void cache_store(const char *recipe, const struct text *parts, size_t count);

#endif
