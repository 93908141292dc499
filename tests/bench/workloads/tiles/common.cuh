// What every kernel of the library includes.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <cuda_fp16.h>

constexpr int WARP = 32;

// The newest of the targets that the library was built for.
constexpr int newest_target()
{
    return std::max({__CUDA_ARCH_LIST__});
}

inline void check_launch()
{
    if (cudaError_t error = cudaGetLastError()) {
        throw std::runtime_error(cudaGetErrorString(error));
    }
}

// Newer GPUs have the registers for more rows at a time.
__device__ constexpr int rows_at_once()
{
#if __CUDA_ARCH__ >= 900
    return 6;
#elif __CUDA_ARCH__ >= 800
    return 5;
#else
    return 4;
#endif
}

__device__ __forceinline__ float warp_sum(float value)
{
#pragma unroll
    for (int step = WARP / 2; step > 0; step /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, step);
    }
    return value;
}

// Calls `launch` with the one of the sizes that is `size`, as a constant.
template <int... Sizes, typename Launch> bool with_size(int size, Launch launch)
{
    bool known = ((size == Sizes && (launch(std::integral_constant<int, Sizes>()), true)) || ...);
    check_launch();
    return known && newest_target() >= 700;
}
