libsim_a_SOURCES += \
	src/sim/debug/dwarf.c src/sim/debug/dwarf.h \
	src/sim/debug/entries.c src/sim/debug/entries.h \
	src/sim/debug/types.c

check_PROGRAMS += tests/unit/mark
TESTS += tests/unit/mark
tests_unit_mark_SOURCES = tests/unit/mark.c tests/unit/tap.h src/compile/mark.c src/compile/mark.h
tests_unit_mark_LDADD = liblang.a libbase.a -lm
