# The compiler could build the code, but not under the C++ standard that it was given.

- name: standard-unknown-to-nvcc
  cause: cxx-standard
  text: |
    Value '((?:c|gnu)\+\+\w+)' is not defined for option 'std'
    compiler feature '(cuda_std_\d\d)' is not known
  advice: >-
    nvcc[[ {cuda}]] does not know {1}. C++14 needs CUDA 9, C++17 CUDA 11 and C++20 CUDA 12. Lower
    the standard of the CUDA sources (CMAKE_CUDA_STANDARD), or use a newer CUDA.
  example: "nvcc fatal   : Value 'c++20' is not defined for option 'std'"

- name: standard-unknown-to-old-nvcc
  cause: cxx-standard
  cuda-below: 11
  text: |
    requires the language dialect '(CUDA(?:17|2\d))'
  advice: &dialect >-
    nvcc {cuda} does not know {1}. C++17 needs CUDA 11 and C++20 CUDA 12. Lower the standard of the
    CUDA sources (CMAKE_CUDA_STANDARD), or use a newer CUDA.
  example: |
    -- The CUDA compiler identification is NVIDIA 10.1.243
    Target "tiles" requires the language dialect "CUDA17" , but CMake does not know

- name: standard-unknown-to-cuda-11
  cause: cxx-standard
  cuda-below: 12
  text: |
    requires the language dialect '(CUDA2\d)'
  advice: *dialect
  example: |
    -- The CUDA compiler identification is NVIDIA 11.8.89
    Target "tiles" requires the language dialect "CUDA20" , but CMake does not know

- name: standard-unknown-to-cmake
  cause: tool-missing
  text: |
    requires the language dialect 'CUDA(\d\d)'
    specified unknown feature 'cuda_std_(\d\d)'
  lacks: program cmake
  advice: >-
    This CMake is too old to ask nvcc for C++{1}. Use a newer CMake: C++17 takes 3.18 and CUDA 11, and
    C++20 takes 3.25.2 and CUDA 12.
  example: 'target_compile_features specified unknown feature "cuda_std_14" for target "tiles".'

- name: standard-given-twice
  cause: cxx-standard
  text: |
    fatal ?: redefinition of argument 'std'
  advice: nvcc was given -std twice. Set the standard in one place, in the flags or in CMake.
  example: "nvcc fatal   : redefinition of argument 'std'"

