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

- name: instruction-set-not-enabled
  cause: source-error
  error: |
    inlining failed in call to '?always_inline.{0,300}?target specific option mismatch
  advice: >-
    The code uses instructions of the CPU that the compiler was not told to allow. Pass -march=native if this
    CPU has them, or the option for the set, such as -mavx2 -mfma; nvcc needs -Xcompiler before it.
  example: >-
    fmaintrin.h:63:1: error: inlining failed in call to 'always_inline' '__m256 _mm256_fmadd_ps(__m256, __m256, __m256)':
    target specific option mismatch

- name: cuda-code-given-to-host-compiler
  cause: source-error
  weight: general
  undeclared: (?-i)__(?:global|device|host|shared|constant|forceinline)__|__syncthreads|threadIdx|block(?:Idx|Dim)|gridDim
  advice: >-
    {1} is CUDA, and this file went to the host compiler. Compile it with nvcc (name it .cu, or pass
    -x cu), or keep device code out of the headers that C++ files include.
  example: "tile.h:4:1: error: '__global__' does not name a type"

- name: atomic-defined-again
  cause: source-error
  error: |
    function '(atomicAdd\([^']+\))' has already been defined
  advice: >-
    CUDA has its own {1} for newer GPUs. Put the project's under #if defined(__CUDA_ARCH__) &&
    __CUDA_ARCH__ < 600 (700 for half).
  example: 'sum.cu(5): error: function "atomicAdd(double *, double)" has already been defined'

- name: generated-by-other-protoc
  cause: source-error
  error: |
    #\s?error '?This file was generated by an? (?:older|newer) version of protoc
  advice: >-
    The file comes from another protoc than the protobuf headers. Put the protoc of those headers
    first on PATH (conda brings its own), and generate it again.
  example: 'net.pb.h:12:2: error: #error This file was generated by a newer version of protoc which is'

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
    error: (\S*\.(?:c|cc|cpp|cu)): No such file
    No rule to make target '((?!/)[^']*(?:\.mk|\.inc|Makefile\.\w+))'\. Stop
    does not (?:appear to )?contain (?:a )?(CMakeLists\.txt)
    include could not find (?:load|requested) file: (?!/(?:usr|opt|cusweep/(?!src/|build/)))(\S+\.cmake)
    The source directory '([^']+)' does not exist
    Neither '(setup\.py)' nor 'pyproject\.toml' found
  unless: |
    cannot create \S+ (?:Permission denied|Read-only)
  advice: &absent-file >-
    The project refers to {1}, which is not there. Check out its submodules, run the step that
    generates the file, or correct the path.
  example:
    - "make: *** No rule to make target 'src/tile.cu', needed by 'tile.o'.  Stop."
    - 'include could not find requested file: cmake/flags.cmake'
    - "make: *** No rule to make target 'config.mk'.  Stop."
    - 'g++: error: .cpp: No such file or directory'
  counterexample:
    - 'include could not find load file: FetchContent'
    - 'include could not find requested file: /opt/sdk/cmake/sdk.cmake'
    - "make: *** No rule to make target '/opt/sdk/rules.mk'.  Stop."
    - |
      sh: 1: cannot create trial.c: Permission denied
      gcc: error: trial.c: No such file or directory

- name: copy-has-no-folder
  cause: source-error
  weight: hint
  text: |
    cannot create regular file '([^']+)': (?:No such file|Not a directory)
  advice: The build copies to {1}, and that folder is not there. git keeps no empty folder, so make it first.
  example: |
    cp: cannot create regular file 'bin/linux/tiles': No such file or directory
    make: *** [Makefile:4: all] Error 1

- name: copy-has-no-file
  cause: source-error
  weight: hint
  text: |
    cannot stat '((?!/)[^']+)': No such file
  near: |
    directory (?:\S*make\S*) \*\*\*
  advice: The build copies or moves {1}, which no step has made. Compare that name with what the steps above write.
  example: |
    cp: cannot stat 'tiles': No such file or directory
    make: *** [Makefile:4: all] Error 1

- name: submodules-asked-for
  cause: source-error
  weight: hint
  error: |
    .{0,240}?git submodule (?:update|init)
  near: |
    missing|not (?:be )?found|not find|not exist|empty|forg[eo]t
  unless: |
    Command '|Command failed
  advice: The project's own check misses a submodule. Run `git submodule update --init --recursive`.
  example: |
    CMake Error at CMakeLists.txt:4 (message):
      extern/tiles is empty; run git submodule update --init
  counterexample: "RuntimeError: Command 'git submodule update' failed: the proxy was not found"

