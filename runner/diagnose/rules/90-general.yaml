# What is left when no other rule says more.

- name: name-undeclared
  cause: source-error
  weight: general
  undeclared: .+
  advice: >-
    {1} is not declared here. Look for a misspelling, a missing #include or -D, or a library that
    is older or newer than the code expects.
  example: 'search.cu(4): error: identifier "BUCKETS" is undefined'

# The compiler accepts these constructs with a warning, and then misreads what follows.
- name: error-after-newer-syntax
  cause: cxx-standard
  error: .
  file: .
  near: |
    warning[^\n]{0,12}: (?:'?(?:if constexpr|constexpr if|auto' (?:changes|type spec)|scoped enum|extended initializer
      |generalized initializer|alias declaration|lambda expressions|variadic templates|rvalue references)
      [^\n]{0,80}C\+\+(1[17])|identifier '\w+' is a keyword in C\+\+)
  advice: >-
    The warning beside this error shows that the code is written for a later standard than the one
    in use. Raise -std for both the host compiler and nvcc.
  example: |
    plan.cpp:1:1: warning: scoped enums only available with '-std=c++11' or '-std=gnu++11'
    plan.cpp:4:21: error: expected primary-expression before ';' token

- name: compile-error
  cause: source-error
  weight: general
  error: (?!cannot open (?:module id|generated)|error while writing|opening \w+ file \S+ Permission).
  file: |
    \.(?:c|cc|cpp|cxx|c\+\+|cu|cuh|h|hh|hpp|hxx|inl|inc|ipp|tcc|tpp|ii|gpu|hip|mm?|pyx)$
    [/\\]\w+$
  advice: >-
    The compiler rejects this line; later errors often only follow from it. If the code builds
    elsewhere, compare the versions of gcc, CUDA and its libraries.
  example:
    - 'search.cu(9): error: expected a ";"'
    - "search.cpp:9:3: error: no matching function for call to 'find(int)'"
  counterexample:
    - 'train.py:40: error: the loss did not fall'
    - 'a.cu(2): catastrophic error: cannot open module id file "a.module_id"'

