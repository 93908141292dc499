# What a log reveals. For each version, an earlier rule is the better witness.
# An example ends with "=> " and what it reveals.

- name: gcc-headers
  role: gcc
  text: |
    include/c\+\+/(\d+(?:\.\d+){0,2})/
    lib/gcc/[\w-]+/(\d+(?:\.\d+){0,2})/
  example: /usr/include/c++/11/vector => 11

- name: gcc-stated
  role: gcc
  text: |
    compiler identification is GNU (\d+(?:\.\d+){0,2})
    gcc version:? (?:\([^)]{1,60}\) )?(\d+\.\d+(?:\.\d+)?)
    gcc \([^)]{1,60}\) (\d+\.\d+\.\d+)
    g\+\+ \([^)]{1,60}\) (\d+\.\d+\.\d+)
    installed version of \S*(?<!clang)(?:\+\+|gcc)\S* \((\d+(?:\.\d+){0,2})\)
    Your compiler \(\S*[gc]\+\+ (\d+(?:\.\d+){0,2})
  example: -- The CXX compiler identification is GNU 13.2.0 => 13.2.0

- name: gcc-in-path
  role: gcc
  text: |
    gcc-(\d\d?(?:\.\d+){0,2})\b
    g\+\+-(\d\d?(?:\.\d+){0,2})\b
    gcc-toolset-(\d+)
    devtoolset-(\d+)
  example: nvcc -ccbin /usr/bin/g++-9 -c a.cu => 9

- name: cuda-stated
  role: cuda
  text: |
    CUDA compiler identification is NVIDIA (\d+\.\d+(?:\.\d+)?)
    Cuda compilation tools, release (\d+\.\d+)
    detected CUDA version \((\d+\.\d+)\)
    Installed CUDA version (\d+\.\d+)
    Found CUDA(?:Toolkit)?: \S+ \(found (?:suitable )?version '(\d+\.\d+(?:\.\d+)?)
    CUDA detected: (\d+\.\d+)
    CUDACC_VER_MAJOR_*=(\d+) -D_*CUDACC_VER_MINOR_*=(\d+)
  example: 'Cuda compilation tools, release 12.6, V12.6.85 => 12.6'

- name: cuda-in-path
  role: cuda
  text: |
    cuda[-/\\]v?([1-9]\d?\.\d)(?:\.\d+)?(?![\w.])
  example: /usr/local/cuda-11.8/bin/nvcc => 11.8

- name: torch-stated
  role: torch
  text: |
    torch\.__version__ ?[=:] ?'?(\d+\.\d+(?:\.\d+)?)
    PyTorch version:? (\d+\.\d+(?:\.\d+)?)
    torch version[ .:]+(\d+\.\d+(?:\.\d+)?)
  example: 'PyTorch version: 2.10.0+cu129 => 2.10.0'

- name: torch-package
  role: torch
  text: |
    torch(?:-|==)(\d\.\d+(?:\.\d+)?)
    pytorch(?:-|==?)(\d\.\d+(?:\.\d+)?)
  example: Using cached torch-2.5.1-cp311-cp311-linux_x86_64.whl => 2.5.1

# Group 1 is "compute" for PTX, and group 2 the number.
- name: target-flag
  role: target
  text: |
    code=\\?'?\[?(?:sm|((?-i)compute))_(\d{2,3}[af]?)\b
    ,sm_()(\d{2,3}[af]?)\]
    -arch[= ](?:sm|((?-i)compute))_(\d{2,3}[af]?)\b(?!,code)
    gpu-architecture[= ](?:sm|((?-i)compute))_(\d{2,3}[af]?)\b
    Unsupported gpu architecture '(?:sm|compute)_()(\d{2,3}[af]?)'
  example:
    - -gencode=arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90 => compute_90 sm_80
    - nvcc -arch=sm_90a => sm_90a
