# The host compiler and the toolkit do not fit each other, or the code.

- name: gcc-refused
  cause: host-compiler-too-new
  weight: decisive
  text: |
    unsupported GNU(?: v\w*)? ?$
    unsupported GNU version(?:! gcc versions later than (\d+(?:\.\d+)?))?
    gcc versions later than (\d+(?:\.\d+)?) are not supported
  advice: >-
    CUDA[[ {cuda}]] refuses this gcc[[ ({gcc})]]. Give nvcc an older one[[, gcc {1} at the newest,]]
    with -ccbin, CUDAHOSTCXX or, for torch, CC; or move to a newer CUDA.
  example:
    - 'host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 13 are not supported!'
    - 'host_config.h:115:2: error: #error -- unsupported GNU version! gcc 4.10 and up are not supported!'
    - |
      143 | #error -- unsupported GNU version! gcc versions later than 13 are not supported!
          |  ^~~~~
    - 'host_config.h:143:2: error: #error -- unsupported GNU'

- name: clang-refused
  cause: host-compiler-too-new
  weight: decisive
  text: |
    unsupported (?:\w+ )?clang version(?:.{0,50}?less than (\d+))?
    of the host compiler \('[\w ]*clang'\) is not supported
  advice: >-
    CUDA[[ {cuda}]] refuses this clang. Give nvcc an older one[[, below {1},]] with -ccbin, or move
    to a newer CUDA.
  example: 'host_config.h:151:2: error: -- unsupported clang version! clang version must be less than 16'

- name: msvc-refused
  cause: host-compiler-too-new
  weight: decisive
  text: |
    unsupported Microsoft Visual Studio version
    STL1002: Unexpected compiler version
    Host compiler targets unsupported OS
    nvcc cannot find a supported (?:cl )?version
  advice: >-
    CUDA[[ {cuda}]] and this Visual Studio do not support each other. Select an older MSVC toolset
    (vcvarsall -vcvars_ver), or move to a newer CUDA.
  example: 'host_config.h(160): fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!'

- name: compiler-above-bound
  cause: host-compiler-too-new
  text: |
    is greater than the maximum required version by CUDA(?: (\d+\.\d+))?
    is not compatible with (?:std::tuple from )?GCC version >=
    compiler (?:version )?(?:\S+ )?is too (?:new|recent)
    GCC (?:version )?(?:[\d.]+ )?is too (?:new|recent)
    GCC (?:versions? )?(?:>=? ?|later than |newer than |greater than |above )[\d.]+ (?:is|are) (?:not |un)supported
    requires (?:GCC|G\+\+) (?:version )?(?:<=? ?\d|[\d.]+ or (?:older|earlier|lower))
    CUDA ([\d.]+) (?:does not support|is (?:not |in)compatible with) (?:GCC|G\+\+) (?:versions? )?(?:>|later|newer|greater|above)
  advice: >-
    The build knows that CUDA[[ {1}]] does not work with this compiler[[ ({gcc})]]. Set CC and CXX to
    one within the range that it names.
  example:
    - 'RuntimeError: The current installed version of g++ (13.2.0) is greater than the maximum required version by CUDA 11.8.'
    - 'CMake Error at cuda.cmake:9 (message): this nvcc requires GCC 8 or older'

