/* Saving an interactive run as it goes, for --resume.
 *
 * What is saved is the session's transcript: an ordinary script, which every later release can run.
 */
#ifndef GRIDSH_SHELL_RESUME_H
#define GRIDSH_SHELL_RESUME_H

#include "commands/command.h"

/* False if there is no run to go on from. */
bool resume_restore(struct shell *shell, struct diag *err);
/* Save the transcript if it differs from *SAVED, which is then brought up to date. */
void resume_save(struct shell *shell, struct text *saved);

#endif
