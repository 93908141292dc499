from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="fused",
    version="1.0",
    ext_modules=[CUDAExtension("fused", ["csrc/bindings.cpp", "csrc/gate.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