- name: compiler-below-bound
  cause: host-compiler-too-old
  weight: decisive
  text: |
    too old version of \w+(?:\. We need (\w+ [\d.]+))?
    is less than the minimum required version by CUDA
    GCC (?:version )?(?:>=? ?)?[\d.]+(?:\+| or (?:later|newer|higher|above|greater))? is required
    GCC-[\d.]+ or \w+ is required
    GCC version must be at least
    gcc versions? (?:earlier|older|less|lower) than
    GCC < [\d.]+ is (?:no longer|not) supported
    requires (?:at least (?:GCC|G\+\+|Clang) \d|(?:GCC|G\+\+) (?:version )?(?:>= ?\d|[\d.]+ or (?:later|newer|higher|above|greater)))
    compiler (?:version )?is too old
    GCC (?:version )?(?:[\d.]+ )?(?:is )?too old
    STL1001: Unexpected compiler version
    Please (?:use|upgrade to) (?:GCC|G\+\+) [\d.]+ or (?:later|newer|higher|above)
    at least C\+\+\d\d support is needed
    compiler (?:\S+ )?(?:has no|does not support|doesn't support) C\+\+ ?\d\d
    compiler with support for C\+\+\d\d language features is required
    GCC (?:version )?must be (?:>=|greater|newer|[\d.]+ or (?:later|newer|higher))
    GCC (?:version )?(?:>= ?[\d.]+|[\d.]+\+|[\d.]+ or (?:later|newer|higher)) (?:required|needed|is needed)
    need (?:at least (?:GCC|G\+\+) \d|(?:GCC|G\+\+) (?:>= ?\d|[\d.]+ or (?:later|newer|higher)))
    minimum (?:required |supported )?(?:GCC|G\+\+|compiler) version is \d
    Insufficient (?:GCC|compiler) version
    trying to build PyTorch with a too old(?! version of \w)
  error: |
    #\s?error[^\n]{0,100}?\b((?:GCC|G\+\+|Clang) ?(?:version )?[\d.]+)(?:\+| or (?:later|newer|higher|above|greater))
  advice: >-
    The code needs a newer compiler[[ than gcc {gcc}]][[: {1} or later]]. Set both CC and CXX to
    one that your CUDA still accepts.
  example:
    - 'C++17.h:13:2: error: #error "You''re trying to build PyTorch with a too old version of GCC. We need GCC 9 or later."'
    - 'CMake Error at CMakeLists.txt:9 (message): GCC 9+ required, found 7.5.0'
    - 'C++17.h:13:2: error: #error "You''re trying to build PyTorch with a too old'

- name: standard-unknown-to-gcc
  cause: host-compiler-too-old
  weight: decisive
  text: |
    unrecognized command[- ]line option '?-std=((?:c|gnu)(?:\+\+)?\w+)
    invalid value '((?:c|gnu)\+\+\w+)' in '-std=
    无法识别的命令行选项 ?'?-std=((?:c|gnu)\+\+\w+)
  advice: >-
    This compiler[[ (gcc {gcc})]] is older than -std={1}. C++14 needs gcc 5, C++17 gcc 7, C++20
    gcc 10 and C++23 gcc 11; set CC and CXX to a newer one.
  example: "g++: error: unrecognized command line option '-std=c++20'; did you mean '-std=c++2a'?"

- name: option-unknown-to-gcc
  cause: host-compiler-too-old
  text: |
    error: unrecognized command[- ]line option '(-f(?:stack-(?:protector-strong|clash-protection)
      |no-plt|cf-protection|(?:file|macro)-prefix-map|diagnostics-color|coroutines|concepts|char8_t
      |openmp-simd)|-m(?:avx512|amx|avxvnni)\w*|-W(?:no-|date-time|pedantic)[\w-]*)
    error: '?(-Werror=[\w-]+)'?: no option
    bad value \(?'?((?:znver|x86-64-v|armv[89]|skylake|\w+lake|sapphire)[\w.+-]*)'?\)? for '?-m(?:arch|tune)=
  advice: >-
    This compiler[[ (gcc {gcc})]] is too old to know {1}. Set CC and CXX to a newer one, or drop
    the option.
  example:
    - "gcc: error: unrecognized command line option '-fstack-protector-strong'"
    - "cc1plus: error: bad value ('znver3') for '-march=' switch"

- name: standard-ignored-by-nvcc
  cause: host-compiler-too-old
  error: .
  near: |
    -(?:std=)?c\+\+\d\d flag is not supported with the configured host compiler
  file: .
  advice: >-
    nvcc dropped the -std option because the host compiler[[ (gcc {gcc})]] is too old for it. Give
    nvcc a newer one with -ccbin.
  example: |
    nvcc warning : The -std=c++17 flag is not supported with the configured host compiler. Flag will be ignored.
    tile.cu(3): error: expected a "("

