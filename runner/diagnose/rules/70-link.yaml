# Linking and loading.

- name: c-library-too-old
  cause: abi-mismatch
  text: |
    version '?(GLIBC_[\d.]+)'? not found
  advice: >-
    The binary needs {1}: it was built on a system with a newer C library, and glibc cannot be swapped.
    Build it from source on this machine, take a wheel for an older manylinux, or use a newer system.
  example: "ImportError: /lib/libc.so.6: version `GLIBC_2.32' not found (required by ops.so)"

- name: runtime-library-too-old
  cause: abi-mismatch
  text: |
    version '?((?:GLIBCXX|CXXABI|GLIBC|GCC|GOMP)_[\w.]+)'? not found
    undefined reference to '[^']{1,400}@+((?:GLIBCXX|CXXABI|GLIBC|GOMP)_[\w.]+)'
    symbol \S+ version ((?:GLIBCXX|CXXABI|GLIBC)_[\w.]+) not defined
  advice: >-
    The binary needs {1}, and the system library that was found is older than the one it was built
    with. Put the newer one first (conda brings its own libstdc++), or build with an older
    gcc[[ than {gcc}]] or on an older system.
  example: "ImportError: /lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by ops.so)"

- name: runtime-symbol-too-new
  cause: abi-mismatch
  text: |
    undefined reference to '(std::__throw_bad_array_new_length|std::ios_base_library_init|__cxa_call_terminate
      |std::__exception_ptr::exception_ptr::_M_(?:release|addref)|std::__glibcxx_assert_fail)
    undefined (?:reference to '|symbol: )(__libc_single_threaded|__isoc23_\w+|__\w+_finite\b)
    generated with (LTO) version [\d.]+ instead of
  near: |
    \A(?!.*undefined reference to '(?:operator (?:new|delete)|__gxx_personality))
  advice: >-
    One of the binaries was built with another gcc or glibc than the one that it meets here, which
    lacks {1}. Build all parts with one toolchain, and link with it too.
  example: "libtile.a(a.o): undefined reference to `std::__throw_bad_array_new_length()'"

- name: string-abi
  cause: abi-mismatch
  text: |
    undefined symbol:? _Z\w*(?:__cxx11|B5cxx11)
    undefined symbol:? _Z\w*(?:3c10|2at|5torch)\w*(?-i:RKSs|ESs\b)
    undefined references? to '(?:c10|at|torch|caffe2)::[^']{0,400}(?:std::string|__cxx11)
    undefined reference to '[\w:]+::\w+\[abi:cxx11\]
    undefined reference to '(?!std::)\w+::[^']{0,400}std::string\b
    undefined reference to (?<=\.so: undefined reference to )'[^']{0,400}__cxx11
  near: |
    \A(?!.*undefined reference to '\w+::(?:(?!string|cxx11)[^'])*')
  advice: >-
    The two sides disagree on std::string's ABI or on the library's version. Rebuild against the
    installed library, with its _GLIBCXX_USE_CXX11_ABI (for torch, torch.compiled_with_cxx11_abi()).
  example: 'ImportError: ops.so: undefined symbol: _ZN3c106detail14torchCheckFailEPKcS2_jRKSs'
  counterexample:
    - |
      a.cpp:(.text+0x9): undefined reference to `c10::warn(std::string const&)'
      a.cpp:(.text+0x2b): undefined reference to `at::empty(long)'

- name: built-for-other-torch
  cause: abi-mismatch
  text: |
    undefined symbol:? _Z[A-Z]{1,5}(?:3c10|2at|5torch|6caffe2|8pybind11|4c10d|10tensorflow|3tsl)
    undefined symbol:? (?-i:(?:_Z\d+_*)?TH[PC]\w+|TH(?:Float|Double|Long|Int|Byte)\w+)
    Symbol not found: _+Z[A-Z]{1,5}(?:3c10|2at|5torch)
    DLL load failed[^:]{0,80}: (?:The specified procedure could not be found|找不到指定的程序|Die angegebene Prozedur|La procédure spécifiée
      |Не найдена указанная процедура|지정된 프로시저|指定されたプロシージャ)
  advice: >-
    The extension was built against another torch than the installed one[[ ({torch})]]. Remove its
    build folder and rebuild it (pip install --no-build-isolation --no-cache-dir), or install the
    torch that it was built for.
  example:
    - 'ImportError: ops.so: undefined symbol: _ZN2at4_ops5zeros4callEv'
    - 'ImportError: ops.so: undefined symbol: _Z15THPVariable_NewPv'

