# The library that records a whole program's calls on a GPU, for the server to check.

gridsh_worker_SOURCES += src/cudart/recorder/recording.h

if WITH_WORKER
# It goes into other people's programs, so it is built without the sanitizers.
pkglibexec_PROGRAMS += libgridsh-recorder.so
libgridsh_recorder_so_SOURCES = \
	src/cudart/recorder/code.c \
	src/cudart/recorder/frames.c \
	src/cudart/recorder/imports.c \
	src/cudart/recorder/interpose.h \
	src/cudart/recorder/log.c \
	src/cudart/recorder/pace.c \
	src/cudart/recorder/record.c \
	src/cudart/recorder/recorder.h \
	src/cudart/recorder/regions.c \
	src/cudart/recorder/stubs.c \
	src/cudart/recorder/watches.c \
	$(in_program_sources) $(container_sources)
libgridsh_recorder_so_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
libgridsh_recorder_so_CFLAGS = $(AM_CFLAGS) -fPIC -fno-sanitize=all -fno-omit-frame-pointer \
	-ftls-model=initial-exec
libgridsh_recorder_so_LDFLAGS = -shared -Wl,--version-script=$(srcdir)/src/cudart/recorder/exports.map
libgridsh_recorder_so_LDADD = -ldl
endif

EXTRA_DIST += src/cudart/recorder/exports.map src/cudart/recorder/.clang-tidy
