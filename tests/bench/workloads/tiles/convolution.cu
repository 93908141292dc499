// A circular convolution in shared memory, for each length of filter.
#include "common.cuh"

template <int Taps> __global__ void convolve(const half2 *in, half2 *out, int length)
{
    __shared__ half2 tile[Taps][WARP];
    half2 taps[Taps];
#pragma unroll
    for (int i = 0; i < Taps; i++) {
        taps[i] = tile[i][threadIdx.x] = in[(blockIdx.x * rows_at_once() + threadIdx.x) * Taps + i];
    }
#pragma unroll
    for (int shift = 0; shift < Taps; shift++) {
#pragma unroll
        for (int i = 0; i < Taps; i++) {
            if (i + shift < length) {
                tile[i][threadIdx.x] = __hfma2(taps[i], tile[(i + shift) % Taps][threadIdx.x], taps[shift]);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < Taps; i++) {
        out[(blockIdx.x * rows_at_once() + threadIdx.x) * Taps + i] = tile[i][threadIdx.x];
    }
}

bool convolution(int taps, const half2 *in, half2 *out, int length)
{
    return with_size<16, 20, 24, 28, 32, 36>(taps, [&](auto size) { convolve<size()><<<length, WARP>>>(in, out, length); });
}