- name: torch-parts-disagree
  cause: abi-mismatch
  text: |
    torch/(?:lib/\w+|_C[\w.-]*)\.so: undefined symbol: (?!__nvJit|\w+, version lib)
    operator torchvision::\w+ does not exist
    No such operator torchvision::
    Couldn't load custom C\+\+ ops
  advice: >-
    torch[[ {torch}]] and a library beside it come from different builds. Reinstall them together
    from one source, and clear LD_LIBRARY_PATH.
  example:
    - 'ImportError: site-packages/torch/lib/libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent'
    - 'RuntimeError: No such operator torchvision::roi_align'

- name: built-for-other-runtime
  cause: abi-mismatch
  text: |
    undefined symbol:? (?-i:_?Py[A-Z_]\w+|_Z[A-Z]{0,5}St\d\w+|__cxa_\w+)
    Python version mismatch: module was compiled for
    compiled against (?:NumPy )?A[BP]I version
    compiled using NumPy 1\.x cannot be run in
    may indicate binary incompatibility\. Expected
    error LNK2038: mismatch detected
    undefined symbol:? (?-i:_ZN?K?S[sodi]\d?\w+|_ZT[VTI]N?St)
    generic_type: type '\w+' referenced unknown base type '(?:torch|c10|at)::
    numpy\.core\.multiarray failed to import
    has the wrong size, try recompiling
  advice: >-
    The binary was built for another Python, NumPy or C++ runtime than the one that it meets.
    Rebuild it in the environment where it runs.
  example:
    - 'ImportError: ops.so: undefined symbol: _PyThreadState_UncheckedGet'
    - 'ImportError: numpy.core.multiarray failed to import'

- name: shared-library-not-found
  cause: library-not-found
  text: |
    : cannot open shared(?: object file|[ a-z]{0,11}$)
  before: |
    (?<![\w.+-])(lib[\w.+-]+)
  advice: >-
    The loader cannot find {1}. Install it, or add its folder to LD_LIBRARY_PATH or the binary's
    run path. The libraries of torch are found only after `import torch`.
  example:
    - 'ImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory'
    - 'ImportError: libcudart.so.11.0: cannot open shared'
  counterexample:
    - 'UserWarning: no plug-in: libtiles.so: cannot open shared object file'

- name: shared-library-named-alone
  cause: library-not-found
  weight: weak
  text: |
    ImportError: (lib[\w+-]+\.so[\d.]*):? ?$
    error while loading shared libraries: (lib[\w+-]+\.so[\d.]*):? ?$
    NotFoundError: ?(?:\S*[/\\])?([\w.+-]+\.so) not found
  advice: The loader fails at {1}, which most often is not found. Install it, or add its folder to LD_LIBRARY_PATH.
  example:
    - 'ImportError: libcudart.so.11.0'
    - 'NotFoundError: build/tiles.so not found'

- name: extension-file-not-found
  cause: library-not-found
  weight: tentative
  text: |
    : cannot open shared object file
  before: |
    (?<![\w.+-])([\w.+-]+\.so)
  advice: >-
    {1} is not there, so the extension's build has failed or never ran. Build it again and read that
    log; if torch builds it on first use, clear ~/.cache/torch_extensions.
  example: 'torch_extensions/tiles/tiles.so: cannot open shared object file: No such file or directory'

