/* NVRTC has no C library. These stand in for the parts of it that kernels use. */
#ifndef GRIDSH_COMPILE_HEADERS_H
#define GRIDSH_COMPILE_HEADERS_H

/* SOURCE, with each #include of the library blanked, after definitions of those of the library's
 * names that it uses. The caller frees it. */
char *with_prelude(const char *source);

#endif
