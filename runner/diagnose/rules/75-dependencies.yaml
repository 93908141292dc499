# A build system, or Python, does not find something that the project depends on.

- name: cmake-finds-no-driver-library
  cause: library-not-found
  text: |
    variables are used in this project, but they are set to NOTFOUND.{0,120}?files: CUDA_(CUDA)_LIBRARY
  lacks: package {1}
  advice: >-
    CMake found no libcuda, which comes with the driver. To build without one, add the toolkit's
    lib64/stubs to CMAKE_LIBRARY_PATH.
  example: |
    CMake Error: The following variables are used in this project, but they are set to NOTFOUND.
    Please set them or make sure they are set and tested correctly in the CMake files:
    CUDA_CUDA_LIBRARY (ADVANCED)

- name: cmake-finds-another-version
  cause: library-not-found
  text: |
    Could not find a configuration file for package '([\w-]+)' that is compatible with requested version '(\d+)[\d.]*'
    Could not find a configuration file for package '([\w-]+)' that exactly matches requested version '([\d.]+)'
    (?-i)Could NOT find (?!CUDA)([\w-]+) \(missing[^)]*\) \(Required is exact version '([\d.]+)'
    (?-i)Could NOT find (?!CUDA)([\w-]+): Found unsuitable version '[^']*', but required is exact version '([\d.]+)'
  before: &in-cmake-error |
    CMake Error(?:(?!CMake Warning|-- ).)*
  lacks: package {1}={2}
  advice: >-
    The project asks for version {2} of {1}, and CMake did not find that one. Install it, or add its
    prefix to CMAKE_PREFIX_PATH; in a sweep, build.packages can add it.
  example: |
    CMake Error at CMakeLists.txt:3 (find_package):
      Could not find a configuration file for package "Catch2" that is compatible
      with requested version "2.13".

- name: cmake-finds-no-package
  cause: library-not-found
  text: |
    (?-i)Could NOT find (?!Git\b|PythonInterp|Python\d?\b|PkgConfig)([\w-]+)(?: \(missing|: Found unsuitable|[ ,])
    Could not find a package configuration file provided by '([^']+)'
    Could not find a configuration file for package '([^']+)'
    asked CMake to find a package configuration file provided by '([^']+)'(?!.{0,200}?Could not find a)
    file STRINGS file '/(?!cusweep/)[^']*?([\w.+-]+\.h)' cannot be read
    Unable to find the requested (Boost) libraries
    variables are used in this project, but they are set to NOTFOUND.{0,120}?files: (?:CUDA_)?([a-z0-9]+)_
    variables are used in this project, but they are set to NOTFOUND.{0,120}?files: (?:lib)?([a-z0-9]+)\s
    variables are used in this project, but they are set to NOTFOUND
    Could not find \w+ using the following (?:names|files): (?:lib)?(\w[\w./+-]*)
    required packages were not found: - ([\w.+-]+)
    None of the required '([\w.+-]+)[^']*' found
    Found unsuitable (Qt) version
    A required library with (BLAS|LAPACK) API not found
    file failed to open for reading \(No such file or directory\): (?!/cusweep/)\S*?(?:/include|NOTFOUND)\S*/([\w.+-]+\.h)\b
    By not providing 'Find([\w-]+)\.cmake' in CMAKE_MODULE_PATH(?!.{0,200}?CMake did not)
  before: *in-cmake-error
  lacks: package {1}
  advice: &package >-
    The build did not find a library that the project requires[[: {1}]]. Install its development
    package, or add its prefix to CMAKE_PREFIX_PATH or PKG_CONFIG_PATH; in a sweep, build.packages can add it.
  example:
    - |
      CMake Error at FindPackageHandleStandardArgs.cmake:230 (message):
        Could NOT find ZLIB (missing: ZLIB_LIBRARY ZLIB_INCLUDE_DIR)
    - |
      CMake Error at FindPkgConfig.cmake:894 (message):
        None of the required 'lua;lua5.4' found
    - |
      CMake Error at FindTiles.cmake:9 (file):
        file failed to open for reading (No such file or directory):
          /opt/tiles/include/version.h
    - |
      CMake Error at CMakeLists.txt:5 (find_package):
        By not providing "FindTiles.cmake" in CMAKE_MODULE_PATH this project has
    - |
      CMake Error at engine/tensor/back_ends/tiled_arrays/kernels/CMakeLists.txt:4 (find_package):
        By not providing "FindTiledArrays.cmake" in CMAKE_MODULE_PATH this project
        has asked CMake to find a package configuration file provided by
        "TiledArrays", but CMake did not find one.
        Could not find a package configuration file provided by "TiledArrays"

