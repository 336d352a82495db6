libsim_a_SOURCES += \
	src/sim/check/async.c \
	src/sim/check/barrier.c \
	src/sim/check/bounds.c \
	src/sim/check/bounds_hint.c \
	src/sim/check/checker.c src/sim/check/checker.h \
	src/sim/check/coverage.c \
	src/sim/check/divergence.c \
	src/sim/check/faults.c \
	src/sim/check/findings.c src/sim/check/findings.h \
	src/sim/check/flow.c src/sim/check/flow.h \
	src/sim/check/hang.c \
	src/sim/check/heap.c src/sim/check/heap.h \
	src/sim/check/history.c src/sim/check/history.h \
	src/sim/check/inspect.c \
	src/sim/check/marks.c src/sim/check/marks.h \
	src/sim/check/memory.c \
	src/sim/check/mirror.c src/sim/check/mirror.h \
	src/sim/check/module.c src/sim/check/module.h \
	src/sim/check/object.c src/sim/check/object.h \
	src/sim/check/order.c src/sim/check/order.h \
	src/sim/check/race.c \
	src/sim/check/race_report.c \
	src/sim/check/rehearsal.c src/sim/check/rehearsal.h \
	src/sim/check/sheet.c src/sim/check/sheet.h \
	src/sim/check/signal.c \
	src/sim/check/stamp.c src/sim/check/stamp.h \
	src/sim/check/state.h \
	src/sim/check/streams.c \
	src/sim/check/table.c src/sim/check/table.h \
	src/sim/check/transfer.c \
	src/sim/check/unwritten.c \
	src/sim/check/values.c \
	src/sim/check/warp_mask.c \
	src/sim/check/work.c src/sim/check/work.h

check_PROGRAMS += tests/unit/checker
TESTS += tests/unit/checker
tests_unit_checker_SOURCES = tests/unit/checker.c tests/unit/tap.h
tests_unit_checker_LDADD = libsim.a libbase.a -lm

check_PROGRAMS += tests/unit/pin
TESTS += tests/unit/pin
tests_unit_pin_SOURCES = tests/unit/pin.c tests/unit/tap.h src/compile/pin.c src/compile/pin.h
tests_unit_pin_LDADD = liblang.a libbase.a -lm

TESTS += tests/checks.py tests/mistakes.py tests/mutants.py
EXTRA_DIST += tests/checks.py tests/mistakes.py tests/mutants.py \
	tests/cases/checks tests/cases/mistakes tests/cases/mutants.txt tests/cases/shipped.gsh \
	bench/checks.py docs/findings.md
