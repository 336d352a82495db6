libsim_a_SOURCES += src/sim/ops/families.c