- name: standard-header-absent
  cause: host-compiler-too-old
  error: |
    (?=.{0,60}?(?:No such file|file not found)|cannot open)(?:cannot open \w+ file:? )?
      '?(version|filesystem|optional|variant|any|string_view|charconv|execution|memory_resource|span|concepts
      |ranges|bit|compare|numbers|source_location|format|coroutine|barrier|latch|semaphore|expected
      |stop_token|syncstream|print|stdfloat|mdspan|stacktrace|shared_mutex|codecvt|stdatomic\.h|experimental/filesystem)(?:: No such file|')
  advice: >-
    The standard library of this compiler[[ (gcc {gcc})]] is older than <{1}>. Set CC and CXX to a
    newer one.
  example: 'io.cpp:2:10: fatal error: filesystem: No such file or directory'

- name: dialect-unknown-to-cmake
  cause: host-compiler-too-old
  text: |
    requires the language dialect '(CXX\d\d)'
    compiler feature '(cxx_\w+)' is not known to CXX compiler
  advice: >-
    CMake finds no {1} in this compiler[[ (gcc {gcc})]]. Set CC and CXX to a newer one, in a fresh
    build folder.
  example: 'Target "tiles" requires the language dialect "CXX20" (with compiler extensions), but'

- name: gcc6-tuple
  cause: host-library-conflict
  error: |
    mismatched argument pack lengths while expanding 'std::is_(?:constructible|convertible)
    wrong number of template arguments \(\d+, should be 2\).{0,80}is_same<tuple
    body of constexpr function 'static constexpr bool std::_TC<
  advice: >-
    nvcc 9.0 and 9.1 mistranslate the <tuple> of gcc 5.5 and 6; the targets and your code are not
    at fault. Use CUDA 9.2 or later, or give nvcc gcc 5.4 or 4.9 with -ccbin.
  example: >-
    /usr/include/c++/6/tuple:483:67: error: mismatched argument pack lengths while expanding
    'std::is_constructible<_Elements, _UElements&&>'

- name: gcc11-function
  cause: host-library-conflict
  error: |
    parameter packs not expanded with
  near: |
    std_function\.h|_ArgTypes
  advice: >-
    nvcc before 11.6.2 mistranslates the std::function of gcc 11.2 and later. Use a newer CUDA, or
    give nvcc gcc 10 with -ccbin.
  example: "/usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded with '...':"

- name: pybind11-cast
  cause: host-library-conflict
  error: |
    expected (?:template-name|identifier|primary-expression) before
  file: pybind11.*cast\.h
  advice: >-
    nvcc[[ {cuda}]] mistranslates a cast in pybind11 for gcc 12 and later. Use CUDA 12.4 or later,
    pybind11 2.12 or later, or give nvcc gcc 11 with -ccbin.
  example: "include/pybind11/detail/../cast.h:45:120: error: expected template-name before '<' token"

# An error that the project's own bindings cause comes with the instantiations that led there.
- name: pybind11-unparsed
  cause: host-library-conflict
  error: (?!.*detected during|#\s?error|static assertion|cannot open|out of memory|error while writing|calling a|namespace 'std').
  file: pybind11[/\\][\w./\\]+\.h$
  before: |
    \(\d+\): ?
  advice: >-
    nvcc[[ {cuda}]] cannot parse this pybind11. Use a newer CUDA or pybind11, or keep the bindings in
    a .cpp file that nvcc does not see.
  example: 'pybind11/cast.h(70): error: alias template "cast_op_type" may not be used in the type-id of the alias-declaration'

- name: glibc-math
  cause: host-library-conflict
  error: |
    exception specification is incompatible with that of previous function '((?:cospi|sinpi|rsqrt)f?)'
    declaration of '\w+ ((?:cospi|sinpi|rsqrt)f?)\(\w+\)[^']*' has a different exception
  advice: >-
    glibc 2.41 and later declare {1}, as the headers of CUDA[[ {cuda}]] do, but differently. Use a
    newer CUDA, or a compiler with an older glibc, such as conda's or a container's.
  example: >-
    /usr/include/bits/mathcalls.h(79): error: exception specification is incompatible with that of
    previous function "cospi"

# The host compiler was told -std=c++11 and nvcc was not. From gcc 6 on that is gcc's default.
- name: standard-given-to-host-alone
  cause: cxx-standard
  undeclared: nullptr
  file: stddef\.h|c\+\+config\.h
  gcc-below: '6'
  advice: Pass -std=c++11 to nvcc itself, not only through -Xcompiler.
  example: '/opt/lib/gcc/x86_64-linux-gnu/5.4.0/include/stddef.h(436): error: identifier "nullptr" is undefined'

- name: builtin-unknown-to-nvcc
  cause: host-library-conflict
  error: |
    (?:identifier|namespace 'std' has no member) '(?-i:_Float\d+x?|__float128|__ieee128|__bf16|__builtin_\w+|__is_\w+
      |__(?:SV)?(?:Float|Int|Uint|Bool|Poly)\w+_t)'
    '_Float\d+x?' (?:does not name|was not declared|has not been)
    use of undeclared identifier 'noinline'
    #\s?error '?libc\+\+ is not supported
  advice: &host-headers >-
    nvcc[[ {cuda}]] cannot parse the headers of this compiler[[ (gcc {gcc})]] or its C library; your
    code is not at fault. Give nvcc an older gcc with -ccbin, or move to a newer CUDA.
    -allow-unsupported-compiler only hides the check.
  example:
    - '/usr/include/stdlib.h(140): error: identifier "_Float32" is undefined'
    - 'include/amxtileintrin.h(42): error: identifier "__builtin_ia32_ldtilecfg" is undefined'

