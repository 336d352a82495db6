# What the shell reads at run time. Each folder keeps its name under $(pkgdatadir).

nobase_dist_pkgdata_DATA = $(kernel_files)

kernel_files = \
	kernels_src/blocks.cu \
	kernels_src/device.cu \
	kernels_src/hello.cu \
	kernels_src/pi.cu \
	kernels_src/shared.cu \
	kernels_src/streams.cu \
	kernels_src/threads.cu
