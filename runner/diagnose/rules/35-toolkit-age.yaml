# The code needs a newer CUDA. Where a name could also be missing for another reason, such as a
# forgotten include, the log must show that its CUDA is from before that name. nvcc finds the
# toolkit's headers by itself, and the first error after a forgotten include is seldom about one of
# the newest names: for those it is enough that the log shows no newer CUDA.

- name: header-of-cuda-11
  cause: toolkit-too-old
  cuda-below: 11
  error: (?:cannot open \w+ file:? )?'?(cuda_bf16\.h|cuda_pipeline\.h|cooperative_groups/\w+\.h)\b
  advice: '{1} came with CUDA 11, and this is CUDA {cuda}. Use a newer toolkit.'
  example: |
    -- The CUDA compiler identification is NVIDIA 10.2.89
    pack.cu:2:10: fatal error: cuda_bf16.h: No such file or directory

- name: fp8-of-cuda-11-8
  cause: toolkit-too-old
  cuda-below: 11.8
  error: (?:cannot open \w+ file:? )?'?(cuda_fp8\.h)\b
  undeclared: __nv_fp8\w+
  advice: '{1} came with CUDA 11.8, and this is CUDA {cuda}. Use a newer toolkit.'
  example: |
    -- The CUDA compiler identification is NVIDIA 11.7.99
    pack.cu:2:10: fatal error: cuda_fp8.h: No such file or directory

- name: name-of-cuda-12
  cause: toolkit-too-old
  cuda-below: 12
  undeclared: CUtensorMap\w*|cuTensorMap\w+|CU_TENSOR_MAP_\w+|CUlibrary
  advice: '{1} came with CUDA 12, and this is CUDA {cuda}. Use a newer toolkit.'
  example: |
    -- The CUDA compiler identification is NVIDIA 11.8.89
    load.cu(9): error: identifier "CUtensorMap" is undefined

- name: fp4-of-cuda-12-8
  cause: toolkit-too-old
  cuda-below: 12.8
  error: (?:cannot open \w+ file:? )?'?(cuda_fp[46]\.h)\b
  undeclared: __nv_fp[46]\w+|__nv_fp8_e8m0
  advice: '{1} came with CUDA 12.8, and this is CUDA {cuda}. Use a newer toolkit.'
  example: |
    -- The CUDA compiler identification is NVIDIA 12.4.131
    pack.cu:2:10: fatal error: cuda_fp4.h: No such file or directory

- name: interface-of-cuda-8
  cause: toolkit-too-old
  came-with-cuda: 8
  undeclared: |
    (?-i)cublas(?:GemmEx|[SDCZH]gemmStridedBatched)|cudaMemAdvise|cudaMemPrefetchAsync
  advice: '{1} came with CUDA 8[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "cublasSgemmStridedBatched" is undefined'

- name: interface-of-cuda-9
  cause: toolkit-too-old
  came-with-cuda: 9
  undeclared: |
    (?-i)__(?:shfl(?:_up|_down|_xor)?|ballot|any|all)_sync|__syncwarp|__activemask|CUBLAS_(?:TENSOR_OP_MATH|GEMM_DE?FA?U?LT_TENSOR_OP)
    (?-i)cublas(?:[GS]etMathMode|Math_t)|cudaFuncSetAttribute|cudaFuncAttributeMaxDynamicSharedMemorySize|cudaLaunchCooperativeKernel
    (?-i)cudaDevAttr(?:MaxSharedMemoryPerBlockOptin|CooperativeLaunch)|cudaSharedmemCarveout\w+|cublasHgemmBatched
  before: \(\d+\):\s
  advice: '{1} came with CUDA 9[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "__shfl_down_sync" is undefined'
    - 'run.cu(9): error: identifier "cublasSetMathMode" is undefined'

- name: interface-of-cuda-9-1
  cause: toolkit-too-old
  came-with-cuda: 9.1
  undeclared: (?-i)cublasGemm(?:Strided)?BatchedEx
  advice: '{1} came with CUDA 9.1[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "cublasGemmStridedBatchedEx" is undefined'

- name: interface-of-cuda-10
  cause: toolkit-too-old
  came-with-cuda: 10
  undeclared: |
    (?-i)cudaGraph(?:Exec|Node)?_t|cudaStream(?:Begin|End)Capture|cudaStreamIsCapturing|cudaStreamCaptureStatus\w*|cudaLaunchHostFunc
    (?-i)cudaExternal(?:Memory|Semaphore)_t|cudaDeviceProp::uuid|cudaPointerAttributes::type|cudaMemoryType(?:Managed|Unregistered)
  advice: '{1} came with CUDA 10[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "cudaGraph_t" is undefined'

