/* Carrying out one statement. */
#ifndef GRIDSH_SESSION_EXECUTE_H
#define GRIDSH_SESSION_EXECUTE_H

#include "session/eval.h"

bool execute(struct session *session, const struct stmt *stmt, struct diag *err);
/* Show the value of E, as `print` does. */
bool print_expression(struct evaluator *ev, const struct expr *e);

#endif