- name: script-finds-no-shared-library
  cause: library-not-found
  weight: hint
  text: |
    Could not (?:find|load|open) (?:the )?(?:shared |dynamic )?(?:library:? |object file:? )?'?(?:[\w./+-]*/)?([\w.+-]+\.so)\b
    Cannot (?:find|load|open) (?:the )?(?:shared |dynamic )?(?:library:? )?'?(?:[\w./+-]*/)?([\w.+-]+\.so)\b
    Unable to (?:find|load|open) (?:the )?(?:shared |dynamic )?(?:library:? )?'?(?:[\w./+-]*/)?([\w.+-]+\.so)\b
    No such file or directory: '(?:[\w./+-]*/)?([\w.+-]+\.so)'
  before: |
    (?-i)(?:Error|Exception): [^\n]{0,60}
  advice: The program does not find {1}. Build or install what has it, or add its folder to LD_LIBRARY_PATH.
  example: 'OSError: Could not find /opt/tiles/lib/libtiles.so'
  counterexample: |
    W loader.cc:64] Could not load dynamic library 'libtiles.so'
    make: *** [Makefile:4: all] Error 1

- name: binary-for-other-platform
  cause: abi-mismatch
  weight: tentative
  text: |
    dynamic module does not define (?:module export|init) function
    is not a supported wheel on this platform
    : wrong ELF class: ELFCLASS
    : invalid ELF header
  unless: ldconfig
  advice: >-
    The binary was built for another Python or machine, or under another module's name. Build it again
    with the Python that runs it, in a fresh build folder.
  example:
    - 'ImportError: dynamic module does not define module export function (PyInit_tiles)'
    - 'ERROR: tiles-0.3-cp38-cp38-linux_x86_64.whl is not a supported wheel on this platform.'
    - 'ImportError: ops.so: invalid ELF header'

- name: library-not-loaded
  cause: library-not-found
  text: |
    DLL load failed[^:]{0,80}: (?:The specified module could not be found|找不到指定的模[块組]|Das angegebene Modul|Le module spécifié
      |Не найден указанный модуль|지정된 모듈|指定されたモジュール)
    Library not loaded: \S
    Error loading '[^']+\.dll' or one of its dependencies
  advice: A library that the module needs is not on the search path. Install it, or add its folder.
  example: 'ImportError: DLL load failed while importing ops: The specified module could not be found.'

- name: toolkit-library-missing
  cause: link-error
  text: |
    cannot find (-l((?:cu(?:da|blas|fft|rand|solver|sparse|libos)|nv(?:rtc|JitLink|ToolsExt|idia-ml|jpeg)|npp)\w*))(?![\w.+-])
  lacks: library {2}
  advice: >-
    The linker cannot find {1}. Install it, or add its folder with -L. Without a driver, libcuda
    is in the toolkit's lib64/stubs; conda's toolkit has lib, not lib64.
  example: '/usr/bin/ld: cannot find -lcublas: No such file or directory'

- name: link-library-missing
  cause: link-error
  text: |
    cannot find (-l([\w:.+-]*\w))
    unable to find library (-l([\w.+-]+))
    找不到 (-l([\w:.+-]*\w))
    library not found for (-l([\w.+-]+))
    error LNK1(?:181|104): cannot open (?:input )?file '([^']+\.lib)'
  lacks: library {2}
  advice: >-
    The linker cannot find {1}. Install that library's development package, or add its folder with -L
    or LIBRARY_PATH; the linker does not search LD_LIBRARY_PATH for it.
  example: '/usr/bin/ld: cannot find -lglut: No such file or directory'

- name: library-file-missing
  cause: link-error
  text: |
    No rule to make target '(/[^']*/lib([\w+-]+)\.(?:so|a)[\d.]*)'
    ninja: error: '(/[^']*/lib([\w+-]+)\.(?:so|a)[\d.]*)', needed by
    cannot find (/(?:usr|opt|lib(?:64)?)(?:/\S*)?/lib([\w+-]+)\.(?:so|a)[\d.]*)(?::|\s|$)
    error: (/(?:usr|opt|lib(?:64)?)(?:/\S*)?/lib([\w+-]+)\.(?:so|a)[\d.]*): No such file
    Could not open input file '(/(?:usr|opt|lib(?:64)?)(?:/\S*)?/lib([\w+-]+)\.(?:so|a)[\d.]*)'
  lacks: library {2}
  advice: >-
    The link needs {1}, which is not there. Install that library or, if it has moved, configure again
    in a fresh build folder.
  example:
    - "make[2]: *** No rule to make target '/opt/lib/libtile.so', needed by 'app'.  Stop."
    - 'g++: error: /opt/lib/libtile.a: No such file or directory'
    - "nvlink fatal   : Could not open input file '/usr/lib/libtile.so'"
    - '/usr/bin/ld: cannot find /usr/lib/libtile.a: No such file or directory'

