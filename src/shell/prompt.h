/* The interactive prompt, over GNU Readline. */
#ifndef GRIDSH_SHELL_PROMPT_H
#define GRIDSH_SHELL_PROMPT_H

#include "commands/command.h"

/* Read and run statements until `quit` or the end of input. */
void prompt_run(struct shell *shell);

#endif
