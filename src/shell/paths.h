/* Finding the worker and the lessons, in an installed tree or in a build folder. */
#ifndef GRIDSH_SHELL_PATHS_H
#define GRIDSH_SHELL_PATHS_H

/* The caller frees both. */
char *worker_path(void);
char *data_folder(void);

#endif
