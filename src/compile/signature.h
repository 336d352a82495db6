/* A kernel's name and parameter types, recovered from its symbol. */
#ifndef GRIDSH_COMPILE_SIGNATURE_H
#define GRIDSH_COMPILE_SIGNATURE_H

/* "sum<int, 64>(int*, int const*)". The caller frees it. A symbol that is not mangled comes back as
 * it is. */
char *signature_of(const char *symbol);

#endif
