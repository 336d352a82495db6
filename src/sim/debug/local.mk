libsim_a_SOURCES += src/sim/debug/dwarf.h
