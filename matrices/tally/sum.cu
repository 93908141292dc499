#include "sum.h"

#include <stdexcept>

namespace {

const int block_size = 256;

void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorString(status));
    }
}

struct device_array {
    double *data = nullptr;
    explicit device_array(size_t count) { check(cudaMalloc(&data, count * sizeof(double))); }
    ~device_array() { cudaFree(data); }
};

}  // namespace

__device__ double from_higher_lane(double value, int distance)
{
#if CUDART_VERSION >= 9000
    return __shfl_down_sync(0xffffffffu, value, distance);
#else
    return __shfl_down(value, distance);
#endif
}

__global__ void add_up(const double *values, size_t count, double *total)
{
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    double sum = i < count ? values[i] : 0;
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        sum += from_higher_lane(sum, distance);
    }
    if (threadIdx.x % warpSize == 0) {
        atomicAdd(total, sum);  // for double, from sm_60 on
    }
}

double sum_on_gpu(const std::vector<double> &values)
{
    size_t count = values.size();
    device_array input(count), output(1);
    check(cudaMemcpy(input.data, values.data(), count * sizeof(double), cudaMemcpyHostToDevice));
    check(cudaMemset(output.data, 0, sizeof(double)));
    add_up<<<unsigned(count / block_size + 1), block_size>>>(input.data, count, output.data);
    check(cudaGetLastError());
    double total = 0;
    check(cudaMemcpy(&total, output.data, sizeof total, cudaMemcpyDeviceToHost));
    return total;
}
