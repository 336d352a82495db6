// Right launches of the shipped kernels in which a mutation can be made.
// case: threads.cu
int a[5] = i
int c[5]
add_guarded<<<1, 8>>>(c, a, a, 5)

// case: hello.cu
int present[1] = 0
roll_call<<<2, 40>>>(present)

// case: blocks.cu
int a[5] = i
int total[5]
running_total<<<5, 1>>>(total, a)

// case: device.cu
float4 from[50] = 0
float4 to[50]
float out[50]
transfer<<<2, 32>>>(to, from, 50)
crunch<<<2, 32>>>(out, 50, 3)

// case: shared.cu
int in[] = {1, 2, 3, 4, 5}
int out[3]
totals<<<1, 5, 5 * sizeof(int)>>>(out, in)
reverse<<<1, 5>>>(in)

// case: pi.cu
double partial[3]
double pi[1]
pi_partials<<<3, 64, 64 * sizeof(double)>>>(partial, 1000)
pi_total<<<1, 64, 64 * sizeof(double)>>>(pi, partial, 3)
