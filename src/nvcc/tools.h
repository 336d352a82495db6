/* Finding nvcc and a host compiler, running them, and learning which files they read. */
#ifndef GRIDSH_NVCC_TOOLS_H
#define GRIDSH_NVCC_TOOLS_H

#include "base/child.h"

/* Each returns a path, which the caller frees; or NULL, and *ERR says how to get one. */
char *find_nvcc(struct diag *err);
char *find_host_compiler(struct diag *err);
/* The file NAME that was built or installed along with the worker; or NULL. */
char *find_beside_worker(const char *name);

/* Run ARGV in FOLDER, with SCRATCH for its temporary files, and append what it says to *LOG. True
 * if it succeeded. Each process that it starts gets SECONDS of processor time, unless that is 0.
 * Several threads may call it at once. */
bool run_tool(char *const *argv, const char *folder, const char *scratch, double seconds,
              struct text *log);

enum rule_author { RULE_BY_NVCC, RULE_BY_HOST_COMPILER };

/* Append to *PATHS each word of the rule for make in the file RULE, one a line. False if there is
 * no such file. */
bool list_inputs(const char *rule, enum rule_author author, struct text *paths);

#endif
