// Scales each row to a root mean square of 1.
#include "common.cuh"

__global__ void normalise(float *rows, int width)
{
    float *row = rows + blockIdx.x * width, squares = 0;
    for (int i = threadIdx.x; i < width; i += WARP) {
        squares += row[i] * row[i];
    }
    const float scale = rsqrtf(warp_sum(squares) / width + 1e-6f);
    for (int i = threadIdx.x; i < width; i += WARP) {
        row[i] *= scale;
    }
}

void norm(float *rows, int width, int height)
{
    normalise<<<height, WARP>>>(rows, width);
    check_launch();
}