- name: interface-of-cuda-10-1
  cause: toolkit-too-old
  came-with-cuda: 10.1
  undeclared: |
    (?-i)cuda(?:Stream|ThreadExchangeStream)CaptureMode\w*|cudaStreamGetCaptureInfo|CUSPARSE_INDEX_(?:32|64)I
    (?-i)NppStreamContext|npp[is]\w+_Ctx|cusparse(?:(?:Sp|Dn)MatDescr_t|SpM[MV]|Create(?:Coo|DnMat))|cublasLtHandle_t
  advice: '{1} came with CUDA 10.1[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "cudaStreamCaptureModeRelaxed" is undefined'
    - "scale.cpp:9:3: error: 'NppStreamContext' does not name a type"

- name: interface-of-cuda-10-2
  cause: toolkit-too-old
  came-with-cuda: 10.2
  undeclared: |
    (?-i)cusparse(?:(?:Sp|Dn)VecDescr_t|Create(?:Csr|DnVec))|CUmem(?:GenericAllocationHandle|AllocationProp|AccessDesc)|cuMem(?:Create|Map|AddressReserve)
  advice: '{1} came with CUDA 10.2[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "CUmemAllocationProp" is undefined'

- name: interface-of-cuda-11
  cause: toolkit-too-old
  came-with-cuda: 11
  undeclared: |
    (?-i)CUDA_[RC]_16BF|CUBLAS_COMPUTE_(?:16F|32[FI]|64F)\w*|CUBLAS_TF32_TENSOR_OP_MATH|cudaAccessProperty\w+|cudaLimitPersistingL2CacheSize
    (?-i)cudaDeviceProp::(?:maxBlocksPerMultiProcessor|persistingL2CacheMaxSize|accessPolicyMaxWindowSize|reservedSharedMemPerBlock)
    (?-i)cublasComputeType_t|cusparseSpGEMM(?:Descr_t|_compute|_createDescr)|CUSPARSE_SP(?:MM_ALG|GEMM)_DEFAULT|cudaStreamAttrValue|cudaAccessPolicyWindow
  advice: '{1} came with CUDA 11[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "CUBLAS_COMPUTE_32F" is undefined'
    - 'run.cu(9): error: identifier "cublasComputeType_t" is undefined'

- name: interface-of-cuda-11-1
  cause: toolkit-too-old
  came-with-cuda: 11.1
  undeclared: |
    (?-i)nvrtcGetCUBIN(?:Size)?|cudaEventRecord(?:WithFlags|External)|cudaGraphUpload|cudaErrorUnsupportedPtxVersion
  advice: '{1} came with CUDA 11.1[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "cudaEventRecordWithFlags" is undefined'

- name: interface-of-cuda-11-2
  cause: toolkit-too-old
  came-with-cuda: 11.2
  undeclared: |
    (?-i)cuda(?:Malloc|Free)Async|cudaMemPool\w*|cudaMallocFromPoolAsync|cudaDeviceGetDefaultMemPool|cudaDevAttrMemoryPoolsSupported
    (?-i)cuMem(?:Alloc|Free)Async|CUmemoryPool|CUSPARSE_SPMV_\w+
  advice: '{1} came with CUDA 11.2[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "cudaMallocAsync" is undefined'
    - 'run.cu(9): error: identifier "CUSPARSE_SPMV_ALG_DEFAULT" is undefined'
  counterexample:
    - |
      -- The CUDA compiler identification is NVIDIA 12.4.131
      pool.cpp:9:3: error: 'cudaMallocAsync' was not declared in this scope

- name: interface-of-cuda-11-3
  cause: toolkit-too-old
  came-with-cuda: 11.3
  undeclared: |
    (?-i)cudaGetDriverEntryPoint|cuGetProcAddress|cudaUserObject\w+|cudaGraphDebugDot\w+|cudaStreamUpdateCaptureDependencies|cusparseSpSV\w*
  advice: '{1} came with CUDA 11.3[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "cudaGraphDebugDotPrint" is undefined'

- name: interface-of-cuda-11-4
  cause: toolkit-too-old
  came-with-cuda: 11.4
  undeclared: |
    (?-i)cudaGraphInstantiate(?:WithFlags|FlagAutoFreeOnLaunch)|cudaGraphAddMem(?:Alloc|Free)Node|cudaDeviceGraphMemTrim
    (?-i)cublasGetStatus(?:Name|String)
  advice: '{1} came with CUDA 11.4[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "cudaGraphInstantiateWithFlags" is undefined'
    - 'run.cu(9): error: identifier "cublasGetStatusString" is undefined'