# With "-- " in front, or under a warning, CMake goes on.
- name: cmake-complaint-alone
  cause: library-not-found
  weight: weak
  text: |
    (?-i)Could NOT find (?!CUDA|Git\b|Python|PkgConfig)([\w-]+) \(missing
    asked CMake to find a package configuration file provided by '([^']+)'
    Could not find a package configuration file provided by '([^']+)'
  near: |
    \A(?!.*(?:CMake (?:Warning|Error)|-- ))
    \A(?!.*CMake (?:Warning|Error)).*errors occurred!
  before: |
    (?<!--\s)
  advice: *package
  example:
    - 'Could NOT find ZLIB (missing: ZLIB_LIBRARY)'
    - 'Could not find a package configuration file provided by "Tiles" with any of'
    - |
      Could not find a package configuration file provided by "Tiles" with any of
      -- Configuring incomplete, errors occurred!
  counterexample:
    - '-- Could NOT find ZLIB (missing: ZLIB_LIBRARY)'
    - |
      -- Could NOT find ZLIB (missing: ZLIB_LIBRARY)
      -- Configuring incomplete, errors occurred!

- name: cmake-variable-listed-alone
  cause: library-not-found
  weight: weak
  text: |
    \(ADVANCED\) (?:linked by target|used as include directory)
  before: |
    (?<![\w])(?:CUDA_)?([a-z0-9]+)_\w+\s
  advice: *package
  example: |
    CUDA_cufft_LIBRARY (ADVANCED)
        linked by target "tiles" in directory /src

- name: python-finds-no-variable
  cause: library-not-found
  weight: tentative
  text: |
    (?-i)KeyError: '((?!CUDA|CONDA)([A-Z][A-Z0-9]+)_(?:PATH|HOME|ROOT|DIR))'
  before: |
    (?:raise KeyError\(key\) from None|<frozen os>', line \d+, in __getitem__)\s
  lacks: package {2}
  advice: The script reads the variable {1}, which is not set. Set it to the folder that has {2}.
  example: |
    raise KeyError(key) from None
    KeyError: 'CUTLASS_PATH'

- name: cmake-finds-no-vcpkg
  cause: dependency-missing
  text: |
    Could not find toolchain file: '?\S*vcpkg\.cmake
  advice: >-
    The project takes its libraries from vcpkg, which is not there. Set VCPKG_ROOT or check out the
    submodule that has it; or leave its toolchain file out, and install the libraries otherwise.
  example: 'Could not find toolchain file: /scripts/buildsystems/vcpkg.cmake'

- name: cmake-finds-no-conan
  cause: dependency-missing
  text: |
    include could not find (?:load|requested) file: \S*conanbuildinfo\.cmake
    Unknown CMake command 'conan_basic_setup'
  advice: >-
    The project takes its libraries from Conan 1. Run `conan install` for the build folder before
    CMake.
  example: 'Unknown CMake command "conan_basic_setup".'

- name: cmake-finds-no-module
  cause: library-not-found
  text: |
    include could not find (?:load|requested) file: ([\w-]+)(?=\s|$)
  before: *in-cmake-error
  lacks: script {1}
  advice: >-
    CMake has no module {1}. Install or download the package that brings it and add its folder to
    CMAKE_MODULE_PATH, or check out the submodules. If it is one of CMake's own, use a newer CMake.
  example: |
    CMake Error at CMakeLists.txt:9 (include):
      include could not find requested file:
        tiles-helpers

- name: cmake-package-incomplete
  cause: library-not-found
  text: |
    Imported target '([^']+)' includes non-existent path
    The imported target '([^']+)' references the file
  advice: >-
    The package that defines {1} names a file or folder that is not there. Install the rest of it, or
    point CMake at a whole copy with its _DIR variable, in a fresh build folder.
  example: 'Imported target "Tiles::core" includes non-existent path "/opt/tiles/include"'

- name: cmake-package-unfit
  cause: library-not-found
  weight: tentative
  text: |
    but it set (\w+)_FOUND to FALSE
  near: CMake Error at [^\n]*\(find_package\)
  lacks: package {1}
  advice: CMake found {1}, but not in the form that the project asks for. The lines below give its reason.
  example: |
    CMake Error at BoostConfig.cmake:141 (find_package):
      Found package configuration file: a-config.cmake but it set boost_regex_FOUND to FALSE

