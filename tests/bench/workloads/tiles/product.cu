// Products with a matrix whose weights are packed into a few bits each.
#include "common.cuh"

template <int Bits, int Columns> __global__ void multiply(const unsigned *packed, const half *scales, const float *in, float *out, int words)
{
    constexpr int ROWS = rows_at_once(), EACH = 32 / Bits;
    float sum[ROWS][Columns] = {};
    for (int word = threadIdx.x; word < words; word += WARP) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            const int at = (blockIdx.x * ROWS + row) * words + word;
#pragma unroll
            for (int i = 0; i < EACH; i++) {
                const float weight = float(scales[at]) * (int(packed[at] >> (i * Bits) & ((1 << Bits) - 1)) - (1 << (Bits - 1)));
#pragma unroll
                for (int column = 0; column < Columns; column++) {
                    sum[row][column] += weight * in[(column * words + word) * EACH + i];
                }
            }
        }
    }
#pragma unroll
    for (int i = 0; i < ROWS * Columns; i++) {
        out[blockIdx.x * ROWS * Columns + i] = warp_sum(sum[i / Columns][i % Columns]);
    }
}

bool product(int bits, int columns, const unsigned *packed, const half *scales, const float *in, float *out, int words)
{
    return with_size<2, 4, 8>(bits, [&](auto width) {
        with_size<1, 2, 3, 4, 8>(columns, [&](auto count) {
            multiply<decltype(width)::value, count()><<<words, WARP>>>(packed, scales, in, out, words);
        });
    });
}
