# The project's own code and checks.

- name: constexpr-host-call
  cause: host-call-in-device-code
  error: |
    calling a constexpr _*host_* function\('([^']+)'\)
  advice: >-
    Device code calls {1}, a constexpr host function. Pass --expt-relaxed-constexpr to nvcc, or use
    the cuda::std version.
  example: 'clip.cu(2): error: calling a constexpr __host__ function("max") from a __global__ function("clip") is not allowed.'

- name: host-call
  cause: host-call-in-device-code
  error: |
    calling a (?:constexpr )?[_*]*host[_*]* function ?(?:\('([^']+?) ?'\))?
    identifier '([^']+?) ?' is undefined in dev
    reference to _*host_* (?:function|variable) '([^']+)' in
    no matching function for call to '(\w+)'.{0,400}call to _*host_* function from
    (?:address of )?a _*host_* (?:variable|function) '([^']+)' cannot be
    (?:taking the address of|cannot take address of) a _*host_* (?:variable|function)
    device code does not support exception handling
    cannot use '(?:throw|try)' in _*(?:device|global)
  advice: &host-call >-
    Device code uses something that exists only on the host[[: {1}]]. Mark it __device__, or use
    CUDA's own version. A math function with mixed float and double arguments picks the host's
    template: give both one type.
  example:
    - 'gate.cu(54): error: calling a __host__ function("std::fmin<double, float> ") from a __global__ function("gate") is not allowed'
    - 'gate.cu(2): error: identifier "table" is undefined in device code'
    - "gate.cu:7:9: error: reference to __host__ function 'rand' in __global__ function"
    - 'gate.cu(2): error #20096-D: address of a host variable "std::cout" cannot be directly taken in a device function'

# Visual Studio's list of errors has no "error:" in front.
- name: host-call-listed
  cause: host-call-in-device-code
  text: |
    calling a _*host_* function\('([^']+?) ?'\) from a _*(?:global|device)_* function
    identifier '([^']+?) ?' is undefined in device code
  before: (?<!:\s)
  advice: *host-call
  example:
    - 'Error calling a __host__ function("ceilf") from a __global__ function("pad") is not allowed'
    - 'Error identifier "__ceilf" is undefined in device code'

# The opposite of a host call in device code.
- name: device-call-in-host-code
  cause: source-error
  error: |
    calling a _*device_* function ?\('([^']+?) ?'\) from a _*host
    reference to _*device_* function '([^']+)' in _*host
  advice: >-
    Code that is compiled for the host calls {1}, which exists only on the device. Mark it
    __host__ __device__, make the caller __device__ alone, or guard the call with __CUDA_ARCH__.
  example:
    - 'wrap.cu(8): error: calling a __device__ function("fold") from a __host__ __device__ function("wrap") is not allowed'
    - "wrap.cu:8:3: error: reference to __device__ function 'fold' in __host__ function"

- name: include-forgotten
  cause: source-error
  error: |
    [^\n]{0,200}.{0,400}?(?:did you forget to|fixable by adding) '#include (<\w+>)'
  file: .
  advice: >-
    The file needs #include {1}. Older versions of gcc included it by way of other headers[[;
    gcc {gcc} does not]].
  example: |
    hash.h:9:5: error: 'uint32_t' does not name a type
    hash.h:4:1: note: 'uint32_t' is defined in header '<cstdint>'; did you forget to '#include <cstdint>'?

- name: cstdint-not-included
  cause: source-error
  error: |
    [^\n]{0,40}?'(u?int(?:_fast|_least)?\d+_t)' (?:in namespace 'std' does not name a type|is not a member of 'std')
  file: .
  advice: >-
    The file needs #include <cstdint> for std::{1}. Older versions of gcc included it by way of
    other headers.
  example: "hash.h:9:5: error: 'uint8_t' in namespace 'std' does not name a type"

- name: warning-made-error
  cause: source-error
  error: |
    [^\n]{0,300}?\[-Werror[=,](?:-W)?([\w+-]+)=?\]
  file: .
  advice: >-
    -Werror turns this warning into an error, and each compiler version warns differently. Fix the
    line, or pass -Wno-error={1}.
  example: "plan.cpp:7:9: error: unused variable 'n' [-Werror=unused-variable]"

- name: half-operators-disabled
  cause: source-error
  error: |
    (?:no operator '[^']+' matches|more than one (?:conversion function|operator)|no suitable (?:conversion|constructor)).{0,200}\b__half
  near: -D__CUDA_NO_HALF
  advice: >-
    torch compiles with the operators and conversions of __half switched off. Use __hadd,
    __float2half and their like, or pass -U__CUDA_NO_HALF_OPERATORS__ -U__CUDA_NO_HALF_CONVERSIONS__.
  example: |
    nvcc -D__CUDA_NO_HALF_OPERATORS__ -c mix.cu
    mix.cu(4): error: no operator "+" matches these operands
                operand types are: __half + __half

