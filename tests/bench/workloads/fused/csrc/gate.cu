// As in most extensions, the CUDA source includes all of torch's C++ interface.
#include <torch/extension.h>

template <typename T> __global__ void gate_kernel(const T *values, const T *gates, T *out, int64_t count)
{
    const int64_t at = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < count) {
        const float gate = gates[at];
        out[at] = float(values[at]) * gate / (1 + expf(-gate));
    }
}

torch::Tensor gate(const torch::Tensor &values, const torch::Tensor &gates)
{
    TORCH_CHECK(values.is_cuda() && values.is_contiguous() && gates.is_contiguous() && values.sizes() == gates.sizes());
    torch::Tensor out = torch::empty_like(values);
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(values.scalar_type(), "gate", [&] {
        gate_kernel<<<out.numel() / 256 + 1, 256>>>(values.data_ptr<scalar_t>(), gates.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), out.numel());
    });
    return out;
}
