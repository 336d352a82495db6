libsim_a_SOURCES += \
	src/sim/count/count.c src/sim/count/count.h \
	src/sim/count/dry_run.c src/sim/count/dry_run.h \
	src/sim/count/footprint.c src/sim/count/footprint.h \
	src/sim/count/request.c src/sim/count/request.h \
	src/sim/count/site.c src/sim/count/site.h

libsim_a_SOURCES += \
	src/sim/map/branches.c \
	src/sim/map/elements.c \
	src/sim/map/map.c src/sim/map/map.h \
	src/sim/map/requests.c \
	src/sim/map/survey.h

TESTS += tests/counters.py tests/profiling.py
EXTRA_DIST += docs/profiling.md tests/counters.py tests/profiling.py \
	tests/cases/counters tests/cases/counters.json \
	tests/cases/occupancy.csv tests/cases/occupancy.cu \
	tests/cases/patterns.csv tests/cases/patterns.cu
