# Interfaces that CUDA, torch or Python once had. They come before the rules for missing headers
# and undeclared names in general. Lua's Torch, which luarocks builds, never dropped TH and THC.

- name: torch-header-removed
  cause: api-removed
  error: |
    (?=.{0,120}?(?:No such|file not found|没有那个文件|nicht gefunden)|cannot open|\S+ ?$)
      (?:cannot open \w+ file:? )?'?(THC?(?:UNN)?/TH\w*\.c?u?h|THC?\.h|THC\w+\.c?u?h
      |torch/csrc/utils/cuda_lazy_init\.h|ATen/LegacyTHFunctions\w*\.h|torch/linalg\.h
      |ATen/(?:cudnn/Exceptions|Type|CUDA(?:Stream|Generator(?:Impl)?))\.h|c10/util/(?:variant|either)\.h)
  unless: |
    luarocks
  advice: >-
    torch 1.11 removed TH and THC, and later versions more, so {1} is gone. Use
    ATen/cuda/CUDAContext.h, C10_CUDA_CHECK and at::ceil_div, or build with an older torch.
  example:
    - 'pool.cu:5:10: fatal error: THC/THC.h: No such file or directory'
    - 'fatal error: THC/THCAtomics.cuh:'
  counterexample:
    - '/tmp/luarocks_tiles/pool.cu:5:10: fatal error: THCReduce.cuh: No such file or directory'

- name: cuda-header-removed
  cause: api-removed
  error: |
    (?=.{0,120}?(?:No such|file not found|没有那个文件|nicht gefunden)|cannot open|\S+ ?$)
      (?:cannot open \w+ file:? )?'?(cutil\w*\.h|(?:cuda_)?(?:texture|surface)_(?:fetch_)?functions\.h
      |nvToolsExt\w*\.h|nppi_compression_functions\.h|nvgraph\.h|dynlink_\w+\.h|sm_1\d_\w+\.h|thrust/(?:system/cuda/experimental|[\w/]*?\bdetail(?!/config))/[\w/]+\.h
      |cuda_(?:texture|surface)_types\.h|(?:math|device)_functions\.hpp|thrust/(?:async/\w+|event|future|limits|optional)\.h
      |cub/(?:iterator/(?:constant|counting|discard|tex_ref|transform)_\w+|grid/grid_barrier|host/mutex
      |device/device_spmv|util_(?:compiler|deprecated))\.cuh)
  advice: >-
    CUDA[[ {cuda}]] no longer ships {1}. Use its successor (nvtx3/nvToolsExt.h for NVTX), or an
    older toolkit.
  example:
    - 'trace.cpp:3:10: fatal error: nvToolsExt.h: No such file or directory'
    - 'sum.cu:3:10: fatal error: cub/iterator/counting_input_iterator.cuh: No such file or directory'

- name: torch-name-not-yet-there
  cause: source-error
  undeclared: |
    (?-i)TORCH_(?:CHECK\w*|INTERNAL_ASSERT|WARN\w*|LIBRARY\w*)|C10_CUDA_(?:KERNEL_LAUNCH_)?CHECK|AT_DISPATCH_(?:SWITCH|CASE\w*)
    (?:at|c10)::cuda::(?:\w*CUDA(?:Stream)?Guard|get(?:Current|Default)CUDA(?:Stream|BlasHandle)|getCurrentDeviceProperties|philox)
    (?:at|c10|torch)::(?:ScalarType::)?k?(?:BFloat16|Float[48]_\w+|UInt(?:16|32|64))
  advice: >-
    {1} is part of current versions of torch. Either this one[[ ({torch})]] is older than the code
    expects, or the file lacks an #include, such as ATen/cuda/CUDAContext.h or c10/cuda/CUDAGuard.h.
  example:
    - "pool.cpp:4:23: error: 'TORCH_CHECK' was not declared in this scope"
    - 'pool.cu(9): error: namespace "at::cuda" has no member "OptionalCUDAGuard"'

# Up to 1.0, torch kept its headers in lib/include.
- name: torch-older-than-its-check-macro
  cause: source-error
  undeclared: (?-i)AT_CHECK
  near: torch/lib/include
  advice: This torch is older than {1}. Use the version that the project names.
  example: |
    g++ -I site-packages/torch/lib/include -c pool.cpp
    pool.cpp:4:23: error: 'AT_CHECK' was not declared in this scope