- name: interface-of-cuda-11-8
  cause: toolkit-too-old
  came-with-cuda: 11.8
  undeclared: |
    (?-i)CUDA_R_8F_E(?:4M3|5M2)|cudaLaunchKernelEx\w*|cudaLaunch(?:Config_t|Attribute\w*)|cudaFuncAttributeNonPortableClusterSizeAllowed
    (?-i)__nv_fp8(?:x[24])?_e(?:4m3|5m2)|CUBLASLT_MATMUL_DESC_(?:[A-D]_SCALE_POINTER|AMAX_D_POINTER|FAST_ACCUM)|cudaDevAttrClusterLaunch
  advice: '{1} came with CUDA 11.8[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "cudaLaunchConfig_t" is undefined'
    - 'run.cu(9): error: identifier "__nv_fp8_e4m3" is undefined'

- name: interface-of-cuda-12
  cause: toolkit-too-old
  came-with-cuda: 12
  undeclared: |
    (?-i)cudaGraphExecUpdateResultInfo|cudaStreamGetId|cudaInitDevice
    (?-i)CUtensorMap\w*|CU_TENSOR_MAP_\w+|cudaDriverEntryPointQueryResult
  advice: '{1} came with CUDA 12[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "cudaGraphExecUpdateResultInfo" is undefined'
    - 'run.cu(9): error: identifier "CUtensorMapSwizzle" is undefined'

- name: interface-of-cuda-12-3
  cause: toolkit-too-old
  came-with-cuda: 12.3
  undeclared: |
    (?-i)cudaGraph(?:Conditional\w+|SetConditional|EdgeData)|cudaStreamBeginCaptureToGraph|CU(?:memFabricHandle|_MEM_HANDLE_TYPE_FABRIC)
  advice: '{1} came with CUDA 12.3[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "cudaGraphConditionalHandle" is undefined'

- name: interface-of-cuda-12-4
  cause: toolkit-too-old
  came-with-cuda: 12.4
  undeclared: |
    (?-i)CUgreenCtx|cuGreenCtx(?:Create|Destroy)|CUdevResource\w*
  advice: '{1} came with CUDA 12.4[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "CUgreenCtx" is undefined'

- name: interface-of-cuda-12-5
  cause: toolkit-too-old
  came-with-cuda: 12.5
  undeclared: |
    (?-i)cudaGetDriverEntryPointByVersion|cublasGemmGroupedBatchedEx|cuGreenCtxStreamCreate
  advice: '{1} came with CUDA 12.5[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example: 'run.cu(9): error: identifier "cudaGetDriverEntryPointByVersion" is undefined'

- name: interface-of-cuda-12-8
  cause: toolkit-too-old
  came-with-cuda: 12.8
  undeclared: |
    (?-i)CUDA_R_(?:[46]F_\w+|8F_UE\w+)|cudaMemcpyBatchAsync|CUBLASLT_MATMUL_(?:MATRIX_SCALE_\w+|DESC_[A-D]_SCALE_MODE)
    (?-i)__nv_fp(?:[46](?:x[24])?_e\dm\d|8_e8m0)
  advice: '{1} came with CUDA 12.8[[, and this is CUDA {cuda}]]. Use a newer toolkit.'
  example:
    - 'run.cu(9): error: identifier "CUDA_R_4F_E2M1" is undefined'
    - 'run.cu(9): error: identifier "__nv_fp4_e2m1" is undefined'

- name: signature-of-cuda-13
  cause: toolkit-too-old
  came-with-cuda: 13
  error: |
    too many arguments to function '(?:CUresult )?(cuCtxCreate)_v2
    too many arguments to function '(?:cudaError_t )?(cudaMemPrefetchAsync)\b
    no suitable conversion function from '(?:const )?(cudaMemLocation)' to 'int'
  advice: >-
    The code uses {1} as CUDA 13 declares it[[, and this is CUDA {cuda}]]. Use a newer toolkit, or
    choose the older form under an #if on CUDA_VERSION.
  example:
    - "run.cpp:9:14: error: too many arguments to function 'CUresult cuCtxCreate_v2(CUctx_st**, unsigned int, CUdevice)'"
    - 'move.cu(5): error: no suitable conversion function from "cudaMemLocation" to "int" exists'