# A wrong template argument in the project also gives errors inside these headers. Those come
# with the instantiations that led there, and are not errors of syntax.
- name: host-header-unparsed
  cause: host-library-conflict
  error: |
    expected |identifier '[^']+' is undefined(?! in device)|type name is not|\S+ is not a template|pack expansion does not
    (?!.*detected during|static assertion|no (?:operator|instance|suitable)|incomplete type|#\s?error
      |namespace '\w+::std'|calling a|cannot open|out of memory|error while writing|function .* cannot be referenced)
  file: &system-headers |
    (?:include/|-gnu/)[cg]\+\+/|lib(?:64)?/gcc/|/bits/|intrin\.h|arm_neon\.h
    /usr/include/(?:[\w-]+-gnu/)?(?:sys/)?(?:std\w+|strings?|math|wchar|unistd|pthread|cdefs|time)\.h
    (?:MSVC|VC)[\\/](?:[\d.]+[\\/])?include[\\/]
  before: |
    (?:\(\d+\)|, line \d+): (?:catastrophic )?
  advice: >-
    nvcc[[ {cuda}]] cannot parse the headers of this compiler[[ (gcc {gcc})]] or its C library. Give nvcc an
    older gcc with -ccbin, or move to a newer CUDA; -allow-unsupported-compiler only hides the check. A macro
    of yours with a name that they use, such as __out, breaks them too.
  example:
    - '/usr/include/c++/14/type_traits(529): error: type name is not allowed'
    - '/usr/include/stdio.h(189): error: attribute "__malloc__" does not take arguments'
  counterexample: '/usr/include/c++/12/bits/stl_algo.h(1809): error: no operator "<" matches these operands'

# Debian's nvcc is a script that looks for a gcc which its toolkit accepts.
- name: wrapper-finds-no-fit-compiler
  cause: host-compiler-too-new
  text: |
    No supported gcc/g\+\+ host compiler found
  advice: This nvcc[[ ({cuda})]] accepts none of the installed versions of gcc. Install an older one, and name it with -ccbin.
  example: 'ERROR: No supported gcc/g++ host compiler found.'

- name: fortran-arguments-checked
  cause: host-compiler-too-new
  text: |
    mismatch between actual argument at \(1\) and actual argument at \(2\)
  before: 'Error: (?:Type|Rank) '
  advice: gfortran 10 and later refuse calls of one procedure with different types. Give it -fallow-argument-mismatch.
  example: 'Error: Type mismatch between actual argument at (1) and actual argument at (2) (REAL(8)/INTEGER(4)).'

- name: host-header-mistranslated
  cause: host-library-conflict
  error: |
    cannot call member function .{0,200}_M_set_sharable
    'memcpy' was not declared in this scope
    redefinition of '.{0,200}std::__is_
    '__T\d+' (?:was not declared|has not been declared|does not name)
    invalid type argument of unary .{0,100}time_get::do_get|invalid type argument of unary '\*' \(have 'int'\)
    '__int128' does not|__int128 is not supported|__float128 is not supported
  file: *system-headers
  advice: *host-headers
  example: >-
    /usr/include/c++/7/bits/basic_string.tcc:1067:16: error: cannot call member function
    'void std::basic_string<_CharT>::_Rep::_M_set_sharable()' without object