- name: torch-name-removed
  cause: api-removed
  undeclared: |
    (?-i)AT_(?:CHECK|LIST|WARN)|THC_\w+|TH[A-Z]+[a-z]\w*
    (?:at::|torch::)(?:IntList|CUDA|CPU|getType|Type)|at::Context::(?:getCurrentCUDAStream|lazyInitCUDA|getTHCState)
    torch::jit::RegisterOperators|c10::guts::\w+|at::cuda::\w+|at::DeprecatedTypeProperties::\w+
    (?:at::(?:Type|Context|native|detail)|c10::(?:impl|detail)|torch::autograd::Variable)::\w+
    c10::(?:optional|nullopt|string_view|variant|either)\w*|at::Tensor::(?:is_variable|type_id|volatile_)
    (?:at|torch|at::Tensor)::(?:i?r?fft|symeig|eig|gesv|gels|potr[fsi]|trtrs|btri\w+|solve|lstsq|matrix_rank|linalg|_th_\w+|thnn_\w+)
    (?-i)AT_DISPATCH_\w+_AND_HALF|c10::(?:TensorTypeId|\w+TensorId)
  error: |
    (?:dereferencing pointer to|invalid use of) (?:incomplete|undefined) type '(?:const |struct )*((?-i)TH[A-Z]\w+)
  unless: |
    luarocks
  advice: >-
    This torch[[ ({torch})]] no longer has {1}. AT_CHECK became TORCH_CHECK, THCudaCheck
    C10_CUDA_CHECK and THCState_getCurrentStream at::cuda::getCurrentCUDAStream; port the code, or
    build with the torch that it was written for.
  example:
    - "pool.cpp:4:23: error: 'AT_CHECK' was not declared in this scope"
    - "dereferencing pointer to incomplete type 'THCTensor {aka struct THCTensor}'"
  counterexample:
    - '/tmp/luarocks_tiles/pool.cu(5): error: identifier "THCudaTensor_tile" is undefined'

- name: torch-check-macros-renamed
  cause: api-removed
  undeclared: (?-i)D?CHECK_(?:EQ|NE|[LG][ET]|NOTNULL)
  near: torch|ATen|\.size\(\d\)
  advice: torch 1.13 renamed {1} to TORCH_{1}. Use that name, or build with an older torch.
  example:
    - |
      g++ -I torch/include -c pool.cpp
      pool.cpp:9:3: error: 'CHECK_EQ' was not declared in this scope
    - |
      pool.cu(9): error: identifier "CHECK_EQ" is undefined
        CHECK_EQ(points.size(2), 3);