- name: autoconf-macro-missing
  cause: tool-missing
  text: |
    possibly undefined macro: (\w+)
  lacks: macro {1}
  advice: >-
    autoconf lacks {1}, or a macro around it. Install the package whose .m4 file has it, most often
    pkg-config, libtool, autoconf-archive or a library's development package.
  example: 'configure.ac:9: error: possibly undefined macro: AC_PROG_LIBTOOL'

# autoconf copies a macro that it does not know into the script.
- name: macro-left-in-configure
  cause: tool-missing
  text: |
    syntax error near unexpected token [^\n]{1,80}? \S*configure: line \d+: ?' ?((?-i)[A-Z][A-Z0-9]*_[A-Z0-9_]+)\(
  lacks: macro {1}
  advice: >-
    autoconf did not know {1} when it wrote configure. Install the package whose .m4 file has it, most
    often pkg-config, autoconf-archive or a library's development package, and run autoreconf -fi.
  example: |
    ./configure: line 90: syntax error near unexpected token `ZLIB,'
    ./configure: line 90: `PKG_CHECK_MODULES(ZLIB, zlib)'

- name: cmake-finds-no-python
  cause: library-not-found
  text: |
    Could NOT find Python\d? \(missing:[^)]*(NumPy)
    Could NOT find (?=(Python))
  before: *in-cmake-error
  lacks: package {1}
  advice: >-
    CMake did not find the {1} that the project requires, or its headers. Install them (python3-dev),
    or name the interpreter with -DPython_EXECUTABLE.
  example: |
    CMake Error at FindPackageHandleStandardArgs.cmake:230 (message):
      Could NOT find Python3 (missing: Python3_INCLUDE_DIRS Development)

- name: pkg-config-finds-no-package
  cause: library-not-found
  text: |
    No package '([\w.+-]+)' found
    Package '([\w.+-]+)'(?:, required by '[^']+',)? not found
  near: required package was not found|Package requirements \(
  lacks: package {1}
  advice: *package
  example: |
    configure: error: Package requirements (zlib) were not met:
    No package 'zlib' found

- name: pkg-config-finds-old-package
  cause: library-not-found
  text: |
    Package dependency requirement '([\w.+-]+) (>=?) ([\d.]+)' could not be satisfied
    Requested '([\w.+-]+) (>=?) ([\d.]+)' but version of
  near: required packages? (?:was|were) not found|Package requirements \(
  lacks: package {1}{2}{3}
  advice: >-
    The project requires {1} {2} {3}, and pkg-config finds an older one. Install a newer one, and put
    its folder first in PKG_CONFIG_PATH; in a sweep, build.packages can add it.
  example: |
    configure: error: Package requirements (zlib >= 1.3) were not met:
    Requested 'zlib >= 1.3' but version of zlib is 1.2.11

# A Makefile mostly goes on, and the compiler then misses the header.
- name: pkg-config-called-in-vain
  cause: library-not-found
  weight: hint
  text: |
    Package ([\w.+-]+) was not found in the pkg-config search path
  near: |
    (?:' found|' not found|', not found) (?:\S*make\S* \*\*\*|\S+ \*\*\*|Traceback|error:)
  lacks: package {1}
  advice: *package
  example: |
    Package fftw3 was not found in the pkg-config search path.
    No package 'fftw3' found
    make: *** [Makefile:2: flags] Error 1
  counterexample: 'Package fftw3 was not found in the pkg-config search path.'

- name: meson-finds-no-package
  cause: library-not-found
  text: |
    ERROR: Dependency '([\w.+-]+)' not found
    ERROR: Dependency lookup for ([\w.+-]+) with method (?!'pkg-?config' failed: Pkg-config (?:binary )?for)
    ERROR: \S+ (?:shared or static |static )?library '([\w.+-]+)' not found
  lacks: package {1}
  advice: *package
  example: 'meson.build:3:0: ERROR: Dependency "eigen3" not found, tried pkgconfig and cmake'

- name: meson-finds-no-header
  cause: library-not-found
  text: |
    ERROR: \S+ header '([\w./+-]+)' not (?:found|usable)
  lacks: header {1}
  advice: &header >-
    The build looked for {1} and did not find it. Install the development package that has it, or add
    its folder to CPATH; in a sweep, build.packages can add it.
  example: "meson.build:3:3: ERROR: C header 'numa.h' not usable"

- name: system-header-missing
  cause: missing-header
  text: |
    No rule to make target '/(?:usr|opt)/[^']*?include/([\w./+-]+\.(?:h|hpp))', needed by
    ninja: error: '/(?:usr|opt)/[^']*?include/([\w./+-]+\.(?:h|hpp))', needed by
  lacks: header {1}
  advice: >-
    The build depends on the system's {1}, which is not there. Install its package or, if it has moved
    with an upgrade, build from clean.
  example: "make: *** No rule to make target '/usr/include/numa.h', needed by 'pin.o'.  Stop."

- name: system-folder-missing
  cause: library-not-found
  text: |
    \*\*\* (/(?:lib|usr|opt)/[^\s:]+): No such file or directory
  lacks: package {1}
  advice: The build wants to work in {1}, which this machine does not have. Install what brings it.
  example: 'make[2]: *** /lib/modules/6.1.0/build: No such file or directory.  Stop.'

- name: cmake-finds-no-target
  cause: library-not-found
  text: |
    links to:? (?:target )?'?(CUDA::(\w+))'? but the target was not found
    links to:? (?:target )?'?((\w+)::\w+)'? but the target was not found
    link interface of target '[^']+' contains: (CUDA::(\w+)) but the target was not found
    link interface of target '[^']+' contains: ((\w+)::\w+) but the target was not found
    called with non-existent target '(CUDA::(\w+))'
    called with non-existent target '((\w+)::\w+)'
  lacks: target {2}
  advice: >-
    The project links to {1}, which no package has defined. Install that library's development
    package, and see that find_package is called for it. The CUDA:: targets come from
    find_package(CUDAToolkit), which needs CMake 3.17.
  example:
    - 'Target "tiles" links to target "CUDA::cufft" but the target was not found.'
    - 'The link interface of target "tiles" contains: MPI::MPI_C but the target was not found.'
    - 'get_target_property() called with non-existent target "TBB::tbb".'

