libsim_a_SOURCES += \
	src/sim/debug/dwarf.c src/sim/debug/dwarf.h \
	src/sim/debug/entries.c src/sim/debug/entries.h \
	src/sim/debug/types.c
