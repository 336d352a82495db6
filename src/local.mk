libbase_a_SOURCES = \
	src/base/arith.c src/base/arith.h \
	src/base/array.c src/base/array.h \
	src/base/diag.c src/base/diag.h \
	src/base/file.c src/base/file.h \
	src/base/half.c src/base/half.h \
	src/base/launch.c src/base/launch.h \
	src/base/mem.c src/base/mem.h \
	src/base/system.c src/base/system.h \
	src/base/text.c src/base/text.h \
	src/base/type.c src/base/type.h

noinst_LIBRARIES += liblang.a
liblang_a_SOURCES = \
	src/lang/definition.c src/lang/definition.h \
	src/lang/expr.c src/lang/expr.h \
	src/lang/lex.c src/lang/lex.h \
	src/lang/literal.c src/lang/literal.h \
	src/lang/outline.c src/lang/outline.h \
	src/lang/parser.c src/lang/parser.h \
	src/lang/stmt.c src/lang/stmt.h