- name: nvcc-lacks-header-of-11
  cause: toolkit-too-old
  came-with-cuda: 11
  error: |
    (cuda_bf16\.h|cuda_pipeline\.h|cooperative_groups/\w+\.h): No such file
  file: \.cuh?$
  advice: '{1} came with CUDA 11. Use a newer toolkit.'
  example: 'pack.cu:2:10: fatal error: cuda_bf16.h: No such file or directory'
  counterexample: 'pack.cpp:2:10: fatal error: cuda_bf16.h: No such file or directory'

- name: nvcc-lacks-header-of-11-8
  cause: toolkit-too-old
  came-with-cuda: 11.8
  error: |
    (cuda_fp8\.h): No such file
  file: \.cuh?$
  advice: '{1} came with CUDA 11.8. Use a newer toolkit.'
  example: 'pack.cu:2:10: fatal error: cuda_fp8.h: No such file or directory'
  counterexample: 'pack.cpp:2:10: fatal error: cuda_fp8.h: No such file or directory'

- name: nvcc-lacks-header-of-12-8
  cause: toolkit-too-old
  came-with-cuda: 12.8
  error: |
    (cuda_fp[46]\.h): No such file
  file: \.cuh?$
  advice: '{1} came with CUDA 12.8. Use a newer toolkit.'
  example: 'pack.cu:2:10: fatal error: cuda_fp4.h: No such file or directory'
  counterexample: 'pack.cpp:2:10: fatal error: cuda_fp4.h: No such file or directory'

- name: option-of-newer-nvcc
  cause: toolkit-too-old
  text: |
    nvcc fatal ?: Unknown option '-{0,2}(generate-dependencies-with-compile|forward-unknown-to-host-compiler|threads|extended-lambda
      |expt-(?:relaxed-constexpr|extended-lambda)|allow-unsupported-compiler|diag-suppress|split-compile|compress-mode
      |static-global-template-stub|device-entity-has-hidden-visibility)(?:=[^']*)?'
  advice: >-
    This nvcc[[ ({cuda})]] is older than the option --{1}. Use a newer toolkit, and see that no old nvcc,
    such as /usr/bin/nvcc, comes first on PATH.
  example:
    - "nvcc fatal   : Unknown option '--threads'"
    - "nvcc fatal   : Unknown option '-generate-dependencies-with-compile'"

- name: ptx-too-old
  cause: toolkit-too-old
  text: |
    requires PTX ISA \.version ([\d.]+) or later
  advice: The inline assembly needs PTX {1}, which CUDA[[ {cuda}]] does not write. Use a newer toolkit.
  example: "ptxas tile.ptx, line 30; error   : Feature 'st.bulk' requires PTX ISA .version 8.6 or later"

- name: cmake-finds-old-toolkit
  cause: toolkit-too-old
  text: |
    Could NOT find CUDA(?:Toolkit)?: Found unsuitable version '[1-9][\d.]*', but required is at least '([\d.]+)'
  advice: &newer-cuda The project wants CUDA {1} or later[[, and this is CUDA {cuda}]]. Use a newer toolkit.
  example: 'Could NOT find CUDAToolkit: Found unsuitable version "11.5.119", but required is at least "12.0"'

- name: script-wants-newer-toolkit
  cause: toolkit-too-old
  error: |
    (?![^\n]{0,200}?(?:driver|STL1002))[^\n]{0,160}?\b(?:CUDA|nvcc)(?: toolkit| compiler)?(?: version)? v?(\d+(?:\.\d+)*)
      (?:\+| (?:or|and) (?:later|newer|higher|above|greater|up))
    (?![^\n]{0,200}?(?:driver|STL1002))[^\n]{0,160}?\b(?:CUDA|nvcc)(?: toolkit| compiler)?(?: version)?(?: must be| should be| of)?
      \s?(?:>=|at least) ?v?(\d+(?:\.\d+)*)
    [^\n]{0,160}?\b(?:at least|minimum(?: of)?) (?:CUDA|nvcc)(?: toolkit)?(?: version)? v?(\d+(?:\.\d+)*)
    [^\n]{0,160}?\bCUDA(?: toolkit)? versions? (?:below|before|older than|lower than|<) ?(\d+(?:\.\d+)*)
      [^\n]{0,30}?(?:not |un)supported
  advice: *newer-cuda
  example:
    - 'RuntimeError: tiles needs CUDA 11.6 or later'
    - 'RuntimeError: with this gcc, CUDA 12 or newer is needed'
    - 'tile.cuh:4:2: error: #error "CUDA version must be >= 12.3"'