- name: kernel-exceeds-limit
  cause: source-error
  text: |
    uses too much (shared|constant|local|parameter) (?:data|space)
    uses too much global (constant) data
  advice: >-
    A kernel declares more {1} memory than the target allows. Shrink it; shared memory above 48 KB
    must be dynamic, and asked for with cudaFuncSetAttribute.
  example: "ptxas error   : Entry function '_Z4tilePf' uses too much shared data (0x10000 bytes, 0xc000 max)"

- name: project-file-missing
  cause: source-error
  weight: tentative
  text: |
    No rule to make target '([^']+\.(?:c|cc|cpp|cu|cuh|h|hpp))'
    ninja: error: '([^']+\.(?:c|cc|cpp|cu))', needed by
    Cannot find source file: (\S+)
    can't open file '([^']+\.py)'
    FileNotFoundError: \[Errno 2\] No such file or directory: '((?!/)[\w./-]+\.(?:py|txt|md|h|cu|cpp))'
    add_subdirectory given source '([^']+)' which is not an existing
    error: (\S+\.(?:c|cc|cpp|cu)): No such file
    does not (?:appear to )?contain (?:a )?(CMakeLists\.txt)
  advice: &absent-file >-
    The project refers to {1}, which is not there. Check out its submodules, run the step that
    generates the file, or correct the path.
  example: "make: *** No rule to make target 'src/tile.cu', needed by 'tile.o'.  Stop."

- name: project-script-missing
  cause: source-error
  weight: tentative
  text: |
    : not found
    : command not found
    : No such file or directory
  before: |
    (?:sh|make(?:\[\d+\])?|\d): ((?:\.\.?/|/cusweep/src/)[\w./-]+(?<!\.h|\.hpp|\.o))
  advice: *absent-file
  example: '/bin/sh: 1: ./generate.sh: not found'

- name: option-refused
  cause: source-error
  weight: tentative
  text: |
    nvcc fatal ?: Unknown option '([^']+)'
    error: unrecognized command[- ]line option '([^']+)'
    error: unknown argument:? '([^']+)'
  advice: >-
    The compiler does not know the option {1}. It may be meant for another compiler or version;
    nvcc passes an option to the host compiler only after -Xcompiler.
  example: "nvcc fatal   : Unknown option '-fopenmp'"

- name: stray-argument
  cause: source-error
  text: |
    nvcc fatal ?: A single input file is required for a non-link phase
    nvcc fatal ?: Don't know what to do with '
  advice: >-
    nvcc takes a word on its command line for an input file. Look at the command for a flag that lost its
    dash, a list or a path that was split at a space, or a library that needs -Xlinker before it.
  example: 'nvcc fatal   : A single input file is required for a non-link phase when an outputfile is specified'

- name: object-not-compiled
  cause: source-error
  weight: tentative
  text: |
    error: (\S+\.o): No such file or directory
  advice: >-
    The link needs {1}, which no compile has made. Look above for the compile's own error; if torch's
    cpp_extension.py was edited to run `ninja --version`, undo that.
  example: 'g++: error: build/temp/ops.o: No such file or directory'

- name: absolute-path-in-setup
  cause: source-error
  text: |
    ValueError: path '([^']+)' cannot be absolute
  advice: setuptools takes only paths that are relative to setup.py, and got {1}. Make it relative.
  example: "ValueError: path '/src/ops.cpp' cannot be absolute"

- name: build-folder-moved
  cause: source-error
  text: |
    CMakeCache\.txt directory .{1,400}? is different than the directory
    does not match the source '[^']+' used to generate cache
    Does not match the generator used previously
  advice: The build folder holds CMake's cache from another place or generator. Delete the build folder, or pass --fresh.
  example: 'CMake Error: The source "/b/CMakeLists.txt" does not match the source "/a/CMakeLists.txt" used to generate cache.'

- name: script-does-not-parse
  cause: source-error
  text: |
    (?-i)SyntaxError: \w
    (?-i)IndentationError: \w
    (?-i)Unknown CMake command '
    (?-i)Parse error\. (?:Expected|Function)
    \*\*\* missing separator
  advice: One of the project's build scripts has an error, at the place named on or above this line.
  example: 'Makefile:7: *** missing separator.  Stop.'

- name: tests-failed
  cause: check-failed
  weight: weak
  text: |
    (?-i)The following tests FAILED
    (?-i)\[ FAILED \] \w
    (?-i)FAILED \((?:failures|errors)=
    (?-i)FAILED \S+\.py::
    === [1-9]\d* failed\b
    Tensor-likes are not (?:close|equal)
  advice: The code built and ran, and a test failed. Its output is near this line.
  example: 'FAILED tests/test_tile.py::test_sum - assert 3 == 4'

- name: kernel-faulted
  cause: check-failed
  weight: weak
  text: |
    an illegal (?:memory access|instruction) was encountered
    device-side assert triggered
    unspecified launch failure
    too many resources requested for launch
  advice: A kernel failed as it ran. Run the program under compute-sanitizer to find the line.
  example: 'RuntimeError: CUDA error: an illegal memory access was encountered'
