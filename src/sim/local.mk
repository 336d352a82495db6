libsim_a_SOURCES += src/sim/sim.h
