libsim_a_SOURCES += src/sim/check/checker.h