# gcc sees these headers only after nvcc has rewritten them.
- name: host-header-garbled
  cause: host-library-conflict
  error: |
    expected |'\w+' (?:is not a template|does not name a type)|template argument \d+ is invalid|parse error in
    redefinition of|wrong number of template arguments|expansion pattern|invalid use of 'auto'
    parameter packs not expanded|need 'typename' before|'_\w+' was not declared
  file: include/c\+\+/(?![45][./])
  near: nvcc|\.cu\b
  unless: in (?:expansion|definition) of macro
  advice: *host-headers
  example: |
    nvcc -c plan.cu
    /usr/include/c++/12/bits/random.h:104:50: error: expected unqualified-id before '__extension__'

- name: gcc10-chrono
  cause: host-library-conflict
  text: |
    chrono:\d+:\d+: internal compiler error: Segmentation fault
  advice: >-
    gcc 10.3 crashes on what nvcc makes of <chrono>. Give nvcc gcc 9, 10.2 or 10.4 with -ccbin.
  example: '/usr/include/c++/10/chrono:428:27: internal compiler error: Segmentation fault'

- name: torch-header-mistranslated
  cause: host-library-conflict
  error: |
    need 'typename' before 'decltype
    expected (?:primary-expression|template-name|';') before '[<>}]'
    expected primary-[\w-]*(?: before)? ?$
    'has_ivalue_to'
  file: (?:List_inl|IListRef_inl|boxing|ivalue_inl)\.h
  advice: >-
    nvcc[[ {cuda}]] rewrites a header of torch[[ {torch}]] into code that this gcc[[ ({gcc})]]
    rejects. Give nvcc an older gcc (set CC), or change the CUDA or torch version.
  example:
    - "ATen/core/boxing/impl/boxing.h:41:105: error: expected primary-expression before '>' token"
    - 'ATen/core/boxing/impl/boxing.h:41:105: error: expected primary-exp'

- name: torch-header-rejected
  cause: host-library-conflict
  error: |
    invalid static_cast from type 'const torch::OrderedDict
    could not convert 'torch::k\w+' from 'const torch::enumtype
    member '[^']+' may not be initialized|a member with an in-class initializer must be const
    too few arguments for template template parameter|parameter packs not expanded
    expansion pattern '|'__T\d+' (?:was not|has not been) declared
    more than one operator '=' matches.{0,200}c10::
    ambiguous template instantiation for 'struct pybind11::
  file: (?:include[/\\](?:torch|ATen|c10)|pybind11)[/\\]
  advice: >-
    nvcc[[ {cuda}]] and this host compiler[[ (gcc {gcc})]] together cannot compile the headers of
    torch[[ {torch}]]. Use the CUDA and compiler that this torch was built with, or a newer torch.
  example:
    - >-
      include/torch/nn/cloneable.h:68:61: error: invalid static_cast from type
      'const torch::OrderedDict<std::string, at::Tensor>' to type 'torch::OrderedDict<std::string, at::Tensor>&'
    - "include/pybind11/pytypes.h:90:7: error: expansion pattern 'pybind11::detail::negation<"

- name: c99-library-hidden
  cause: host-library-conflict
  undeclared: std::(?:isinf|isnan|to_string|stoi|log1p|signbit)
  gcc-below: '6'
  before: \(\d+\):\s
  advice: >-
    gcc {gcc} does not fit this glibc, and hides {1} from nvcc. Use the gcc that the system was
    built with, and a CUDA that accepts it.
  example: |
    nvcc -ccbin gcc-5 -c half.cu
    half.h(28): error: namespace "std" has no member "isnan"

- name: toolkit-math-conflict
  cause: host-library-conflict
  error: |
    (?:declaration of|conflicting declaration|exception specification|namespace 'std' has no member)
    '[^']+' conflicts with a previous declaration
    cannot overload functions distinguished|linkage specification is incompatible|more than one instance of overloaded
  file: (?:math|common)_functions\.hp*$
  advice: *host-headers
  example:
    - 'include/crt/math_functions.h(8891): error: exception specification is incompatible with that of previous function "isinf"'
    - 'include/math_functions.h(90): error: cannot overload functions distinguished by return type alone'

