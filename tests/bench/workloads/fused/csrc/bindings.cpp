#include <torch/extension.h>

torch::Tensor gate(const torch::Tensor &values, const torch::Tensor &gates);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module)
{
    module.def("gate", &gate, "values * silu(gates)");
}
