# What the shell reads at run time. Each folder keeps its name under $(pkgdatadir).

nobase_dist_pkgdata_DATA = $(lesson_files) $(kernel_files) $(help_files)

TESTS += tests/install.py tests/lessons.py
EXTRA_DIST += tests/install.py tests/lessons.py docs/lessons.md

lesson_files = \
	lessons/01-hello.md \
	lessons/02-threads.md \
	lessons/04-blocks.md \
	lessons/06-device.md \
	lessons/11-streams.md \
	lessons/12-shared.md \
	lessons/16-pi.md

kernel_files = \
	kernels_src/blocks.cu \
	kernels_src/device.cu \
	kernels_src/hello.cu \
	kernels_src/pi.cu \
	kernels_src/shared.cu \
	kernels_src/streams.cu \
	kernels_src/threads.cu

help_files = \
	help/api.md \
	help/assert.md \
	help/atomics.md \
	help/bandwidth.md \
	help/banks.md \
	help/barrier.md \
	help/block.md \
	help/capability.md \
	help/coalescing.md \
	help/compilation.md \
	help/constant.md \
	help/cudaDeviceSynchronize.md \
	help/cudaGetDeviceProperties.md \
	help/cudaMalloc.md \
	help/cudaMallocHost.md \
	help/cudaMallocManaged.md \
	help/cudaMemcpy.md \
	help/cudaMemcpyAsync.md \
	help/cudaMemset.md \
	help/debugging.md \
	help/device-functions.md \
	help/dim3.md \
	help/divergence.md \
	help/divide-by-zero.md \
	help/errors.md \
	help/events.md \
	help/floats.md \
	help/GPU.md \
	help/grid-stride.md \
	help/grid.md \
	help/hang.md \
	help/host-pointer.md \
	help/kernel.md \
	help/latency.md \
	help/language.md \
	help/launch.md \
	help/local.md \
	help/memory.md \
	help/misaligned.md \
	help/out-of-bounds.md \
	help/race.md \
	help/reduction.md \
	help/registers.md \
	help/restrict.md \
	help/retired.md \
	help/shared.md \
	help/shuffle.md \
	help/SM.md \
	help/spaces.md \
	help/stream-race.md \
	help/streams.md \
	help/syncthreads.md \
	help/syncwarp.md \
	help/textures.md \
	help/thread.md \
	help/threadfence.md \
	help/toolkit.md \
	help/uninitialised.md \
	help/vectors.md \
	help/vote.md \
	help/warp-mask.md \
	help/warp.md
