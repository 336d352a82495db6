// Micro-benchmarks of copies, and of small launches in a row.
__global__ void empty() {}

int M = 1 << 20
char on_device[256 * M] = 0
char also_on_device[256 * M] = 0
pinned char locked[64 * M] = 0
host char pageable[64 * M] = 0
stream up
stream down

copy locked[0..3] to on_device[0..3]
copy locked[0..M - 1] to on_device[0..M - 1]
copy locked to on_device[0..64 * M - 1]
copy on_device[0..3] to locked[0..3]
copy on_device[0..M - 1] to locked[0..M - 1]
copy on_device[0..64 * M - 1] to locked
copy pageable[0..3] to on_device[0..3]
copy pageable[0..M - 1] to on_device[0..M - 1]
copy pageable to on_device[0..64 * M - 1]
copy on_device[0..3] to pageable[0..3]
copy on_device[0..M - 1] to pageable[0..M - 1]
copy on_device[0..64 * M - 1] to pageable
copy on_device[0..3] to also_on_device[0..3]
copy on_device to also_on_device
copy pageable to locked
for (int s = 0; s < 200; s++) empty<<<1, 1>>>()
for (int s = 0; s < 200; s++) copy locked[0..3] to on_device[0..3]
for (int s = 0; s < 200; s++) copy on_device[0..3] to locked[0..3]
for (int s = 0; s < 200; s++) copy pageable[0..3] to on_device[0..3]
for (int s = 0; s < 200; s++) copy on_device[0..3] to pageable[0..3]
{ copy locked[0..32 * M - 1] to on_device[0..32 * M - 1] on up; copy also_on_device[0..32 * M - 1] to locked[32 * M..64 * M - 1] on down }