- name: compile-error-without-place
  cause: source-error
  weight: general
  error: |
    expected (?:an? )?(?:'[;,(){}]'|primary-expression|unqualified-id|expression|declaration)
    no (?:matching function|instance of|suitable (?:(?:user-defined )?conversion|constructor)|match for)
    (?-i)(?:invalid conversion from|cannot convert|argument of type|a value of type|use of deleted function|conflicting declaration) '
    too (?:few|many) arguments (?:to function|in function call)|more than one (?:operator '|instance of)
    static assertion failed|invalid use of incomplete type '|no operator '[^']+' matches
    expected (?:template-name|initializer|type-specifier) before|could not convert '[^\n]{1,400}' from '|more than one conversion function
    (?:dereferencing )?pointer to incomplete|incomplete type is not allowed|invalid (?:static_cast from|new-expression of)
    function '[^']+' has already been defined|name followed by '::' must be|(?:redefinition of|ambiguous overload for) '
  advice: The compiler rejects the code; the file and line are missing from this log.
  example:
    - "error: no matching function for call to 'find(int)'"
    - "error: cannot convert 'float*' to 'int*'"
    - 'error: static assertion failed: the tile is too wide'
    - 'error: no suitable user-defined conversion from "Tile" to "Grid" exists'
    - "error: dereferencing pointer to incomplete type 'struct tile'"
  counterexample: 'ValueError: cannot convert float NaN to integer'

# Visual Studio's list of errors has the file after the message. Numbers from C2000 on are the code's.
- name: compile-error-listed
  cause: source-error
  weight: weak
  text: |
    Error C[23]\d{3} (?!:)
  advice: The compiler rejects the code. Its own output says more than Visual Studio's list of errors.
  example: "Error C2143 syntax error: missing ';' before '}' tiles D:\\src\\tile.cpp 12"
  counterexample: "Error C1033 cannot open program database 'tiles.pdb'"

# A project's own checks say it in their own words, so these rules look for a subject and a
# complaint in one message.
- name: script-finds-no-toolkit
  cause: toolkit-not-found
  weight: hint
  error: |
    [^\n]{0,80}?(?:could ?n[o']t|can ?n?[o']t|unable to|failed to|did not) (?:find|locate|detect)
      (?: (?!default)\w+){0,3}? '?(?:nvcc|CUDA(?:_\w+)?)\b(?![- ](?:device|driver|GPU|capable|enabled|arch))
    [^\n]{0,60}?\b(?:nvcc|CUDA (?:toolkit|compiler|SDK|install\w*|path|root|directory)|CUDA_?(?:HOME|PATH|ROOT))\b
      .{0,60}?(?:not (?:be )?(?:found|installed|located|set|detected)|is missing|none was found|does not exist)
    [^\n]{0,40}?(?:\bno|install the) (?:\w+ )?(?:nvcc|CUDA (?:toolkit|compiler|SDK|installation))\b
    failed (?:checking|looking|searching) for (?:nvcc|CUDA)\b
    (?:\w+ )?CUDA (?:is |was )?(?:required but )?not (?:found|installed|detected)
  advice: >-
    The project's own check found no CUDA toolkit. Install one that has nvcc, set CUDA_HOME to its
    folder, and put $CUDA_HOME/bin on PATH.
  example:
    - 'configure: error: we did not find a working nvcc'
    - 'RuntimeError: the CUDA toolkit is needed, and none was found'
  counterexample: 'RuntimeError: could not find a CUDA device'

- name: script-wants-older-compiler
  cause: host-compiler-too-new
  weight: hint
  error: |
    [^\n]{0,100}?\b(?:gcc|g\+\+|clang|(?:host|C\+\+) compiler)(?!\w).{0,100}?(?:too (?:new|recent)|or (?:older|earlier|lower)
      |at most|(?:newer|later|greater) than [\d.]+ (?:is|are) (?:not |un)supported|downgrade)
  advice: The project's own check wants an older compiler[[ than gcc {gcc}]]. Set CC and CXX to one.
  example: 'RuntimeError: found g++ 14, and this CUDA takes version 12 at most'

- name: script-wants-newer-compiler
  cause: host-compiler-too-old
  weight: hint
  error: |
    [^\n]{0,100}?\b(?:gcc|g\+\+|clang|(?:host|C\+\+) compiler)(?!\w)(?:(?!CUDA|nvcc|CMake|Python).){0,100}?
      (?:too old|\d or (?:newer|later|higher|above|greater)|at least (?:version )?\d|>= ?\d|minimum|upgrade)
  advice: The project's own check wants a newer compiler[[ than gcc {gcc}]]. Set CC and CXX to one.
  example: |
    CMake Error at CMakeLists.txt:4 (message):
      Found g++ 7.5.0, and version 9 or newer is needed
  counterexample: 'RuntimeError: with this gcc, CUDA 12 or newer is needed'

- name: script-wants-newer-driver
  cause: driver-too-old
  weight: hint
  error: |
    [^\n]{0,100}?\b(?:NVIDIA|CUDA|GPU|graphics|display) drivers?\b.{0,100}?
      (?:too old|out of date|outdated|insufficient|or (?:newer|later|higher)|minimum|at least|please (?:update|upgrade))
    [^\n]{0,160}?(?:update|upgrade) (?:\w+ ){0,3}(?:NVIDIA|CUDA|GPU|graphics|display) driver
  advice: The program wants a newer NVIDIA driver. Update it, or use a build for an older CUDA.
  example: 'RuntimeError: this NVIDIA driver (470.82) will not do; install 525 or newer'

- name: script-compares-torch-cuda
  cause: torch-cuda-mismatch
  weight: hint
  error: |
    (?=[^\n]{0,160}?(?:\bPy|\b)torch\b)(?=[^\n]{0,160}?\b(?:CUDA|nvcc) (?:toolkit )?(?:major )?(?:versions?|\(?\d))
      [^\n]{0,200}?(?:mismatch|(?:not|n't|must|should) match|differ|incompatible|be the same)
  advice: >-
    The project's own check found that torch was built for another CUDA than the one in use. Point
    CUDA_HOME at a toolkit of torch.version.cuda, or install the torch built for yours.
  example: 'AssertionError: the CUDA version of torch and that of the system must match'

- name: script-refuses-target
  cause: arch-unsupported
  weight: hint
  error: |
    [^\n]{0,60}?\b(?:unsupported|unknown|unrecogni[sz]ed|invalid) (?:(?:GPU|CUDA|SM) arch|compute capabilit)
  advice: The project's own list of targets does not have this one. Choose one that it lists.
  example: 'ValueError: unknown compute capability 12.0'

- name: script-wants-newer-gpu
  cause: arch-feature-missing
  weight: hint
  error: |
    [^\n]{0,120}?(?:requires?|needs?|only support\w*)\b[^\n]{0,50}?(?:compute capability|\bsm_?\d\d|Volta|Turing|Ampere|Hopper)
  advice: The project's own check wants a newer GPU or target. Use one, or drop the older targets.
  example: 'RuntimeError: these kernels need a GPU of sm_80 and up'

# Only a build script's message that is about one name says what to install.
- name: script-finds-no-program
  cause: tool-missing
  weight: hint
  error: |
    (?:(?:could ?n[o']t|can ?n?[o']t|unable to|failed to) (?:find|locate)|please install|you need)(?: the)? '?
      (swig|[ny]asm|bison|flex|doxygen|protoc|pkg-config|m4|perl|git|ninja|cmake|patchelf|gfortran|bazel|cargo)\b(?![.-]\w| (?:sub|repo|conf|mod|file|tag|vers))
    (?:the )?'?(swig|[ny]asm|bison|flex|doxygen|protoc|pkg-config|m4|perl|git|ninja|cmake|patchelf|gfortran|bazel|cargo)'?
      (?: executable| program| command)?(?: is| was| could)? (?:not (?:be )?(?:found|installed)|required|needed)
  lacks: program {1}
  advice: The project's own check did not find {1}. Install it, or put it on PATH; in a sweep, build.packages can add it.
  example:
    - 'configure: error: bison is required'
    - 'RuntimeError: Cannot find CMake executable'
  counterexample: 'RuntimeError: could not find the git repository'

- name: script-finds-no-header
  cause: library-not-found
  weight: hint
  error: |
    (?:header(?: file)? )?['<]?((?!cuda)[\w/+-]+\.(?:h|hpp))['>]?(?: header)?(?: is| was| could)? (?:not (?:be )?found|missing|required)
    (?:could ?n[o']t|can ?n?[o']t|unable to|failed to) (?:find|locate)(?: the)?(?: header(?: file)?)? ['<]?((?!cuda)[\w/+-]+\.(?:h|hpp))\b
  before: &in-build-script |
    CMake Error at \S+\s|configure:\s|meson\.build:\d+:\d+: ERROR:\s|(?:Makefile[\w.]*|\.mk):\d+
  lacks: header {1}
  advice: >-
    The project's own check did not find {1}. Install the development package that has it, or say where
    it is with the variable or option that the message names.
  example: 'configure: error: numa.h not found'

- name: script-names-a-package
  cause: library-not-found
  weight: hint
  error: |
    [^\n]{0,120}?\binstall (?:the )?'?(lib(?!rar)[a-z0-9+]+)
    (?:(?:could ?n[o']t|can ?n?[o']t|unable to|failed to) (?:find|locate)(?: the)? (?=\S+?'?(?: librar\w+| package| headers)?(?:[.,!;](?!\w)|\s?$|\s(?:Call Stack|-- )))
      |(?:the )?(?=\S+(?: librar\w+| package| headers| SDK)?(?: is| was| were| could)? (?:required,? but (?:was )?)?not (?:be )?(?:found|installed|available(?! (?:on|for|in|with)\b)))
      |(?=lib\S+ is (?:required|needed)))
      '?(?!(?:CUDA\w*|nvcc|GPUs?|devices?|drivers?|compiler|gcc|clang|python\d?|files?|folder|directory|path|sources?|submodules?|version|target
      |arch\w*|config\w*|data\w*|models?|kernels?|tests?|options?|backend|librar\w+|package|headers?|dependenc\w+
      |toolkit|components?|modules?|scripts?|programs?|executable|binary|command|nvidia-smi|required|it|this|one|any)\b)
      ([a-z][a-z0-9+-]+)(?![\w/]|\.\w)
  before: *in-build-script
  lacks: package {1}
  advice: &own-check >-
    The project's own check did not find a library ({1}). Install its development package, or say where it is
    with the variable or option that the message names.
  example:
    - |
      CMake Error at CMakeLists.txt:4 (message):
        Could not find FFTW3.
    - 'meson.build:4:2: ERROR: Problem encountered: HDF5 not found'
    - 'Makefile:4: *** the headers of X are absent; install libx11-dev.  Stop.'
    - 'configure: error: libpng is required'
    - 'configure: error: PMIx is not available'
  counterexample:
    - 'Makefile:4: *** GPU not found.  Stop.'
    - 'Makefile:4: *** FP8 is not available on this target.  Stop.'
    - 'Makefile:4: *** config.mk not found.  Stop.'
    - 'RuntimeError: checkpoint not found'
    - 'Makefile:4: *** Component not found.  Stop.'

- name: script-finds-no-library
  cause: library-not-found
  weight: hint
  error: |
    [^\n]{0,60}?(?:could ?n[o']t|can ?n?[o']t|unable to|failed to|did not) (?:find|locate)(?: the| an?)? '?
      (?!(?:CUDA|the|an?|any)\b)(cuDNN|NCCL|TensorRT|OptiX|MPI|\w*BLAS|LAPACK|OpenCV|Boost|Eigen3?|lib(?!rar)\w+|[\w+-]+(?='? (?:librar|headers?\b)))\b
    [^\n]{0,60}?\b(cuDNN|NCCL|TensorRT|OptiX|MPI|\w*BLAS|LAPACK|OpenCV|Boost|Eigen3?|(?!(?:CUDA|the|an?)\b)[\w+-]+(?= (?:librar|headers?\b)))
      (?: librar\w+| headers?)?(?: is| was| were| are| could)? (?:required but )?not (?:be )?(?:found|installed)
  advice: *own-check
  example:
    - 'configure: error: we cannot find the tiff library'
    - |
      CMake Error at CMakeLists.txt:4 (message):
        A usable NCCL was not found
  counterexample:
    - 'RuntimeError: could not find the weights'
    - 'RuntimeError: Unable to find a valid cuDNN algorithm to run convolution'

- name: configure-finds-no-header
  cause: library-not-found
  weight: hint
  text: &configure-misses |
    configure: error: (?![^\n]{0,120}?(?:CUDA|nvcc|compiler))[^\n]{0,80}?(?:required|missing|(?:not|n't|to) (?:be )?(?:found|find)|install|need)
  before: |
    checking for ([\w/+-]+\.h(?:pp)?)\.\.\. no\s
  lacks: header {1}
  advice: configure did not find {1}. Install the development package that has it, or add its folder to CPPFLAGS.
  example: |
    checking for numa.h... no
    configure: error: install the headers for NUMA
  counterexample: |
    checking for numa.h... no
    checking for the tile size... 0
    configure: error: a tile size is required

- name: configure-finds-no-library
  cause: library-not-found
  weight: hint
  text: *configure-misses
  before: |
    checking for (?:\w+ in -l([\w+-]+)|library containing \w+)\.\.\. no\s
  lacks: library {1}
  advice: >-
    configure did not find the library that it last looked for[[ (-l{1})]]. Install its development
    package, or add its folder to LDFLAGS.
  example:
    - |
      checking for deflate in -lz... no
      configure: error: zlib is required
    - |
      checking for library containing dgemm... no
      configure: error: unable to find dgemm()

- name: script-cannot-decode
  cause: source-error
  weight: general
  text: |
    (?-i)UnicodeDecodeError: '[\w-]+' codec can't decode
  near: setup\.py', line \d+.{0,200}?\bread(?:_text|lines)?\(
  advice: setup.py reads a file in the locale's encoding. Pass encoding="utf-8" there, or set PYTHONUTF8=1.
  example: |
    File "setup.py", line 8, in <module>
      about = open("ABOUT").read()
    UnicodeDecodeError: 'ascii' codec can't decode byte 0xe2 in position 12

- name: assembly-rejected
  cause: source-error
  weight: general
  text: |
    \.ptx, line \d+; (?:error|fatal) ?:
  advice: ptxas rejects the PTX. Look at the inline assembly, and at the PTX version that it needs.
  example: "ptxas tile.ptx, line 30; error   : Arguments mismatch for instruction 'mov'"

- name: compiler-crashed
  cause: unknown
  weight: tentative
  text: |
    internal compiler error
    nvcc error ?: '[\w+]+' died (?:due to signal|with status)
    Internal Compiler Error \(codegen\)
    : internal error: assertion failed
    Segmentation fault.{0,400}?\.o\] Error 139
  advice: >-
    The compiler crashed, and does not say why. Try another version of it, and rule out a lack of
    memory by running one job at a time.
  example:
    - "nvcc error   : 'cicc' died due to signal 11 (Invalid memory reference)"
    - |
      Segmentation fault (core dumped)
      make: *** [Makefile:4: tile.o] Error 139

- name: write-refused
  cause: path-blocked
  weight: tentative
  text: |
    error: could not create '[^']+': Permission denied
    cannot create (?:regular file|directory) ?'[^']+': Permission denied
    Errno 13\] Permission denied: '/(?!cusweep/)[^']+(?<!nvcc)'
    error: can't create or remove files in install directory
    file INSTALL cannot (?:copy file|make directory|set permissions on) .{1,500}?(?:Permission denied|Operation not permitted)
    cannot create [^\s:]+: Permission denied
    opening (?:dependency|output) file \S+: Permission denied
    can't create \S+: Permission denied
  unless: |
    raise child_exception
  advice: >-
    The build may not write there. Give your user the folder back if a run with sudo has left it to
    root, or install to a place of your own (a virtual environment, CMAKE_INSTALL_PREFIX).
  example:
    - "mkdir: cannot create directory 'obj': Permission denied"
    - "error: [Errno 13] Permission denied: '/usr/lib/python3/dist-packages/tiles'"
    - '/bin/sh: 1: cannot create trial.c: Permission denied'
    - 'tile.cpp:9:1: fatal error: opening dependency file tile.d: Permission denied'

# A sweep can tell whether the disk is mounted noexec.
- name: script-may-not-run
  cause: unknown
  weight: tentative
  text: |
    : Permission denied
  before: |
    (?:sh|execvp|make(?:\[\d+\])?|\d): (\.\.?/[\w./-]+)
  advice: '{1} may not be run. Give it the right with chmod +x, which a zip archive or a copy may have lost.'
  example: 'make: ./configure.sh: Permission denied'

- name: device-code-not-loaded
  cause: unknown
  weight: tentative
  text: |
    invalid device symbol
    invalid texture reference
    PTX JIT compilation failed
    device kernel image is invalid
  advice: >-
    Most often the binary has no code that this GPU and driver can load, though the call may also be wrong.
    Rebuild it with the GPU's own target (nvidia-smi --query-gpu=compute_cap), and a CUDA that the driver knows.
  example: 'copying the table failed: invalid device symbol'

- name: failure-unexplained
  cause: unknown
  weight: tentative
  text: |
    nvcc (?:fatal|error) ?:
    ptxas (?:fatal|error) ?:
    fatal error(?::| C\d)
    catastrophic error
    compilation terminated\.
    fatal : \w
    error C\d{4}
    error detected in the compilation
    errors detected in the compilation
    Segmentation fault
    \(core dumped\)
    terminate called (?:after|without)
    CUDA error: (?!no error|0)
    (?-i)RuntimeError:
    (?-i)ImportError:
    (?-i)ModuleNotFoundError:
    (?-i)OSError:
    (?-i)ValueError:
    (?-i)TypeError:
    (?-i)NameError:
    (?-i)AttributeError:
    (?-i)AssertionError\b
    (?-i)FileNotFoundError:
    : command not found
    failed with error\b
    panicked at\b
    (?-i)Check failed:
    CUDA failure\b
    (?-i)EnvironmentError:
    (?-i)NotImplementedError:
    (?-i)KeyError:
    (?-i)IndexError:
    CUDA error (?:in|at) (?:func|file|line|\S+[:(]\d)
    (?-i)PermissionError:
  advice: &unexplained >-
    This line shows a failure, but no cause that is known. Read the lines above it, or keep the
    whole output of a build that is verbose and runs one job at a time.
  example: 'RuntimeError: the plug-in could not be set up'

# Installing a driver's package in a container makes modprobe say this, and goes on.
- name: fatal-log-line
  cause: unknown
  weight: tentative
  text: |
    (?-i)FATAL[:\]] (?!Module )[A-Za-z']
  advice: *unexplained
  example:
    - 'worker 2: FATAL: the solver could not start'
    - '[FATAL] the solver could not start'
  counterexample: 'modprobe: FATAL: Module nvidia not found in directory /lib/modules/6.1.0'

- name: error-line
  cause: unknown
  weight: tentative
  text: |
    error ?: (?!subprocess-exited|pip's dependency|ld\.so|none\b|no error)[a-z'\[]
  before: |
    ^(?:\S+: )?
  advice: *unexplained
  example: 'error: could not create the build folder'
  counterexample:
    - 'error: 0.00012'
    - 'max error: below the tolerance'