- name: patch-rejected
  cause: source-error
  weight: tentative
  text: |
    hunks? FAILED -- saving rejects
    : patch does not apply
  advice: >-
    A patch does not fit its file. Start from a clean checkout, in case it is applied already, and
    see that the patched dependency has the version that the project expects.
  example:
    - '1 out of 3 hunks FAILED -- saving rejects to file tile.h.rej'
    - 'error: src/tile.h: patch does not apply'

- name: extension-has-no-folder
  cause: source-error
  text: |
    error: could not create '((?!/)[\w./-]+)/[\w.-]+\.(?:so|pyd)': No such file
  advice: >-
    A build in place puts the extension into {1}, and there is no such folder. Create it, or correct
    the extension's name in setup.py.
  example: "error: could not create 'tiles/_C.cpython-311-x86_64-linux-gnu.so': No such file or directory"

- name: object-without-rule
  cause: source-error
  weight: weak
  text: |
    No rule to make target '([^']+\.o)', needed by
    No rule to make target '((?!/)[^']+\.(?:ptx|cubin|fatbin|inc|inl|hh|cxx|pyx|proto))', needed by
  advice: >-
    make has no way to build {1}: its source is missing, or no rule fits it. Check out the submodules,
    and compare the Makefile's paths with the files.
  example:
    - "make: *** No rule to make target 'tile.o', needed by 'app'.  Stop."
    - "make: *** No rule to make target 'tile.ptx', needed by 'app'.  Stop."

- name: makefile-missing
  cause: source-error
  weight: hint
  text: |
    No targets specified and no makefile found
  near: |
    \A(?!.*(?:error(?::| at | in )|errors occurred|not found|No such file|can't cd|denied|Read-only))
  advice: >-
    There is no Makefile in this folder. Run cmake or ./configure first and see that it succeeds, or
    run make in the folder that has one.
  example: 'make: *** No targets specified and no makefile found.  Stop.'
  counterexample: |
    -- Configuring incomplete, errors occurred!
    make: *** No targets specified and no makefile found.  Stop.

- name: goal-unknown-to-make
  cause: source-error
  weight: hint
  text: |
    No rule to make target '([\w-]+)'\. Stop
  near: |
    \A(?!.*(?:error(?::| at | in )|errors occurred|not found|No such file|can't cd|denied|Read-only))
  advice: >-
    There is no Makefile here with the target {1}. Run cmake or ./configure first, and see that the
    instructions are those of this version of the project.
  example: "make: *** No rule to make target 'gpu'.  Stop."
  counterexample: |
    -- Configuring incomplete, errors occurred!
    make: *** No rule to make target 'install'.  Stop.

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

- name: script-finds-no-folder
  cause: source-error
  weight: hint
  text: |
    : cd: ((?!/)[\w./-]+): No such file
    : cd: can't cd to ((?!/)[\w./-]+)
  near: |
    \A(?!.*(?:cannot create|denied|Read-only|fatal:))
  advice: The script enters {1}, which is not there. Run it from the folder that it expects, and check out the submodules.
  example: |
    /bin/sh: 1: cd: can't cd to extern/tiles
    make: *** [Makefile:4: tiles] Error 2
  counterexample: |
    mkdir: cannot create directory 'out': Read-only file system
    /bin/sh: 1: cd: can't cd to out
    make: *** [Makefile:4: tiles] Error 2

- name: option-refused
  cause: source-error
  weight: tentative
  text: |
    nvcc fatal ?: Unknown option '([^']+)'
    error: unrecognized command[- ]line option '([^']+)'
    error: unknown argument:? '([^']+)'
    error D8021 ?: invalid numeric argument '([^']+)'
    error: (/(?:wd\d+|W\d|O[\dxd]|MD|EH\w+|openmp|bigobj|std:\S+|Zc:\S+)): (?:linker input file not found|No such file)
  advice: >-
    The compiler does not know the option {1}. It may be meant for another compiler or version;
    nvcc passes an option to the host compiler only after -Xcompiler.
  example:
    - "nvcc fatal   : Unknown option '-fopenmp'"
    - "cl : Command line error D8021 : invalid numeric argument '/Wextra'"
    - "g++: error: /wd4624: linker input file not found: No such file or directory"