- name: pkg-resources-removed
  cause: api-removed
  weight: tentative
  text: |
    No module named 'pkg_resources'
    cannot import name 'packaging' from 'pkg_resources'
  lacks: module pkg_resources
  advice: >-
    The project imports from pkg_resources, which newer versions of setuptools have cut down and then
    dropped. Build with an older setuptools (pip's --no-build-isolation uses yours), or port it to packaging.
  example: "ModuleNotFoundError: No module named 'pkg_resources'"

- name: standard-module-removed
  cause: api-removed
  weight: tentative
  text: |
    No module named '(imp|cgi|asyncore|pipes)'
  advice: Newer versions of Python no longer have {1}. Update the package that imports it, or build with Python 3.11.
  example: "ModuleNotFoundError: No module named 'imp'"

- name: extension-not-built
  cause: library-not-found
  weight: tentative
  text: |
    No module named '([\w.]*(?:\._\w+|_(?:cuda|ext|plugin|ops|C|cpp|kernels?|backend))|_\w+)'
    cannot import name '(_C|_ext|_\w*cuda\w*)' from (?!'torch)
    NameError: name '(_C|_ext|\w+_(?:cuda|ext)(?<!use_cuda|is_cuda|has_cuda|with_cuda|build_ext|file_ext))' is not defined
    No module named (?<=Error: No module named )([\w.]*(?:\._\w+|_(?:cuda|ext|plugin))|_\w+)\b
    cannot import name '?(_C|_ext|_backend|(?!(?:is|has|use|get|to|with)_)\w+_(?:cuda|ext|gpu)(?<!build_ext|_cuda_ext))\b(?!'? from '(?:torch|setuptools|distutils))
    NameError: name '(\w+_cuda_\w+)' is not defined(?<!_cuda_version' is not defined|_cuda_home' is not defined)
    No module named '([\w.]*\._\w+) ?$
  advice: >-
    {1} looks like a compiled extension, which was never built for this Python. Build and install the
    project (pip install -v .) and read that build's log; do not run it from the source folder. If
    torch builds it on first use, clear ~/.cache/torch_extensions.
  example:
    - "ModuleNotFoundError: No module named 'tiles._C'"
    - "ImportError: cannot import name '_C' from 'tiles'"
    - "NameError: name 'tiles_ext' is not defined"
    - 'ImportError: No module named _tiles'
    - 'ImportError: cannot import name tiles_cuda'
    - "NameError: name 'tiles_cuda_64' is not defined"
    - "No module named 'tiles._ext"
  counterexample:
    - "NameError: name 'build_ext' is not defined"
    - "ImportError: cannot import name 'is_cuda' from 'tiles'"

- name: extension-folder-empty
  cause: library-not-found
  weight: tentative
  text: |
    ImportError: cannot import name '?(\w+)
  before: |
    from [\w.]*\b_ext import [\w, ]+\s
  advice: The package _ext lacks {1}, which the project's build makes. Run that build, and read its log.
  example: |
    from ._ext import tiles
    ImportError: cannot import name 'tiles'

- name: script-finds-no-extension
  cause: library-not-found
  weight: hint
  error: |
    [^\n]{0,60}?\b(?:kernels?|extensions?|ops|operators) (?:could not be|cannot be|(?:is|are|was|were) not) (?:loaded|imported|installed|found)
    (?:failed to|could not|cannot|unable to) (?:load|import) (?:the )?(?:\w+ ){0,2}(?:CUDA|C\+\+|compiled) (?:kernels?|extensions?|ops|operators)
    (?:failed to|could not|cannot|unable to) import (?:the )?[\w.]+ (?:module|extension)\b
  advice: >-
    The program cannot load its compiled part. Import that module by hand to see why, and build it
    for this Python and torch (pip install -v .).
  example:
    - 'AssertionError: the tile kernels could not be loaded'
    - 'ImportError: Failed to import the tiles extension'

- name: script-wants-other-package
  cause: library-not-found
  weight: hint
  error: |
    [^\n]{0,60}?\b(?:requires?|needs?) (?:at least )?((?:Py)?Torch\w*|Python|NumPy|TensorFlow|Cython) ?(?:version )?(?:[><=]=?|v?\d)
    ((?:Py)?Torch\w*|Python|NumPy|TensorFlow|Cython)(?: version)? ?(?:[><=]=? ?)?[\d.]+\+? (?:or \w+ )?(?:is )?(?:required|needed)
    [^\n]{0,120}?\bplease install '?(?!CUDA|nvcc|gcc|g\+\+|clang|cmake|ninja|driver)([\w-]+) ?[><=]=
  advice: The project's own check wants another version of {1}. Install one that it names.
  example:
    - 'AssertionError: tiles requires PyTorch >= 2.1'
    - 'RuntimeError: Python 3.9 or later is required'
    - 'AssertionError: this version does not fit. Please install tiles>=0.3'

- name: python-package-missing
  cause: library-not-found
  weight: tentative
  text: |
    No module named '([\w.]+)'
    No module named (?<=Error: No module named )(?!pkg_resources|_)([\w.]*\w)
    ModuleNotFoundError: (\w+) (?:is |was )?not (?:found|installed)
    BackendUnavailable: Cannot import '(\w+)
    No module named (?<=python: No module named |python\d: No module named |python3\.\d: No module named |python3\.\d\d: No module named )([\w.]*\w)
    No package metadata was found for ([\w.-]*\w)
    DistributionNotFound: The '([\w.-]+)[^']*' distribution was not found
    is missing modules: ([\w.]*\w)
    Some build dependencies for \S+ are missing: '([\w.-]+)
    Missing dependencies: (?<=ERROR Missing dependencies: )([\w.-]*\w)
    No module named (?<=Error: No module named )'([\w.]*\w) ?$
  lacks: module {1}
  advice: &module >-
    The project imports {1}, which this Python does not have. Install it; if it is installed, pass
    --no-build-isolation so that pip lets the build see it.
  example:
    - "ModuleNotFoundError: No module named 'torch'"
    - 'ImportError: No module named numpy'
    - '/usr/bin/python3: No module named build'
    - 'importlib.metadata.PackageNotFoundError: No package metadata was found for torch'
    - 'meson.build:2:17: ERROR: python is missing modules: numpy'
    - "ERROR: Some build dependencies for file:///src are missing: 'cython>=3'."
    - "ModuleNotFoundError: No module named 'torch"

- name: script-wants-torch
  cause: library-not-found
  weight: hint
  text: |
    requires (?:Py)?(Torch) to\b
    install (?:Py)?(Torch) (?:first|before|and try)
    PyTorch (?:is|was) (?:required|not (?:found|installed))
    Unable to import (torch)\b
    ensure that.{0,60}?\b(?:Py)?(Torch) (?:is )?installed
    make sure.{0,60}?\b(?:Py)?(Torch) (?:is )?installed
  lacks: module torch
  advice: >-
    The build does not see torch. Install torch first; if it is installed, pass --no-build-isolation so
    that pip lets the build see it.
  example: |
    error: subprocess-exited-with-error
    tiles requires PyTorch to build

- name: requirement-not-offered
  cause: library-not-found
  weight: weak
  text: |
    No matching distribution found for ([\w.-]+)
    Could not find a version that satisfies the requirement ([\w.-]+)
    Could not find suitable distribution for Requirement\.parse\('([\w.-]+)
    Package '([\w.-]+)' requires a different Python
  unless: after connection broken by
  advice: >-
    The index has no version of {1} that the project asks for and that fits this Python. Use another
    Python or index, or relax the requirement.
  example: 'ERROR: No matching distribution found for torch==1.4.0'