- name: toolkit-misses-math
  cause: host-library-conflict
  error: |
    the global scope has no '(?:is(?:nan|inf|finite|normal|less\w*|greater\w*|unordered)|fpclassify|signbit)'
  file: (?:targets/[\w-]+|cuda[\d.-]*)/include/
  advice: >-
    The headers of CUDA[[ {cuda}]] do not find a function in this compiler's <cmath>. See that no
    other math.h is on the include path; otherwise give nvcc another gcc with -ccbin, or change the CUDA.
  example: '/opt/cuda/include/cuda/std/cmath(90): error: the global scope has no "signbit"'
  counterexample: 'src/clip.cu(9): error: the global scope has no "signbit"'

- name: toolkit-uses-refused-trait
  cause: host-library-conflict
  error: |
    use of built-in trait '[^']+' in function signature
  file: include/(?:cccl/)?cuda/
  advice: >-
    This gcc[[ ({gcc})]] rejects what nvcc[[ {cuda}]] makes of the toolkit's own headers. Give nvcc an
    older gcc with -ccbin, or move to a newer CUDA.
  example: "include/cuda/std/utility.h:9:1: error: use of built-in trait '__decay(_Tp)' in function signature"
  counterexample: "src/traits.h:9:1: error: use of built-in trait '__decay(T)' in function signature"

- name: old-library-gap
  cause: host-compiler-too-old
  error: |
    converting to '(?:const )?std::tuple<.{0,600}?' from initializer list would use explicit
    non-trivial designated initializers not supported
    '\w+' is predetermined 'shared' for 'shared'
    missing binary operator before token.{0,80}__has_(?:builtin|include|cpp_attribute)
  undeclared: |
    std::(?:is_trivially_(?:copyable|\w*constructible|\w*assignable)|put_time|get_time|hexfloat|defaultfloat|align|max_align_t)
  advice: &old-library >-
    This compiler[[ (gcc {gcc})]] or its standard library is too old for this code, which newer
    ones accept. Set CC and CXX to a newer gcc before you change the source.
  example: "traits.h:40:8: error: 'is_trivially_copyable' is not a member of 'std'"

