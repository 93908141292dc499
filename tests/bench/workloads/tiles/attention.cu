// Attention over a tile of keys, with a running maximum, for each size of head.
#include "common.cuh"

template <typename T, int Head> __global__ void attend(const T *queries, const T *keys, const T *values, float *out, int length)
{
    constexpr int ROWS = rows_at_once(), PARTS = Head / WARP, TILE = 8;
    float query[ROWS][PARTS], sum[ROWS][PARTS] = {}, highest[ROWS] = {}, total[ROWS] = {};
#pragma unroll
    for (int i = 0; i < ROWS * PARTS; i++) {
        query[i / PARTS][i % PARTS] = queries[(blockIdx.x * ROWS * PARTS + i) * WARP + threadIdx.x];
    }
    for (int start = 0; start < length; start += TILE) {
#pragma unroll
        for (int key = 0; key < TILE; key++) {
#pragma unroll
            for (int row = 0; row < ROWS; row++) {
                float score = 0;
#pragma unroll
                for (int part = 0; part < PARTS; part++) {
                    score += query[row][part] * float(keys[(start + key) * Head + part * WARP + threadIdx.x]);
                }
                score = warp_sum(score);
                const float top = fmaxf(highest[row], score), fade = expf(highest[row] - top), weight = expf(score - top);
                highest[row] = top;
                total[row] = total[row] * fade + weight;
#pragma unroll
                for (int part = 0; part < PARTS; part++) {
                    sum[row][part] = sum[row][part] * fade + weight * float(values[(start + key) * Head + part * WARP + threadIdx.x]);
                }
            }
        }
    }
#pragma unroll
    for (int i = 0; i < ROWS * PARTS; i++) {
        out[(blockIdx.x * ROWS * PARTS + i) * WARP + threadIdx.x] = sum[i / PARTS][i % PARTS] / total[i / PARTS];
    }
}

template <typename T> static bool launch(int head, const T *queries, const T *keys, const T *values, float *out, int length)
{
    return with_size<64, 96, 128, 256>(head, [&](auto size) { attend<T, size()><<<length, WARP>>>(queries, keys, values, out, length); });
}

bool attention(int head, bool halves, const void *queries, const void *keys, const void *values, float *out, int length)
{
    return halves ? launch(head, (const half *)queries, (const half *)keys, (const half *)values, out, length)
                  : launch(head, (const float *)queries, (const float *)keys, (const float *)values, out, length);
}