- name: library-requires-standard
  cause: cxx-standard
  error: |
    (?:#\s?error|static.assert|'?C\+\+|'?This |'?You need|'?\w+ (?:requires|needs))[^\n]{0,140}?C\+\+ ?(?:20(?=\d\d))?(\d\d)\b
    (?:#\s?error:? )?'?C\+\+ ?(\d\d) (?:or|is|support|compiler)
  advice: &raise >-
    This code needs C++{1}, and is compiled as something older. Pass -std=c++{1} to both the host
    compiler and nvcc (CMAKE_CXX_STANDARD, CMAKE_CUDA_STANDARD), and remove any older -std.
  example:
    - 'ATen/ATen.h:4:2: error: #error C++17 or later compatible compiler is required to use ATen.'
    - 'bits/c++0x_warning.h:32:2: error: #error This file requires compiler and library support for the ISO C++ 2011 standard.'
    - 'cpp_dialect.h:110:6: error: #error CUB requires at least C++17.'

- name: feature-removed-from-standard
  cause: cxx-standard
  error: |
    ISO C\+\+(?:17|1z|20) does not allow
    use of an operand of type 'bool' in 'operator\+\+' is forbidden
    dynamic exception specifications are not allowed
    the 'register' storage class is not allowed
    reference to 'byte' is ambiguous|'byte'(?::| is) ambiguous
  undeclared: std::(?:auto_ptr|random_shuffle|(?:unary|binary)_function|bind(?:1st|2nd)|ptr_fun|mem_fun|result_of)
  advice: >-
    The code uses something that a later C++ standard removed or changed, and gcc 11 and later
    default to C++17. Pass the standard that it was written for (-std=c++14), or update it.
  example: 'pool.h:30:28: error: ISO C++17 does not allow dynamic exception specifications'

- name: compiler-names-standard
  cause: cxx-standard
  error: |
    (?:(?!warning).){0,500}?(?:only available (?:with|from)|(?<!-)requires? (?:at least|compiler flag)
      |use option|does not allow|is a|are a|only allowed (?:in|with)|until) '?(?:[-/]std[=:])?(?:c|gnu)\+\+(1[147]|2[036])
  file: .
  advice: *raise
  example:
    - "plan.cpp:4:9: error: 'if constexpr' only available with '-std=c++17' or '-std=gnu++17'"
    - "plan.cpp(4): error C2429: language feature 'structured bindings' requires compiler flag '/std:c++17'"
    - |
      plan.cpp:2:6: error: 'span' in namespace 'std' does not name a template type
      plan.cpp:2:1: note: 'std::span' is only available from C++20 onwards

- name: newer-library-name
  cause: cxx-standard
  undeclared: |
    std::(?:make_unique|\w*(?:index|integer)_sequence\w*|exchange|optional|nullopt\w*|variant|visit
      |monostate|any|(?:basic_)?string_view|byte|filesystem|clamp|gcd|lcm|apply|invoke\w*|in_place\w*
      |(?:con|dis)junction|negation|bool_constant|shared_mutex|scoped_lock|as_const|launder|size|span
      |ranges|bit_cast|numbers|format|jthread|source_location|expected|remove_cvref|is_invocable\w*
      |(?:is|tuple_size|conjunction|disjunction)\w*_v
      |(?:enable_if|conditional|decay|void|remove_\w+|add_\w+|common_type|underlying_type|result_of
      |make_(?:un)?signed|tuple_element|aligned_storage|type_identity|invoke_result|remove_cvref)_t
      |(?:\w+_)?literals|get_if|holds_alternative|make_optional|any_cast|not_fn|data|ssize|c(?:begin|end)
      |(?:transform_)?(?:reduce|(?:in|ex)clusive_scan)|execution|pmr|(?:to|from)_chars|align_val_t
      |shared_(?:lock|timed_mutex)|destroy(?:_at|_n)?|construct_at|popcount|count[lr]_(?:zero|one)
      |bit_(?:ceil|floor|width)|has_single_bit|endian|views|integral|floating_point|same_as|convertible_to
      |is_constant_evaluated|type_identity|erase_if|lerp|midpoint|to_array|to_underlying|unreachable)
    (?-i)(?:std::)?filesystem|nullptr|constexpr|consteval|constinit|concept|requires|char8_t|noexcept|chrono_literals
  unless: did you forget to|fixable by adding
  advice: >-
    {1} belongs to a later C++ standard than the one in use. Raise -std for both the host compiler
    and nvcc (CMAKE_CXX_STANDARD, CMAKE_CUDA_STANDARD); if it is high enough, include the header.
  example:
    - 'plan.cu(2): error: namespace "std" has no member "optional"'
    - 'plan.cu(1): error: identifier "concept" is undefined'
    - "plan.cpp:2:19: error: 'filesystem' is not a namespace-name"
  counterexample:
    - |
      plan.cpp:2:6: error: 'optional' is not a member of 'std'
      plan.cpp:1:1: note: 'std::optional' is defined in header '<optional>'; did you forget to '#include <optional>'?

- name: newer-library-member
  cause: cxx-standard
  error: |
    (?=.{0,400}?std::(?:\w+::)?(?:basic_|unordered_|multi)?(?:map|set|string))[^\n]{0,400}?no member (?:named )?
      '(try_emplace|insert_or_assign|extract|contains|starts_with|ends_with)'
  advice: >-
    The standard containers have {1} only from C++17 or C++20 on. Raise -std for both the host
    compiler and nvcc (CMAKE_CXX_STANDARD, CMAKE_CUDA_STANDARD).
  example: "plan.cpp:2:38: error: 'class std::map<int, int>' has no member named 'contains'"

- name: cxx11-name-under-cxx98
  cause: cxx-standard
  undeclared: &cxx11-names |
    std::(?:(?:shared|unique|weak)_ptr|make_shared|to_string|sto[dfil]\w?|move|forward|function|tuple|array
      |unordered_\w+|thread|mutex|atomic|chrono|enable_if|is_\w+|mt19937\w*|begin|end)|static_assert|decltype
  near: -std=(?:c|gnu)\+\+(?:98|03)
  advice: &cxx11 >-
    {1} belongs to C++11, and the code is compiled as C++98, which is the default of gcc 5 and
    older. Pass -std=c++11 or later to both the host compiler and nvcc.
  example: |
    nvcc -std=c++03 -c plan.cu
    plan.cu(2): error: namespace "std" has no member "shared_ptr"

- name: cxx11-name-under-old-default
  cause: cxx-standard
  undeclared: *cxx11-names
  gcc-below: '6'
  near: \A(?!.*-std=(?:c|gnu)\+\+(?:0x|1))
  advice: *cxx11
  example: |
    gcc version 5.4.0
    plan.cpp:2:20: error: 'to_string' is not a member of 'std'

- name: newer-syntax
  cause: cxx-standard
  error: |
    'auto' function requires a trailing return type
    'auto' is not allowed here.{0,120}\]\s?\((?:const )?auto
    (?:constexpr if statements|structured bindings|fold expressions|inline variables) (?:are|is) a
    '[^']+' function uses 'auto' type specifier without trailing
    use of 'auto' in (?:lambda )?parameter declaration
    (?:expected a '\('|expected '\(' before 'constexpr').{0,80}if constexpr
    expected [^\n]{0,80}.{0,160}\bstd::is_\w+_v<
    a constexpr function must contain exactly one return|statement may not appear in a constexpr
    body of '?constexpr'? function .{0,400}not a return-statement
    range-based 'for' loops are not allowed|in C\+\+98 |'for' loop initial declarations are only
    [^\n]{0,200}(?:in C\+\+98 mode|\[-W(?:error=|error,-W)c\+\+\d\w-extensions\])
    'auto' (?:parameter not permitted|not allowed in (?:lambda parameter|function prototype))
    'auto' is not allowed here.{0,120}(?:template ?< ?auto|[(,] ?(?:const )?auto\b)
    '>>' should be '> >'|(?:a )?space (?:is )?required between (?:consecutive|adjacent)
    explicit type is missing.{0,100}\bauto\b
    '(\w+)' does not name a type.{0,100}\bauto ?&? ?\1 ?[=:]
    statement not allowed in constexpr function|a lambda is not allowed in a constant expression
    (?:the type|constexpr variable cannot have non-literal type) '(?:const ?)?[<(]lambda
    '\w+' is not a function or static data member.{0,120}constexpr
    (?:argument list for class template|use of class template|missing template arguments before)
      .{0,120}std::(?:pair|tuple|array|lock_guard|unique_lock)(?:'| \w+[({])
    (?:expected|declaration of|an operator name|'operator<=').{0,160}(?:operator ?<=>|using enum)
    (?:expected|C\+\+ requires a type|this declaration has no).{0,160}(?:> requires\b|decltype\(auto\))
    (?:use of undeclared identifier 'std'|qualified name is not allowed).{0,160}
      std::(?:optional|variant|any|string_view|filesystem|span|integral)\b
    (?:expected an identifier|qualified name is not allowed).{0,40}(?:\bnamespace \w+::\w+ ?\{|auto ?&{0,2} ?\[\w+,)
    '= default' can only appear on.{0,260}operator ?(?:==|<=>)
    expected (?:nested-name-specifier before '(\w+)'.{0,80}using \1 ?=|',' or '\.\.\.' before '&&')
    (?:expected constructor|C\+\+ requires a type|this declaration has no).{0,160}\bstatic_assert ?\(
    expected namespace name.{0,80}std::\w*literals
  advice: >-
    This syntax belongs to a later standard than the one in use. Raise -std for both the host
    compiler and nvcc (CMAKE_CXX_STANDARD, CMAKE_CUDA_STANDARD).
  example:
    - 'plan.cu(1): error: "auto" function requires a trailing return type'
    - "plan.cpp:2:28: error: '>>' should be '> >' within a nested template argument list"
    - |
      plan.cu(1): error: explicit type is missing ("int" assumed)
        auto n = count();