- name: torch-dispatch-on-type
  cause: api-removed
  error: |
    [^']{0,60}'(?:[^']*' from ')?(?:const )?at::DeprecatedTypeProperties'[^']{0,30}'(?:const )?(?:c10|at)::ScalarType
    [^']{0,60}'(?:const )?at::DeprecatedTypeProperties'[^']{0,30}'torch::headeronly::ScalarType
  advice: >-
    The AT_DISPATCH macros of this torch[[ ({torch})]] no longer take tensor.type(). Pass
    tensor.scalar_type(), which older versions accept too.
  example:
    - 'pool.cu(60): error: no suitable conversion function from "const at::DeprecatedTypeProperties" to "c10::ScalarType" exists'
    - "pool.cu:60:44: error: cannot convert 'const at::DeprecatedTypeProperties' to 'c10::ScalarType'"

- name: torch-module-removed
  cause: api-removed
  text: |
    torch\.utils\.ffi is deprecated
    No module named '?torch\.(?:utils\.ffi|_six|legacy)
    cannot import name '?\w+'? from 'torch\.(?:_six|utils\.ffi)
    Legacy autograd function with non-static forward method is deprecated\. Please
    module 'torch' has no attribute '(?:i?rfft|gesv|potrf|btrifact|_six)'
    This function was deprecated since version [\d.]+ and is now removed
  advice: >-
    This torch[[ ({torch})]] no longer has this interface. Port the project (torch.utils.ffi became
    torch.utils.cpp_extension), or use the torch that it was written for.
  example: 'ImportError: torch.utils.ffi is deprecated. Please use cpp extensions instead.'

- name: texture-references
  cause: api-removed
  undeclared: |
    (?-i)texture|surface|(?:texture|surface)Reference|cuda(?:Unb|B)ind(?:Texture|Surface)\w*|cudaGet\w+Reference
  error: |
    incomplete (?:class )?type '(?:const )?(?:texture|surface)Reference'
  advice: >-
    CUDA 12 removed texture and surface references. Port the code to cudaTextureObject_t, or build
    with CUDA 11.8.
  example: 'lookup.cu(1): error: texture is not a template'

- name: warp-functions-without-sync
  cause: api-removed
  undeclared: (?-i)__(?:shfl(?:_up|_down|_xor)?|any|all|ballot)
  advice: &warp >-
    The warp functions without a mask do not exist from sm_70 on. Use __shfl_sync, __ballot_sync
    and their like.
  example: 'scan.cu(8): error: identifier "__shfl_down" is undefined'

- name: warp-instructions-without-sync
  cause: api-removed
  text: |
    Instruction '(?:shfl|vote)' without '\.sync' is not supported
  advice: *warp
  example: "ptxas scan.ptx, line 60; error   : Instruction 'shfl' without '.sync' is not supported on .target sm_70 and higher"

- name: device-side-synchronize
  cause: api-removed
  error: |
    calling a _*host_* function\('cudaDeviceSynchronize'\)
  advice: >-
    CUDA 12 removed cudaDeviceSynchronize from device code. Launch the dependent work into
    cudaStreamTailLaunch, or build with CUDA 11.
  example: 'tree.cu(9): error: calling a __host__ function("cudaDeviceSynchronize") from a __global__ function("walk") is not allowed'

- name: device-property-removed
  cause: api-removed
  undeclared: |
    cudaDeviceProp::(?:(?:memory)?clockRate|deviceOverlap|kernelExecTimeoutEnabled|computeMode
      |maxTexture1DLinear|singleToDoublePrecisionPerfRatio|cooperativeMultiDeviceLaunch)
  advice: CUDA 13 removed {1}. Ask cudaDeviceGetAttribute, or build with CUDA 12.
  example: 'info.cu(12): error: class "cudaDeviceProp" has no member "memoryClockRate"'

- name: cuda-signature-changed
  cause: api-removed
  error: |
    [^\n]{0,120}(?:to|type) '(?:const |struct )*(cudaMemLocation|CUmemLocation|CUctxCreateParams|(?:cuda|CU)graphEdgeData)
    too few arguments .{0,200}?\b(cuCtxCreate|cudaGraph\w+|cudaStreamGetCaptureInfo|cudaMemPrefetchAsync)
    '(cuCtxCreate)\w*': function does not take
    (?:incompatible type for|passing) argument \d of '(cu(?:da)?(?:Mem(?:Advise|PrefetchAsync)|CtxCreate|Graph\w+))
    (?:no instance of overloaded function|no matching function for call to) '(cuda(?:MemAdvise|MemPrefetchAsync
      |GraphExecUpdate|GraphInstantiate)|cuCtxCreate)
    too few arguments .{0,200}?\b(cuMem(?:Advise|PrefetchAsync)|cuGetProcAddress|cuGraph\w+|cuStreamGetCaptureInfo)
  advice: >-
    CUDA 12 and 13 each changed the parameters of several calls, here around {1}. Follow the new
    declaration under an #if on CUDART_VERSION, or build with an older toolkit.
  example:
    - 'move.cu(5): error: no suitable constructor exists to convert from "int" to "cudaMemLocation"'
    - 'graph.cu(8): error: argument of type "int" is incompatible with parameter of type "const cudaGraphEdgeData *"'
    - "move.c:2:68: error: incompatible type for argument 3 of 'cuMemPrefetchAsync_v2'"

- name: cudnn-signature-changed
  cause: api-removed
  error: |
    too few arguments to function '(?:cudnnStatus_t )?(cudnn(?:SetConvolution2dDescriptor|SetPooling2dDescriptor|[GS]etFilter[4N]dDescriptor|SetRNNDescriptor))
  advice: >-
    Later versions of cuDNN gave {1} more parameters. Follow the new declaration under an #if on
    CUDNN_VERSION, or build with the cuDNN that the code was written for.
  example: "conv.c:9:3: error: too few arguments to function 'cudnnSetConvolution2dDescriptor'"

- name: cuda-name-removed
  cause: api-removed
  undeclared: |
    (?-i)cudaThread(?:Synchronize|Exit|[GS]et\w+)|cuda(?:ConfigureCall|SetupArgument|Launch|LaunchParams)
    (?-i)cudaLaunchCooperativeKernelMultiDevice|cudaProfilerInitialize|cudaPointerAttributes::(?:memoryType|isManaged)
    (?-i)CUFFT_(?:INCOMPLETE_PARAMETER_LIST|PARSE_ERROR|LICENSE_ERROR|COMPATIBILITY_\w+)|cufftSetCompatibilityMode
    (?-i)cusparse[SDCZX](?:csr|csc|hyb|gemmi|gtsv|axpyi|doti|gthr|sctr|roti|dense2)\w*|(?:csr(?:sv|sm|gemm)2|cusparseSolveAnalysis)Info_t
    (?-i)cusparse(?:HybMat_t|(?:Create|Destroy)(?:HybMat|SolveAnalysisInfo|Csr\w+Info))|CUSPARSE_(?:CSR|COO)?M[VM]_ALG\w+
    (?-i)CUDNN_CONVOLUTION_\w+_(?:PREFER_FASTEST|SPECIFY_WORKSPACE_LIMIT|NO_WORKSPACE)|cudnnConvolution\w+Preference_t
    (?-i)cudnnGetConvolution\w+Algorithm|cudnnSetRNNDescriptor(?:_v[56])?|cudnnRNN(?:Forward\w+|Backward(?:Data|Weights))
    (?-i)PFN_cu\w+|cuda(?:GetDeviceProperties|StreamGetCaptureInfo)_v2|cudaDevAttrCooperativeMultiDeviceLaunch
    (?-i)(?:u?int|float|double)_as_(?:float|u?int)|cooperative_groups::\w*multi_grid\w*
    (?-i)cuda(?:Graph\w+|MemAdvise|MemPrefetchAsync|StreamUpdateCaptureDependencies)_v2|cudaStreamGetCaptureInfo_v3
    (?-i)cudaCooperativeLaunchMultiDevice\w+|cudaDevAttrMaxTimelineSemaphoreInteropSupported|cudaOutputMode(?:_t)?
    (?-i)cuda(?:KeyValuePair|CSV)|CU_TARGET_COMPUTE_[12]\d|u?mul24|mul(?:64)?hi
    (?-i)cusparse(?:X(?:csr(?:gemm|geam|sv2|sm2))\w*|Csr(?:mv|2csc)Ex\w*|ConstrainedGeMM\w*)
    (?-i)cusparse(?:AlgMode_t|Side_t|HybPartition_t)|CUSPARSE_(?:ALG_\w+|HYB_\w+|CSR2CSC_ALG2)
    (?-i)npp(?:[GS]etStream(?:Context)?|GetGpu\w+|iGraphcut\w*|i(?:DCT|Quant|\w+codeHuffman)\w+)|NppiGraphcutState
    (?-i)cudnn(?:GetRNN(?:WorkspaceSize|ParamsSize|TrainingReserveSize|LinLayer\w+)|\w*PersistentRNNPlan\w*|[GS]etRNNMatrixMathType)
    (?-i)cudnn(?:Tensor4dDescriptor_t|AddMode_t|AccumulateResult_t)|CUDNN_(?:POOLING_AVERAGE|ADD_SAME_C|RESULT_(?:NO_)?ACCUMULATE)
  advice: >-
    CUDA[[ {cuda}]] or its libraries no longer have {1}. Use the successor that the release notes
    name, or build with the toolkit that the code was written for.
  example:
    - 'spmv.cu(45): error: identifier "cusparseScsrmv" is undefined'
    - "scale.cpp:9:3: error: 'nppGetStreamContext' was not declared in this scope"
    - "conv.cpp:9:3: error: 'cudnnAddMode_t' has not been declared"

- name: cuda-version-macro-removed
  cause: api-removed
  text: |
    CUDACC_VER_* is no longer supported
  advice: >-
    CUDA 9 removed __CUDACC_VER__, which old copies of Eigen and Boost use. Update that library, or
    use __CUDACC_VER_MAJOR__ and __CUDACC_VER_MINOR__.
  example: 'common_functions.h:64:24: error: token ""__CUDACC_VER__ is no longer supported."" is not valid in preprocessor expressions'

- name: cuda-library-removed
  cause: api-removed
  text: |
    variables are used in this project, but they are set to NOTFOUND.{0,160}?CUDA_(cublas_device|nppi|nppicom)_LIBRARY
    links to:? (?:target )?'?CUDA::(nvToolsExt)'? but the target was not found
    link interface of target '[^']+' contains: CUDA::(nvToolsExt)
    Failed to find (nvToolsExt)
    CUDA_(cublas_device|nppi|nppicom)_LIBRARY \(ADVANCED\)
  advice: >-
    CUDA[[ {cuda}]] no longer ships the library {1}. Update CMake or the package that asks for it,
    or use an older toolkit.
  example:
    - |
      CMake Error at Caffe2/public/cuda.cmake:70 (message):
        Failed to find nvToolsExt
    - |
      CUDA_nppi_LIBRARY (ADVANCED)
          linked by target "tiles" in directory /src

- name: legacy-cublas
  cause: api-removed
  error: |
    #error 'It is an error to include both cublas\.h and cublas_v2\.h
  advice: CUDA 12 no longer lets the two cuBLAS interfaces be mixed. Include cublas_v2.h alone.
  example: 'cublas_v2.h:59:2: error: #error "It is an error to include both cublas.h and cublas_v2.h"'

- name: cccl-name-removed
  cause: api-removed
  undeclared: |
    (?:cub|thrust)::[\w:]+
    (?-i)(?:Counting|Transform|Constant|TexRef)InputIterator|DiscardOutputIterator|LaneId|WarpId|CTA_SYNC|WARP_SYNC
    (?-i)CUB_(?:M(?:IN|AX)|ROUND_\w+|QUOTIENT_\w+|PTX_\w+|IS_(?:DEVICE|HOST)_CODE|ALIGN)|THRUST_(?:NODISCARD|NOEXCEPT|CONSTEXPR)
  error: |
    (?:expected template-name|not a class or struct name).{0,160}(thrust::(?:unary|binary)_function)
    no instance of [\w ]+ '(cub::[\w:]*Device[\w:]+)' matches.{0,400}(?:cudaStream_t|CUstream_st \*), (?:__nv_)?bool\)
  advice: >-
    The CUB and Thrust of CUDA[[ {cuda}]] do not declare {1} here. Newer versions include fewer
    headers by themselves, and CUDA 13 moved many names to cuda:: and cuda::std::. Include its own
    header, or use its successor.
  example:
    - 'extrema.cu(5): error: namespace "cub" has no member "Sum"'
    - 'op.cu(2): error: namespace "thrust" has no member class "unary_function"'

