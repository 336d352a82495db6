libsim_a_SOURCES += \
	src/sim/sim.h \
	src/sim/ptx/ptx.h \
	src/sim/ptx/types.h \
	src/sim/exec/access.h \
	src/sim/exec/code.h \
	src/sim/exec/decode.h \
	src/sim/exec/machine.h \
	src/sim/exec/observer.h