- name: option-misused
  cause: source-error
  weight: tentative
  text: |
    fatal ?: redefinition of argument '([^']+)'
    Value '[^']{0,80}' is not defined for option '([^']+)'
    fatal ?: '[^']{0,80}': expected a number
    fatal ?: No input files specified
    fatal ?: Option '(--generate-code) arch=[^']*', missing code
    fatal ?: '[^']{0,80}' is not in 'keyword=value' format
    fatal ?: argument expected after '([^']+)'
    fatal ?: Stray '.' character in command line
    fatal ?: More than one compilation phase specified
    fatal ?: Option '(--\w+)[^']*' is not allowed when compiling for
    fatal ?: redefinition of keyword '([^']+)'
  before: |
    (?:nvcc|ptxas)\s(?:fatal ?:\s)?
  advice: >-
    nvcc's command line is faulty[[ at the option {1}]]. Print it (make VERBOSE=1), and look for an
    option that is given twice, has a wrong value, or comes from an empty variable.
  example:
    - "nvcc fatal   : redefinition of argument 'optimize'"
    - "nvcc fatal   : Value 'fast' is not defined for option 'cudart'"
    - "nvcc fatal   : Option '--generate-code arch=compute_80', missing code"
    - "nvcc fatal   : '-O3' is not in 'keyword=value' format"
    - "nvcc fatal   : argument expected after '-I'"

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
  cause: unknown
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

- name: setup-command-unknown
  cause: source-error
  weight: weak
  text: |
    error: invalid command '(develop|build_\w+)'
    error: option (--[\w-]+) not recognized
  advice: >-
    This setup.py does not know {1}. See that it imports setup from setuptools, not distutils, and
    that the instructions are those of this version of the project.
  example:
    - "error: invalid command 'develop'"
    - 'error: option --with-tiles not recognized'

- name: script-of-python-2
  cause: source-error
  text: |
    (?-i)SyntaxError: Missing parentheses in call to
  advice: The script is written for Python 2. Run it with that, or convert it with 2to3.
  example: "SyntaxError: Missing parentheses in call to 'print'"

- name: script-has-carriage-returns
  cause: source-error
  weight: weak
  text: |
    \^M: bad interpreter
    \\r': (?:command not found|No such file)
  advice: The script's lines end in CR LF. Convert it with dos2unix, and set git's core.autocrlf to false.
  example: 'bash: ./build.sh: /bin/bash^M: bad interpreter: No such file or directory'

