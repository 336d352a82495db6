# The libraries and the two programs. The shell links no CUDA library, and the worker neither Readline
# nor Jansson.

noinst_LIBRARIES = libbase.a libdata.a liblang.a libwire.a
libbase_a_SOURCES =
libdata_a_SOURCES =
liblang_a_SOURCES =
libsim_a_SOURCES =
libwire_a_SOURCES =

if WITH_WORKER
noinst_LIBRARIES += libsim.a
pkglibexec_PROGRAMS = gridsh-worker
endif
gridsh_worker_SOURCES =
gridsh_worker_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) $(LIBDW_CFLAGS) \
	-DCUDA_NEWEST_GCC=$(CUDA_NEWEST_GCC) \
	-DCUDA_ROOT='"$(CUDA_ROOT)"' \
	-DCUDA_INCLUDEDIR='"$(CUDA_INCLUDEDIR)"' -DCUDA_VERSION_TEXT='"$(CUDA_VERSION)"'
gridsh_worker_LDADD = libsim.a liblang.a libwire.a libbase.a \
	$(CUDA_LIBS) $(DEMANGLE_LIBS) $(LIBDW_LIBS) $(UTF8PROC_LIBS) -lm

# What the recorder needs for its lists, and the tracer to write its report.
container_sources = src/base/map.c src/base/mem.c
record_writer_sources = $(container_sources) src/base/diag.c src/base/record.c \
	src/base/text.c src/cuda/activity.c src/cuda/launch.c src/wire/codec.c src/wire/inbox.c \
	src/wire/profile.c src/wire/program_report.c

bin_PROGRAMS = gridsh
gridsh_SOURCES =
gridsh_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DPKGDATADIR='"$(pkgdatadir)"' -DSRCDIR='"$(srcdir)"'
gridsh_LDADD = libdata.a liblang.a libwire.a libbase.a \
	$(READLINE_LIBS) $(JANSSON_LIBS) $(MD4C_LIBS) $(PNG_LIBS) $(UTF8PROC_LIBS) -lm

# The folders, lowest layer first. A file may include headers of its own folder and of those before
# it, and tests/build/layers.py holds every file to that.

# Both programs.
include src/base/local.mk
include src/cuda/local.mk
include src/finding/local.mk
include src/lex/local.mk
include src/cxx/local.mk
include src/lang/local.mk
include src/data/local.mk
include src/wire/local.mk
include src/remote/local.mk

# The worker.
include src/sim/ptx/local.mk
include src/sim/dwarf/local.mk
include src/sim/local.mk
include src/sim/exec/local.mk
include src/sim/ops/local.mk
include src/tools/check/local.mk
include src/tools/count/local.mk
include src/tools/map/local.mk
include src/tools/model/local.mk
include src/tools/debug/local.mk
include src/compile/local.mk
include src/nvcc/local.mk
include src/tracer/local.mk
include src/engine/local.mk
include src/gpu/local.mk
include src/cudart/client/local.mk
include src/cudart/recorder/local.mk
include src/cudart/server/local.mk
include src/worker/local.mk
include src/debugger/local.mk

# The shell, which includes nothing of the worker.
include src/sema/local.mk
include src/session/local.mk
include src/client/local.mk
include src/code/local.mk
include src/interp/local.mk
include src/store/local.mk
include src/program/local.mk
include src/export/local.mk
include src/lesson/local.mk
include src/view/local.mk
include src/commands/local.mk
include src/shell/local.mk