- name: device-symbol-undefined
  cause: link-error
  text: |
    nvlink (?:error|fatal) ?: Undefined reference to '([^']+)'
    Unresolved extern function '([^']+)'
    undefined reference to '(__cudaRegisterLinkedBinary|__fatbinwrap)
    undefined symbol:? (__cudaRegisterLinkedBinary|__fatbinwrap)
  advice: >-
    Device code needs {1} from another file. Compile all of them with -rdc=true for the same
    targets, and link them with nvcc or a -dlink step (CUDA_SEPARABLE_COMPILATION).
  example:
    - "ptxas fatal   : Unresolved extern function '_Z5scalef'"
    - "link.stub:(.nvFatBinSegment+0x8): undefined reference to `__fatbinwrap_12_tile_cu'"

- name: symbol-defined-twice
  cause: link-error
  text: |
    multiple definition of '([^']+)'
    duplicate symbol:? '?(\w+)
    error LNK2005:
  advice: >-
    Two objects define the same symbol[[, {1}]]. Make a definition in a header inline, static or
    extern; since gcc 10, C code no longer merges such variables without -fcommon.
  example: "/usr/bin/ld: b.o:(.bss+0x0): multiple definition of `table'; a.o:(.bss+0x0): first defined here"

- name: not-position-independent
  cause: link-error
  text: |
    can not be used when making a (?:shared|PIE) object
    recompile with -fPI[CE]
  advice: >-
    An object was compiled without -fPIC. Add it (-Xcompiler -fPIC for nvcc,
    POSITION_INDEPENDENT_CODE in CMake) and rebuild.
  example: "/usr/bin/ld: a.o: relocation R_X86_64_32 against `.rodata' can not be used when making a shared object"

- name: binary-too-large
  cause: link-error
  text: |
    relocation truncated to fit
    relocation R_\w+ out of range
  advice: The binary outgrew 2 GB. Build for fewer targets, or pass -Xfatbin -compress-all.
  example: "a.o: relocation truncated to fit: R_X86_64_PC32 against `.bss'"

