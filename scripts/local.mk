EXTRA_DIST += scripts/build.sh scripts/check scripts/run docs/install.md

TESTS += tests/scripts.py
EXTRA_DIST += tests/scripts.py

# Everything that compiles, benchmarks included.
.PHONY: programs
programs: all $(check_PROGRAMS) $(EXTRA_PROGRAMS)