- name: setup-script-raised
  cause: source-error
  weight: hint
  text: |
    (?-i)NameError: \w
    (?-i)UnboundLocalError: \w
    (?-i)TypeError: \w
    (?-i)AttributeError: \S
  before: |
    setup\.py', line \d+, in \S+\s(?:(?!File ').)*
  near: Traceback \(most recent
  unless: |
    NoneType|bare_metal_version|module '[\w.]+' has no attribute
  advice: setup.py itself fails at the line above. It may be written for another Python or setuptools.
  example: |
    Traceback (most recent call last):
      File "setup.py", line 9, in <module>
        for name, path in folders.iteritems():
    AttributeError: 'dict' object has no attribute 'iteritems'
  counterexample: |
    Traceback (most recent call last):
      File "setup.py", line 9, in <module>
        setup()
      File "setuptools/dist.py", line 90, in run
    TypeError: expected string or bytes-like object

- name: pyproject-rejected
  cause: source-error
  text: |
    pyproject_metadata\.errors\.ConfigurationError: \S
    ValueError: invalid pyproject\.toml config
    setuptools\.errors\.InvalidConfigError: \S
  advice: The build backend rejects this entry of pyproject.toml. Correct it, or take the backend's version that it was written for.
  example:
    - 'pyproject_metadata.errors.ConfigurationError: Field "project.version" missing'
    - 'ValueError: invalid pyproject.toml config: `project.license`.'

- name: ninja-file-rejected
  cause: source-error
  text: |
    multiple rules generate (\S+)
  before: |
    ninja: error: \S+\s
  advice: Two steps of the build write {1}. With torch's builder, a .cpp and a .cu file may not share a name.
  example: 'ninja: error: build.ninja:30: multiple rules generate tile.o'

- name: shell-script-does-not-parse
  cause: source-error
  weight: weak
  text: |
    Syntax error: (?:'[^']{1,10}'|word|end of file|redirection|newline) unexpected
    syntax error near unexpected token
  before: |
    \.sh: (?:line )?\d+:\s(?:\S+\.sh:\s)?
  advice: The shell cannot parse this script. Run it with bash, and see that its lines do not end in CR LF.
  example: './build.sh: 4: Syntax error: "(" unexpected'

# Often this only follows from a complaint further up.
- name: cmake-command-misused
  cause: source-error
  weight: hint
  text: |
    Cannot specify [\w ]{1,30} for target '[^']+' which is not built by this project
    cannot create target '[^']+' because another target with the same name
    All uses of target_link_libraries with a target must be
    No SOURCES given to target
    Flow control statements are not properly nested
    called with (?:incorrect number of|invalid) arguments
    list GET given empty list
    list index: -?\d+ out of range
    sub-command \w+(?:, mode \w+)? (?:requires|needs)\b
    Cannot determine link language for target
    can not determine linker language for target
    given arguments: .{1,300}? Unknown arguments specified
    Can not find target to add properties to
    No 'Find\w+\.cmake' found in CMAKE_MODULE_PATH
    is not a subdirectory of .{1,300}? When specifying an out-of-tree source
    Attempt to add link library '[^']+' to target '[^']+' which is not built
    install \w+ given (?:no|unknown|target)\b
    configure_file Problem configuring file
    install\(EXPORT '[^']+' \.\.\.\) includes target
    file INSTALL cannot find '(?!/usr|/opt)
  before: |
    CMake Error(?:(?!CMake Warning).)*
  advice: >-
    CMake rejects this command. See that cmake runs on the project's top folder, that the submodules
    are checked out, and that no variable in the command is empty.
  example:
    - |
      CMake Error at CMakeLists.txt:9 (add_library):
        No SOURCES given to target: tiles
    - |
      CMake Error at CMakeLists.txt:9 (list):
        list GET given empty list
    - 'CMake Error: Cannot determine link language for target "tiles".'
    - |
      CMake Error at CMakeLists.txt:9 (if):
        if given arguments: "STREQUAL" "on"
        Unknown arguments specified
    - |
      CMake Error at CMakeLists.txt:9 (install):
        install TARGETS given no LIBRARY DESTINATION for shared library target "tiles".

- name: cmake-language-not-set-up
  cause: source-error
  weight: hint
  text: |
    Missing variable is: _?CMAKE_(C|CXX|CUDA)_
    No known features for (C|CXX|CUDA) compiler '(?:GNU|NVIDIA|Clang)?'
  advice: >-
    CMake has not set up the language {1} where a target uses it. Delete the build folder and configure
    again; if that does not help, enable the language in the top folder's project().
  example:
    - |
      CMake Error: Error required internal CMake variable not set, cmake may not be built correctly.
      Missing variable is:
      CMAKE_CUDA_COMPILE_OBJECT
    - |
      CMake Error in CMakeLists.txt:
        No known features for CXX compiler "GNU" version 12.2.0.

- name: meson-script-rejected
  cause: source-error
  weight: hint
  text: |
    ERROR: (?:Unknown (?:variable|method|function|options?)\b|File \S+ does not exist|The '\S+' operator|Expecting \w+ got
      |\S+ got unknown keyword arg|Neither a subproject directory nor|Nonexistent build file|Include dir (?!/)\S+ does not)
  before: |
    meson\.build:\d+:\d+:\s
  advice: >-
    Meson rejects this line of the project's script. If it works elsewhere, check out the submodules, or use
    a newer Meson.
  example: 'meson.build:2:2: ERROR: Unknown variable name "flags".'

- name: automake-script-rejected
  cause: source-error
  weight: weak
  text: |
    Makefile\.am:\d+: error: (?!Libtool|required file|\w+ does not appear in AM_COND)
  advice: automake rejects this line of the project's script. Correct it, or use the automake that it was written for.
  example: 'src/Makefile.am:12: error: comment following trailing backslash'

- name: setup-misdescribed
  cause: source-error
  text: |
    error: unknown file type '\.cuh?'
    error: Multiple top-level (?:packages|modules) discovered
    error: package directory '[^']+' does not exist
    error in [\w.-]+ setup command: (?!use_2to3)
    \.pyx' doesn't match any files
  advice: >-
    setuptools cannot build the project as setup.py describes it. It must list packages that exist, and
    compile .cu files with a build_ext that knows them, such as torch's BuildExtension.
  example:
    - "error: unknown file type '.cu' (from 'src/tile.cu')"
    - "error: package directory 'tiles' does not exist"

- name: cython-error
  cause: source-error
  weight: general
  text: |
    Error compiling Cython file:
  advice: Cython rejects the code below this line. Code from before 2023 often needs "cython<3".
  example: 'Error compiling Cython file:'

- name: script-does-not-parse
  cause: source-error
  text: |
    (?-i)SyntaxError: \w
    (?-i)IndentationError: \w
    (?-i)Unknown CMake command '
    (?-i)Parse error\. (?:Expected|Function)
    \*\*\* missing separator
  advice: >-
    One of the project's build scripts has an error, at the place named on or above this line. If it
    works elsewhere, this Python or CMake may be too old, a submodule may be missing, or cmake may have
    run on a subfolder.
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
