/* NVRTC has no C library. These stand in for the parts of it that kernels use. */
#ifndef GRIDSH_COMPILE_HEADERS_H
#define GRIDSH_COMPILE_HEADERS_H

/* Headers that are given to the compiler as empty files, separated by spaces. */
extern const char host_headers[];

/* SOURCE, after definitions of the library's names that it uses. The caller frees it. */
char *with_prelude(const char *source);

#endif
