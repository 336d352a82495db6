# GRIDSH_DEMANGLE
# Set DEMANGLE_LIBS to the C++ runtime library that has __cxa_demangle. A machine with no C++
# compiler may have it only under its versioned name.
AC_DEFUN([GRIDSH_DEMANGLE], [
gridsh_saved_libs=$LIBS
AC_SEARCH_LIBS([__cxa_demangle], [stdc++ :libstdc++.so.6 c++abi], [],
               [AC_MSG_ERROR([found no C++ runtime library: install libstdc++ or g++])])
LIBS=$gridsh_saved_libs
AS_CASE([$ac_cv_search___cxa_demangle], [-l*], [DEMANGLE_LIBS=$ac_cv_search___cxa_demangle])
AC_SUBST([DEMANGLE_LIBS])
])
