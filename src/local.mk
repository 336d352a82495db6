libbase_a_SOURCES = \
	src/base/array.c src/base/array.h \
	src/base/diag.c src/base/diag.h \
	src/base/half.c src/base/half.h \
	src/base/launch.c src/base/launch.h \
	src/base/mem.c src/base/mem.h \
	src/base/system.c src/base/system.h \
	src/base/text.c src/base/text.h \
	src/base/type.c src/base/type.h