- name: old-library-rejects
  cause: host-compiler-too-old
  error: (?!#\s?error).
  file: (?:include/|-gnu/)c\+\+/[45][./]|/[45]\.[\d.]+/include/
  advice: *old-library
  example: "/usr/include/c++/5/ext/new_allocator.h:120:4: error: use of deleted function 'Plan::Plan(const Plan&)'"

- name: old-gcc-rejects-torch
  cause: host-compiler-too-old
  error: (?!#\s?error|[^\n]*(?:No such file|file not found)).
  file: include/(?:torch|ATen|c10|pybind11)/
  gcc-below: '6'
  advice: gcc {gcc} is too old for the headers of torch[[ {torch}]]. Set CC and CXX to a newer one.
  example: |
    gcc version 5.4.0
    include/c10/util/Optional.h:90:3: error: body of constexpr function is not a return-statement

- name: intrinsic-unknown-to-gcc
  cause: host-compiler-too-old
  undeclared: _mm(?:256_(?:loadu2|storeu2|set_m128|cvtsi256)|512_)\w*|v(?:ld|st)1q?_\w+_x[234]|__m(?:128|256|512)b?h
  error: |
    no such instruction: '(v\w+)
    attribute\W{1,3}target\('((?:avx|amx)[\w-]+)'\)\)? is unknown
  advice: >-
    This compiler[[ (gcc {gcc})]] or its assembler is older than {1}. Use a newer gcc and binutils.
  example: "simd.cpp:20:9: error: '_mm256_loadu2_m128i' was not declared in this scope"

- name: old-library-lacks-cxx14
  cause: host-compiler-too-old
  undeclared: std::(?:make_unique|\w+_t|\w*(?:index|integer)_sequence|exchange)
  gcc-below: '4.9'
  advice: *old-library
  example: |
    -- The CXX compiler identification is GNU 4.8.5
    plan.cpp:8:12: error: 'make_unique' is not a member of 'std'

- name: old-library-lacks-cxx17
  cause: host-compiler-too-old
  undeclared: |
    std::(?:(?:transform_)?(?:reduce|(?:in|ex)clusive_scan)|execution|pmr|(?:to|from)_chars|filesystem
      |hardware_\w+_interference_size)
  gcc-below: '9'
  advice: *old-library
  example: |
    g++-7 -std=c++17 -c sum.cpp
    sum.cpp:3:39: error: 'reduce' is not a member of 'std'

- name: old-gcc-lacks-cxx17
  cause: host-compiler-too-old
  undeclared: |
    std::(?:optional|nullopt\w*|variant|any|(?:basic_)?string_view|byte|clamp|apply|invoke_result\w*|is_\w+_v)
  error: |
    expected .{0,120}(?:if constexpr|auto ?&{0,2} ?\[\w+,)
  gcc-below: '7'
  advice: gcc {gcc} is older than C++17. Set CC and CXX to a newer gcc.
  example: |
    gcc version 6.3.0
    plan.cpp:4:9: error: expected '(' before 'constexpr'
       if constexpr (wide) {

- name: old-gcc-lacks-cxx20
  cause: host-compiler-too-old
  undeclared: |
    std::(?:span|ranges|views|bit_cast|numbers|jthread|source_location|integral|floating_point|same_as)
    (?-i)concept|requires|consteval|constinit|co_(?:await|return|yield)
  error: |
    (?:expected|declaration of).{0,160}(?:operator ?<=>|using enum|> requires\b|__builtin_bit_cast)
    '[^']*operator==[^']*' cannot be defaulted
  gcc-below: '10'
  advice: gcc {gcc} has little of C++20. Set CC and CXX to gcc 10 or later, and pass -std=c++20.
  example: |
    g++-9 -std=c++2a -c plan.cpp
    plan.cpp:1:19: error: 'concept' does not name a type

- name: old-gcc-lacks-constexpr
  cause: host-compiler-too-old
  error: |
    call to non-'?constexpr|field initializer is not constant|body of constexpr function
    enclosing class of constexpr|uninitialized variable '\w+' in 'constexpr'
    #\s?error[^\n]{0,100}C\+\+ ?(?:17|20)\b
  gcc-below: '6'
  advice: gcc {gcc} implements too little of C++14 and later. Set CC and CXX to a newer gcc.
  example: |
    gcc version 5.4.0
    shape.h:33:9: error: call to non-constexpr function 'void fail(int)'

- name: old-gcc-lacks-cxx14
  cause: host-compiler-too-old
  error: |
    #\s?error[^\n]{0,100}C\+\+ ?14\b
  gcc-below: '5'
  advice: gcc {gcc} is older than C++14. Set CC and CXX to a newer gcc.
  example: |
    gcc version 4.8.5
    ATen.h:4:2: error: #error C++14 or later compatible compiler is required to use ATen.

- name: old-gcc-crashes
  cause: host-compiler-too-old
  text: |
    internal compiler error: (?:in \w|unexpected)
  gcc-below: '8'
  advice: gcc {gcc} crashes on this code. Set CC and CXX to a newer gcc.
  example: |
    -- The CXX compiler identification is GNU 5.4.0
    plan.h:71:9: internal compiler error: in tsubst_copy, at cp/pt.c:13217

- name: old-gcc-leaves-unimplemented
  cause: host-compiler-too-old
  error: .
  before: (?:\d|\)):\s
  near: |
    \d: sorry, unimplemented
  gcc-below: '9'
  advice: gcc {gcc} does not implement this. Set CC and CXX to a newer gcc.
  example: |
    gcc version 7.5.0
    plan.h:71:9: sorry, unimplemented: unexpected AST of kind switch_expr

- name: warned-of-old-gcc
  cause: host-compiler-too-old
  weight: hint
  text: |
    -std=c\+\+\d\d flag is not supported with the configured host compiler
    Your compiler \(\S+ [34]\.[\d.]+[^)]*\) may be ABI-incompatible
  advice: The build warned that its compiler[[ (gcc {gcc})]] is too old. Set CC and CXX to a newer one.
  example: |
    Your compiler (g++ 4.8.5) may be ABI-incompatible with PyTorch!
    error: command 'gcc' failed with exit status 1