- name: cub-internals-changed
  cause: api-removed
  error: |
    too (?:few|many) arguments for class template '(cub::[\w:]*(?:Dispatch|Agent)\w+)'
  advice: >-
    {1} is internal to CUB, and has other parameters in this version. Call the cub::Device function
    instead, or build with the CUDA that the code was written for.
  example: 'sort.cu(30): error: too many arguments for class template "cub::DispatchRadixSort"'
  counterexample: 'sum.cu(8): error: too few arguments for class template "cub::BlockReduce"'

- name: python-interface-removed
  cause: api-removed
  weight: tentative
  text: |
    AttributeError: module '(pkgutil|collections|configparser|inspect|numpy)' has no attribute
      \s'(?-i:ImpImporter|Iterable|Callable|(?:Mutable)?(?:Mapping|Sequence|Set)|SafeConfigParser|getargspec|int|float|bool|object)'
    module '(distutils)' has no attribute 'version'
    No module named '(distutils)\.msvc\w*compiler'
  advice: >-
    The build uses a part of {1} that newer versions have dropped. Update the package whose file is
    named above this line, or build with an older Python, setuptools or NumPy.
  example:
    - "AttributeError: module 'collections' has no attribute 'Iterable'"
    - "AttributeError: module 'distutils' has no attribute 'version'"
  counterexample: "AttributeError: module 'collections' has no attribute 'Iteratable'"

- name: exec-leaves-locals-alone
  cause: api-removed
  weight: tentative
  text: |
    (?-i)KeyError: '(__version__)'
  advice: >-
    Since Python 3.13, exec no longer changes what locals() returns, and many a setup.py reads
    {1} in that way. Give exec a dictionary of its own, or build with Python 3.12 or older.
  example: "KeyError: '__version__'"
  counterexample: "KeyError: 'version'"

- name: python-name-removed
  cause: api-removed
  undeclared: |
    (?:PyThreadState|_ts)::(?:exc_\w+|curexc_\w+|frame|use_tracing|recursion_depth)|PyArray_Descr::\w+
    (?-i)PyEval_(?:CallObject\w*|InitThreads)|PyUnicode_(?:GET_SIZE|AS_UNICODE|FromUnicode)|Py(?:String|Int)_\w+
  error: |
    invalid use of incomplete type '(PyFrameObject)
    (longintrepr\.h): No such file
  advice: >-
    This Python no longer offers {1}. Regenerate the bindings with a newer Cython or pybind11, or
    use an older Python.
  example: "glue.cpp:90:7: error: 'PyString_Check' was not declared in this scope"
