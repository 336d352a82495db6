// A program that times itself. Each line of its output is a name, a colon and microseconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

__global__ void nothing() {}

__global__ void scale(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 2 * in[i];
}

static cudaEvent_t start, stop;

template <class Work> static double by_events(Work work)
{
    float milliseconds;
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    return milliseconds * 1e3;
}

template <class Work> static double by_clock(Work work)
{
    auto begun = std::chrono::steady_clock::now();
    work();
    cudaDeviceSynchronize();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - begun).count();
}

template <class Measure> static void show(const char *name, Measure measure)
{
    std::vector<double> times(9);
    for (double &time : times)
        time = measure();
    std::sort(times.begin(), times.end());
    printf("%s: %g\n", name, times[times.size() / 2]);
}

int main()
{
    const int n = 1 << 22, size = n * sizeof(float), parts = 4, part = n / parts;
    std::vector<float> pageable(n, 1);
    float *in, *out, *pinned, *managed;
    cudaStream_t streams[parts];
    cudaMalloc(&in, size), cudaMalloc(&out, size);
    cudaMallocHost(&pinned, 2 * size), cudaMallocManaged(&managed, size);
    cudaEventCreate(&start), cudaEventCreate(&stop);
    std::fill_n(pinned, n, 1);
    auto upload = [&](float *from, int bytes) { cudaMemcpy(in, from, bytes, cudaMemcpyHostToDevice); };
    auto launch = [&](float *from) { scale<<<n / 256, 256>>>(out, from, n); };
    upload(pageable.data(), size);

    show("A kernel on 2^22 floats, by events", [&] { return by_events([&] { launch(in); }); });
    show("The same, by the host's clock", [&] { return by_clock([&] { launch(in); }); });
    show("The same, on managed memory that the host has filled", [&] {
        std::fill_n(managed, n, 1);
        return by_events([&] { launch(managed); });
    });
    show("1000 empty launches", [&] {
        return by_clock([] {
            for (int i = 0; i < 1000; i++)
                nothing<<<1, 1>>>();
        });
    });
    show("An upload of 4 KiB", [&] { return by_clock([&] { upload(pageable.data(), 4096); }); });
    show("An upload of 16 MiB", [&] { return by_events([&] { upload(pageable.data(), size); }); });
    show("The same, from pinned memory", [&] { return by_events([&] { upload(pinned, size); }); });

    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    show("Uploads, kernels and downloads in four streams", [&] {
        return by_clock([&] {
            for (int i = 0, at = 0; i < parts; i++, at += part) {
                cudaMemcpyAsync(in + at, pinned + at, size / parts, cudaMemcpyDefault, streams[i]);
                scale<<<part / 256, 256, 0, streams[i]>>>(out + at, in + at, part);
                cudaMemcpyAsync(pinned + n + at, out + at, size / parts, cudaMemcpyDefault, streams[i]);
            }
        });
    });
    cudaFree(in), cudaFree(out), cudaFree(managed), cudaFreeHost(pinned);
}
