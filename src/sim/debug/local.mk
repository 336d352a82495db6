libsim_a_SOURCES += \
	src/sim/debug/bools.c \
	src/sim/debug/chart.c src/sim/debug/chart.h \
	src/sim/debug/dwarf.c src/sim/debug/dwarf.h \
	src/sim/debug/entries.c src/sim/debug/entries.h \
	src/sim/debug/inspect.c src/sim/debug/inspect.h \
	src/sim/debug/stepper.c src/sim/debug/stepper.h \
	src/sim/debug/types.c

check_PROGRAMS += tests/unit/dwarf tests/unit/mark
TESTS += tests/unit/dwarf tests/unit/mark
tests_unit_dwarf_SOURCES = tests/unit/dwarf.c tests/unit/tap.h
tests_unit_dwarf_LDADD = libsim.a libbase.a -lm
tests_unit_mark_SOURCES = tests/unit/mark.c tests/unit/tap.h src/compile/mark.c src/compile/mark.h
tests_unit_mark_LDADD = liblang.a libbase.a -lm

TESTS += tests/debug.py
EXTRA_DIST += tests/debug.py docs/debugging.md