- name: kernel-template-undefined
  cause: link-error
  text: |
    undefined reference to '(void [^']+<[^']+)'
  near: static-global-template-stub
  advice: >-
    Since CUDA 13, a __global__ function template must be defined in the file that launches it, and
    {1} is not. Define it in a header, compile with -rdc=true, or pass
    -static-global-template-stub=false and -device-entity-has-hidden-visibility=false.
  example: |
    nvcc -static-global-template-stub=true -c step.cu
    step.cu:31: undefined reference to `void relax<float>(float*)'

- name: library-left-off-link-line
  cause: link-error
  weight: general
  text: |
    undefined reference to symbol '([^']+)' (?:\S*ld: )?\S*/(lib[\w+-]+)\.so\S* error adding symbols: DSO missing
  advice: '{1} is in {2}, which only another library links to. Add it to the link line, after the objects.'
  example: |
    /usr/bin/ld: main.o: undefined reference to symbol 'dlclose@@GLIBC_2.2.5'
    /lib/libdl.so.2: error adding symbols: DSO missing from command line

- name: library-of-a-library-missing
  cause: link-error
  weight: general
  text: |
    undefined reference to
  before: \.so[\d.]*:\s
  near: |
    \.so[\d.]*, needed by \S+, not found
  advice: >-
    This library needs another, which the linker's warning above says that it did not find. Install that
    one, or add its folder to LD_LIBRARY_PATH or -Wl,-rpath-link.
  example: |
    libtiff.so.5, needed by /opt/lib/libimage.so, not found (try using -rpath or -rpath-link)
    /usr/bin/ld: /opt/lib/libimage.so: undefined reference to `TIFFOpen'

- name: openmp-symbol-undefined
  cause: link-error
  weight: general
  text: |
    (?-i)undefined (?:reference to '|symbol: )((?:GOMP|omp|__kmpc)_\w+)
  advice: >-
    {1} is in OpenMP's runtime. Link with -fopenmp (-Xcompiler -fopenmp for nvcc), and with the compiler
    that made the objects: GOMP_ is gcc's, and __kmpc_ is clang's or Intel's.
  example: "sum.cpp:(.text+0x1d): undefined reference to `GOMP_parallel'"

- name: driver-symbol-undefined
  cause: link-error
  weight: general
  text: |
    (?-i)undefined reference to '(cu(?:Init|Ctx|Device|Driver|Event|GetError|GetProc|Launch|Mem|Module|Stream|TensorMap)\w*)(?![\w(:<])
  advice: >-
    {1} is in the driver's library. Link with -lcuda (CUDA::cuda_driver); without a driver, add
    -L$CUDA_HOME/lib64/stubs.
  example: "launch.cpp:(.text+0x1d): undefined reference to `cuModuleLoad'"

- name: runtime-symbol-undefined
  cause: link-error
  weight: general
  text: |
    (?-i)undefined reference to '((?:__)?cuda[A-Z]\w+)'
  advice: >-
    {1} is in CUDA's runtime. Link with nvcc, or put -lcudart (CUDA::cudart) after the objects; if
    it is there, see that it comes from the toolkit that compiled them.
  example: "launch.cpp:(.text+0x1d): undefined reference to `cudaMalloc'"

- name: cuda-library-symbol-undefined
  cause: link-error
  weight: general
  text: |
    (?-i)undefined reference to '((cublasLt|cublas|cusparse|cusolver|curand|cufft|cudnn|nccl|nvrtc|nvjpeg)[A-Z]\w+)'
  advice: >-
    {1} is in lib{2}. Put -l{2} after the objects; if it is there, see that the library has the
    version of the headers.
  example: "gemm.cpp:(.text+0x1d): undefined reference to `cublasSgemm_v2'"

- name: symbol-undefined
  cause: link-error
  weight: general
  text: |
    undefined reference to (?:symbol )?'([^']+)'
    undefined references? to \S
    undefined reference to\w+(?:\(|')
    undefined symbol: (\S+)
    unresolved external symbol
    error LNK20(?:01|19)
    Undefined symbols for architecture
    未定义的引用
    Nicht definierter Verweis auf
    référence indéfinie vers
    referencia a '[^']+' sin definir
  advice: >-
    Nothing that was linked defines this symbol[[: {1}]]. Add the source file or library that has
    it, after the objects that use it, and check that declaration and definition agree.
  example:
    - "main.cpp:(.text+0x1d): undefined reference to `launch(float*)'"
    - 'ImportError: ops.so: undefined symbol: _Z6launchPf'
    - 'main.obj : error LNK2019: unresolved external symbol launch referenced in function main'

- name: linker-failed
  cause: link-error
  weight: general
  text: |
    ld returned \d+ exit status
    linker command failed with exit code
    nvlink (?:error|fatal) ?:
    fatal error LNK\d+
    (?-i)Error LNK[12]\d{3} (?!:)
    error adding symbols
    ld\.lld: error:
    ld\.gold: (?:fatal )?error:
    ld: cannot find \S+\.(?:so|a)\b
    ld 返回 \d
    final link failed
    : file not recognized: file (?:format not|truncated)
    unrecognized relocation \(0x\w+\) in section
    ld: cannot find \w+-NOTFOUND
  advice: The linker failed; its own message is on or just above this line.
  example:
    - 'collect2: error: ld returned 1 exit status'
    - "Error LNK1181 cannot open input file 'tiles.lib'"
    - '/usr/bin/ld.gold: error: tile.o: incompatible target'
    - '/usr/bin/ld: cannot find ../lib/libtile.a'
    - 'tile.o: file not recognized: file format not recognized'
