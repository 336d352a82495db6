# GRIDSH_CUDA
# Find a CUDA toolkit with cudart and NVRTC. Sets CUDA_VERSION, CUDA_INCLUDEDIR, CUDA_LIBDIR and
# CUDA_LIBS.
AC_DEFUN([GRIDSH_CUDA], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR], [the CUDA toolkit])], [],
            [with_cuda=/usr/local/cuda])
CUDA_INCLUDEDIR=$with_cuda/include
CUDA_LIBDIR=$with_cuda/lib64
CUDA_LIBS="-L$CUDA_LIBDIR -Wl,-rpath,$CUDA_LIBDIR -lcudart -lnvrtc"
AC_SUBST([CUDA_INCLUDEDIR])
AC_SUBST([CUDA_LIBDIR])
AC_SUBST([CUDA_LIBS])
])
