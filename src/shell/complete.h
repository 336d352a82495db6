/* Tab completion. */
#ifndef GRIDSH_SHELL_COMPLETE_H
#define GRIDSH_SHELL_COMPLETE_H

#include "commands/command.h"

/* While *CONTINUING is true, the line carries on a statement, and so starts with no command. */
void completion_install(struct shell *shell, const bool *continuing);

#endif
