/* C's printf, for the shell. A value of the wrong type is an error, where C would print nonsense.
 */
#ifndef GRIDSH_SESSION_PRINTF_H
#define GRIDSH_SESSION_PRINTF_H

#include "session/eval.h"

/* ARGS is a list, linked through `next`. */
bool format_arguments(struct evaluator *ev, const char *format, const struct expr *args,
                      struct text *out);

#endif
