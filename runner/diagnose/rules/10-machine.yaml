# The machine's troubles. In a sweep these give `error`, so no pattern here may match what a
# project can cause by its own code.

- name: disk-full
  cause: disk-full
  weight: decisive
  text: |
    No space left on device
    Disk quota exceeded
    not enough space on the disk
    not enough space in the file system
    Errno 28\]
    (?-i)ENOSPC: no
    don't have enough free space in
    Not enough (?:free )?disk space
    database or disk is full
    Auf dem Gerät ist kein Speicherplatz
    Aucun espace disponible sur le
    设备上没有空间
    insufficient disk space
    invalid file or disk full
    File size limit exceeded
    Wrote only \d+ of \d+ bytes
    Cannot write: File too large
    Errno 27\] File too large
    write error \(disk full\?\)
    (?-i)died due to signal 25\b
    No queda espacio en el dispositivo
    Spazio esaurito sul device
    Não há espaço disponível no dispositivo
    На устройстве не осталось свободного места
    デバイスに空き領域がありません
    超出磁盘限额
    磁盘空间不足
  before: (?<!#error )(?<!#error ')
  advice: >-
    A disk or a quota filled up. Free space under the build folder and under TMPDIR, where nvcc
    and pip keep large temporary files, or point TMPDIR at a larger disk.
  example:
    - 'tile.cpp:90:1: fatal error: error writing to /tmp/ccA1b2C3.s: No space left on device'
    - 'OSError: [Errno 122] Disk quota exceeded'
    - 'tar: data/table.bin: Wrote only 3584 of 10240 bytes'
    - 'LINK : fatal error LNK1180: insufficient disk space to complete link'

- name: temporary-file-unwritten
  cause: disk-full
  weight: tentative
  text: |
    fatal : Could not write file '\S*tmpxft
    fatal : Internal error: writing file
  advice: nvcc could not write a temporary file. See whether TMPDIR is full, or point it at a larger disk.
  example: "fatbinary fatal   : Could not write file '/tmp/tmpxft_0000a1_00000000-2_tile.fatbin.c'"

- name: compiler-killed
  cause: out-of-memory
  text: |
    Killed signal terminated program
    internal compiler error: (?:Killed|Getötet|Processus arrêté)
    (?-i)Killed \(program
    died due to signal 9\b
    terminated with signal 9\b
    unable to execute command: Killed
    \*\*\* \[[^\]]{1,400}\] Killed\b
    已杀死(?= ?(?:signal|信号|\(program|\(程序))
    Signal Getötet hat Programm
    died with <Signals\.SIGKILL
    terminated by signal 9\b
    signal: 9, SIGKILL
    fatal error: (?:Getötet|Processus arrêté|Terminado \(killed\)|Ucciso|Morto|Убито|強制終了|죽었음) signal
  advice: >-
    The compiler was killed by SIGKILL, which is how Linux answers a lack of memory. Run fewer
    compilers at once (MAX_JOBS=2, make -j2, nvcc --threads 1), build fewer targets together, or
    give the machine or container more memory.
  example:
    - 'g++: fatal error: Killed signal terminated program cc1plus'
    - "nvcc error   : 'ptxas' died due to signal 9 (Kill signal)"
    - 'collect2: fatal error: ld terminated with signal 9 [Killed]'
    - "error: command '/usr/bin/gcc' terminated by signal 9"

- name: gpu-memory-exhausted
  cause: out-of-memory
  text: |
    CUDA out of memory
    CUDA (?:runtime )?error(?: \(2\))? ?: out of memory
    (?-i)CUDA_ERROR_OUT_OF_MEMORY\b
    (?-i)cudaErrorMemoryAllocation\)
    (?-i)CUBLAS_STATUS_ALLOC_FAILED when
  advice: >-
    The GPU's memory ran out. See with nvidia-smi whether another process holds it, or use smaller
    inputs.
  example: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'

- name: memory-exhausted
  cause: out-of-memory
  weight: decisive
  text: |
    virtual memory exhausted
    out of memory allocating \d
    Cannot allocate memory(?! in static TLS)
    memory exhausted
    error ?: out of memory
    fatal ?: Memory allocation failure
    out of heap space
    Out of memory: Kill
    (?-i)OOMKilled(?!'?: false)
    oom-kill event
    oom_kill event
    Exceeded (?:job|step) memory limit
    throwing an instance of 'std::bad_alloc'
    (?-i)MemoryError(?::|$)
    The paging file is too small
    ran out of memory
    what\(\): std::bad_alloc
    (?-i)MemoryError(?= (?:\[end of|note:|error:|ERROR:))
    error C(?:1076|3859|1002):
    error LNK1102:
    Memory cgroup out of memory
    killed by the (?:cgroup )?(?:OOM|out-of-memory)[- ](?:killer|handler)
    java\.lang\.OutOfMemoryError
    Nicht genügend Hauptspeicher
    虚拟内存耗尽
    无法分配内存
  advice: >-
    A program could not get the memory that it asked for. Run fewer compilers at once (MAX_JOBS,
    make -j), or raise the limit of the machine, container, job or ulimit -v.
  example:
    - 'cc1plus: out of memory allocating 65536 bytes after a total of 20480000 bytes'
    - 'tile.cu(40): catastrophic error: out of memory'
    - 'tile.cpp(88): fatal error C1060: compiler is out of heap space'
    - 'tile.cpp(9): fatal error C1076: compiler limit: internal heap limit reached'

- name: shell-reports-kill
  cause: out-of-memory
  weight: tentative
  text: |
    (?-i)Killed(?<=^Killed|\d Killed)(?!\w)(?! [a-z]+ [a-z]+ )
    (?-i)Killed(?= (?:g?make|ninja|error|ERROR|FAILED|CMake|Traceback|Killed|\[ ?\d|[\w./-]*(?:nvcc|\+\+)))
    signal: killed
    已杀死
  advice: &killed >-
    A process was killed by SIGKILL, which is most often Linux answering a lack of memory; dmesg
    says whether it was. Run fewer compilers at once (MAX_JOBS=2, make -j2) or add memory.
  example: |
    nvcc -c attention.cu -o attention.o
    Killed
    ninja: build stopped: subcommand failed.
  counterexample: 'Workers Killed'

- name: status-of-kill
  cause: out-of-memory
  weight: weak
  text: |
    \] Error 137\b
    exit (?:code|status):? (?:137|-9)\b
    non-zero code: 137\b
    \[code=(?:137|9)\]
    exited with (?:exit |error )?(?:code|status):? (?:137|-9)\b
    error code:? (?:137|-9)\b
    return code:? (?:137|-9)\b
  advice: *killed
  example:
    - 'make: *** [Makefile:20: attention.o] Error 137'
    - 'cmake --build out exited with code: 137'

- name: process-limit-reached
  cause: out-of-memory
  weight: tentative
  text: |
    fork: (?:retry: )?Resource temporarily unavailable
    vfork: Resource temporarily unavailable
    spawnp?: Resource temporarily unavailable
    error: cannot run \S+: Resource temporarily unavailable
    : Too many open files
    sh: \d+: Cannot fork
    run-compiler: \d+: Cannot fork
    Errno 11\] Resource temporarily unavailable
    can't start new thread
    thread_create(?: failed)?: Resource temporarily unavailable
    create (?:a )?thread: Resource temporarily unavailable
    thread creation failed: Resource temporarily unavailable
    cannot open shared object file: Error 24
    Errno 24\] Too many open files
  advice: >-
    The machine would not start another process or open another file. Run fewer jobs at once, or
    raise the limits of the user or container.
  example: 'g++: fatal error: vfork: Resource temporarily unavailable'

- name: stage-not-started
  cause: out-of-memory
  weight: weak
  text: |
    error: nvcc could not start one of its stages
  advice: >-
    nvcc gives no reason when the machine has no process or memory to spare. Run fewer compilers at
    once, or raise the limits of the user or container.
  example: 'error: nvcc could not start one of its stages'

# Where the host compiler did run, it has said what is wrong.
- name: host-compiler-not-run
  cause: tool-missing
  weight: weak
  text: |
    nvcc fatal ?: Failed to preprocess host compiler properties
  unless: |
    (?:gcc|[gc]\+\+|cc1plus|cc1|cc)(?:-[\d.]+)?: (?:fatal )?error
  advice: >-
    nvcc could not run the host compiler. See that it is installed, that TMPDIR has room, and that
    the machine has memory and processes to spare.
  example: 'nvcc fatal   : Failed to preprocess host compiler properties.'
  counterexample: |
    g++: error: something that no rule knows
    nvcc fatal   : Failed to preprocess host compiler properties.

- name: job-timed-out
  cause: timeout
  text: |
    CANCELLED AT \S+ DUE TO TIME LIMIT
    has exceeded the maximum execution time
    execution took longer than \d
    Too long with no output \(exceeded
    No output has been received in the last
    exceeded the maximum time limit for jobs
    Build timed out \(after
    subprocess\.TimeoutExpired:
    CPU time limit exceeded
    (?-i)died due to signal 24\b
  advice: >-
    The job reached its time limit. Raise the limit, build fewer targets, or keep a compiler cache
    between jobs.
  example: 'slurmstepd: error: *** JOB 41 ON n1 CANCELLED AT 2025-01-02T03:04:05 DUE TO TIME LIMIT ***'

- name: worker-lost
  cause: worker-lost
  text: |
    DUE TO (?:NODE FAILURE|PREEMPTION)
    runner has received a shutdown signal
    lost communication with the server
    We stopped hearing from agent
  advice: The machine that ran the job went away. That says nothing about the project; run it again.
  example: 'slurmstepd: error: *** JOB 41 ON n1 CANCELLED AT 2025-01-02T03:04:05 DUE TO NODE FAILURE ***'

- name: build-machinery-failed
  cause: worker-lost
  text: |
    (?-i)bwrap: (?:Can't |Creating |setting up |No permissions )
    (?-i)ccache: error: [Ff]ailed to (?:create|open|write)
  unless: |
    No space left on device
    Disk quota exceeded
  advice: >-
    The sandbox or the compiler cache could not work on this machine. That says nothing about the
    project. Mend what the line names, or build without that tool.
  example:
    - "bwrap: Can't mount proc on /newroot/proc: Operation not permitted"
    - 'ccache: error: Failed to create directory /cache/tmp: Permission denied'
  counterexample: "bwrap: Can't create file at /cusweep/cuda/real: No space left on device"

- name: storage-lost
  cause: worker-lost
  weight: tentative
  text: |
    : Stale (?:NFS )?file handle
    : Input/output error
    : Transport endpoint is not connected
  advice: The file system under the build failed. That says nothing about the project; run it again.
  example: 'cc1plus: fatal error: closing obj/tile.s: Stale file handle'

- name: package-unavailable
  cause: toolchain-unavailable
  text: |
    (?-i)PackagesNotFoundError:
    (?-i)ResolvePackageNotFound:
    Could not solve for environment specs
    Unable to locate package (?:cuda|g\+\+|gcc|nvidia)
    Package '(?:cuda|g\+\+|gcc)\S*' has no installation candidate
    manifest for \S+ not found
    No package (?:cuda|devtoolset|gcc)\S* available
  advice: >-
    The package manager does not offer this version. Choose one that it lists, or install the
    toolchain another way and say where it is.
  example: 'E: Unable to locate package g++-6'

- name: network-unreachable
  cause: network-blocked
  weight: tentative
  text: |
    Could not resolve (?:host|proxy)
    Couldn't resolve host
    Could not resolve '
    Temporary failure (?:in name resolution|resolving)
    unable to resolve host address
    Network is unreachable
    Name or service not known
    Failed to connect to \S+ port
    Couldn't connect to server
    (?-i)CondaHTTPError: HTTP 000
    urlopen error (?:timed out|\[Errno (?:110|111|113)\])
    Remote end closed connection without response
    Failed to clone repository: '
    Each download failed!
    Failed to connect to \S+ (?:after|:)
    wrap-based subproject downloading is disabled
    fatal: unable to connect to \S+:
    fatal: unable to access '[^']+': (?:gnutls|GnuTLS|OpenSSL|SSL connect|Recv failure|Empty reply|(?:Connection|Operation) timed out)
    Connecting to \S+ ?(?:\(\S+\)\S* )?(?<=\.\.\. )failed: (?:Connection (?:refused|timed out)|No route to host)
    tcp connect error\b
    dns error: failed to lookup address
    dial tcp\b[^\n]{0,120}?(?:no such host|i/o timeout|connection refused)
    java\.net\.UnknownHostException
    No address associated with hostname
    connect to host \S+ port \d+: (?:Connection (?:refused|timed out)|No route)
  unless: |
    Retrying \(Retry
  advice: &network >-
    The build tried to download something and could not reach the network. Fetch it beforehand,
    check the proxy, or in a sweep download it in build.fetch, or set build.network to true.
  example:
    - "fatal: unable to access 'https://example.org/cutlass.git/': Could not resolve host: example.org"
    - "fatal: unable to access 'https://example.org/cutlass.git/': Recv failure: Connection reset by peer"
    - 'Connecting to example.org (example.org)|192.0.2.1|:443... failed: Connection timed out.'
    - |
      error: Request failed after 3 retries
        cause: tcp connect error
    - 'ssh: connect to host example.org port 22: Connection timed out'
  counterexample: "fatal: unable to access 'https://example.org/gone.git/': The requested URL returned error: 404"

# Projects download CPM itself with file(DOWNLOAD), which leaves an empty file where it fails.
- name: cpm-not-downloaded
  cause: network-blocked
  text: |
    Unknown CMake command 'CPM(?:Add|Find)Package'
  advice: *network
  example: 'Unknown CMake command "CPMAddPackage".'

# pip retries, and may then succeed from its cache or another index.
- name: download-retried
  cause: network-blocked
  weight: weak
  text: |
    after connection broken by '(?:NewConnection|ConnectTimeout|Proxy|ReadTimeout|NameResolution)
  advice: *network
  example: |
    WARNING: Retrying (Retry(total=0)) after connection broken by 'NewConnectionError(...)': /simple/wheel/
    ERROR: No matching distribution found for wheel

- name: driver-older-than-runtime
  cause: driver-too-old
  text: &old-driver |
    driver version is insufficient for CUDA runtime
    NVIDIA driver on your system is too old
    (?-i)cudaErrorInsufficientDriver\b(?!:? return)
    (?-i)CUDA_ERROR_(?:SYSTEM_DRIVER_MISMATCH|COMPAT_NOT_SUPPORTED_ON_DEVICE)
    (?-i)cudaErrorCallRequiresNewerDriver
    API call is not supported in the installed CUDA driver
    forward compatibility was attempted on non supported HW
    unsupported display driver ?/ ?cuda driver combination
    Driver/library version mismatch
    unsatisfied condition: cuda ?>=
    driver (?:version )?is too old
    cudaGetDeviceCount(?:\(\))? returned 35\b
    CUDA (?:runtime )?error:? \(?35\b
    requires a newer (?:NVIDIA |CUDA )?driver
    CUDA driver (?:version )?is insufficient
    insufficient (?:CUDA |NVIDIA )?driver
    (?-i)CUDA_ERROR_(?:INSUFFICIENT_DRIVER|CALL_REQUIRES_NEWER_DRIVER)
    (?-i)cudaError(?:SystemDriverMismatch|CompatNotSupportedOnDevice)
    CUDA initialization failure with error:? 35\b
    CUDA (?:failure|error code|status)[:= ]+(?:35|80[34])\b
    driver (?:\(?[\d.]+\)? )?(?:does not|doesn't) support (?:the required|this (?:version of )?CUDA|CUDA \d)
    minimum required (?:NVIDIA |CUDA )?driver
    requires (?:NVIDIA |CUDA )?driver (?:version |release )?(?:>= ?\d|[\d.]+ or (?:later|newer|higher))
    built for NVIDIA driver release [\d.]+ or later, but
    kernel version [\d.]+ does not match DSO version
  unless: |
    Warning: CUDA initialization
  advice: &driver >-
    The NVIDIA driver is older than the CUDA runtime[[ {cuda}]] that the program uses, or is not
    loaded. Update the driver, or use a build for the CUDA version that nvidia-smi shows.
  example:
    - 'CUDA error: CUDA driver version is insufficient for CUDA runtime version'
    - '[TRT] CUDA initialization failure with error: 35'

# torch only warns, and then carries on without the GPU, which a build does not need.
- name: driver-refused-by-torch
  cause: driver-too-old
  weight: weak
  text: *old-driver
  near: |
    \A(?!.*running (?:bdist_wheel|build|develop|install)\b)
  advice: *driver
  example: 'UserWarning: CUDA initialization: The NVIDIA driver on your system is too old (found version 11020).'
  counterexample: |
    UserWarning: CUDA initialization: The NVIDIA driver on your system is too old (found version 11020).
    running build_py
    running build
    error: command 'g++' failed with exit status 1

- name: driver-older-than-ptx
  cause: driver-too-old
  text: |
    PTX was compiled with an unsupported toolchain
    (?-i)cudaErrorUnsupportedPtxVersion
    (?-i)UnsupportedPtxVersion\b(?! ?[=,])
    (?-i)CUDA_ERROR_UNSUPPORTED_PTX_VERSION
    Triton Error \[CUDA\]: device kernel image is invalid
    ptxas application ptx input, line \d+; fatal ?: Unsupported \.version
    CUDA error:? \(?222\b
  advice: >-
    The driver has to compile PTX from a CUDA[[ {cuda}]] that is newer than itself. Update the
    driver, or build a cubin for this GPU (code=sm_XY) so that no PTX is needed.
  example:
    - 'CUDA error: the provided PTX was compiled with an unsupported toolchain.'
    - 'Error: Load(UnsupportedPtxVersion)'

- name: driver-status-number
  cause: driver-too-old
  text: |
    failed with (?:error|status|code)(?: code)?[ #:=]+(?:35|222|80[34])\b
    returned (?:error |status )?(?:code )?(?:35|222|80[34])\b
  before: (?-i)\bcu(?:da)?[A-Z]\w+(?:\([^\n]{0,60}\))?\s
  advice: *driver
  example: 'cudaSetDevice(0) failed with error 35'
  counterexample: 'loadModel() failed with error 35'

- name: driver-absent
  cause: driver-too-old
  text: |
    Found no NVIDIA driver on your system
    libcuda\.so\.1: cannot open shared object
    couldn't communicate with the NVIDIA driver
    No CUDA GPUs are available
    no CUDA-capable device is detected
  advice: >-
    No NVIDIA driver or GPU answers here. Install the driver, or pass the GPU to the container. A
    build needs neither if it is told its targets (TORCH_CUDA_ARCH_LIST) instead of asking the GPU.
  example: 'ImportError: libcuda.so.1: cannot open shared object file: No such file or directory'

# torch also warns in these words, and goes on.
- name: driver-is-a-stub
  cause: driver-too-old
  text: |
    CUDA driver is a stub library(?! \(Triggered internally)
  advice: >-
    The program has loaded a stub in the driver's place, as every step of a build does. Take the
    stubs out of LD_LIBRARY_PATH, or leave what needs a GPU out of the build.
  example: 'RuntimeError: Unexpected error from cudaGetDeviceCount(). Error 34: CUDA driver is a stub library'
  counterexample: 'Error 34: CUDA driver is a stub library (Triggered internally at CUDAFunctions.cpp:119.)'

- name: chosen-linker-not-found
  cause: tool-missing
  text: |
    collect2: fatal error: cannot find 'ld'
  lacks: program mold-or-lld
  advice: The build chooses a linker with -fuse-ld, as a rule mold or lld, and it is not installed.
  example: "collect2: fatal error: cannot find 'ld'"

- name: amd-compiler-not-found
  cause: tool-missing
  text: |
    hipcc: (?:(?:command )?not found|No such file or directory)(?=.{0,200}?\*\*\* \[[^\]]+\] Error 127)
  advice: The project builds for AMD's GPUs unless it is told otherwise. Choose its CUDA back end.
  example: |
    /bin/sh: 1: hipcc: not found
    make: *** [Makefile:9: tile.o] Error 127
  counterexample: '/bin/sh: 1: hipcc: not found'

# A program under a relative path, or in the project's folders, is the project's own.
- name: program-not-found
  cause: tool-missing
  weight: tentative
  text: |
    : not found
    : command not found
    : No such file or directory
  before: |
    (?:^|(?<!--)[ '])(?:(?!/cusweep/(?:src|build)/)/[\w./+-]*/bin/)?'?
      (cmake|ninja|g?make|python[\d.]*|pip3?|git|mpi(?:cc|cxx|c\+\+)|aclocal|autoconf|automake|libtoolize|protoc|swig|xxd|(?:[\w-]+-)?(?:gcc|g\+\+|c\+\+|cc)(?:-[\d.]+)?
      |clang(?:\+\+)?|ld|ar|as|which|patch|pkg-config|autoreconf|meson|bazel|curl|wget|cargo|ccache)'?
  unless: |
    fatal error: \w+: No such
  lacks: program {1}
  advice: &tool Install {1}, or put it on PATH; in a sweep, build.packages can add it.
  example:
    - '/bin/sh: 1: cmake: not found'
    - "/usr/bin/env: 'python': No such file or directory"
    - 'make: g++-9: Command not found'
  counterexample:
    - '/bin/sh: 1: ./tools/cmake: not found'
    - '/bin/sh: 1: /cusweep/src/venv/bin/python: not found'

- name: interpreter-not-found
  cause: tool-missing
  weight: tentative
  text: |
    cannot execute: required file not found
    bad interpreter: No such file
  unless: |
    \^M
  advice: >-
    The first line of this script names an interpreter that is not there. Install it, or change that line
    (#!/usr/bin/env python3); a line that ends in CR LF has the same effect.
  example:
    - '/bin/bash: line 1: ../wrap.py: cannot execute: required file not found'
    - '/bin/bash: ./wrap.py: /usr/bin/python: bad interpreter: No such file or directory'

- name: program-not-started
  cause: tool-missing
  weight: tentative
  text: |
    No such file or directory: '(?:/usr(?:/local)?/bin/)?(cmake|ninja|g?make|python[\d.]*|git|which|gcc|[gc]\+\+)'
    command '(?:/usr/bin/)?((?:[\w-]+-)?(?:gcc|[gc]\+\+|cc|cl\.exe|cmake|ninja))' failed: (?:No such|None)
    unable to execute '(?:/usr/bin/)?((?:[\w-]+-)?(?:gcc|[gc]\+\+|cc))': No such
    command not found: (cmake|ninja|make|python[\d.]*|git|gcc|g\+\+)\s
    Command '(cmake|ninja|make|python[\d.]*|git|gcc|g\+\+)' not found[,.]
    Cannot find compiler '(cl\.exe)' in PATH
    cannot execute '(cc1plus|cc1)'
    trying to exec '(cc1plus|cc1)'
    Could NOT find (Git|PythonInterp) \(missing: \w+_EXECUTABLE
    No module named '?(pip|setuptools|wheel)\b(?!\.)
    Command '\['which', '([\w+-]+)'\]' returned non-zero
    Could NOT find (PkgConfig) \(missing
    ERROR: Program '([\w.+-]+)' not found
    ERROR: Dependency lookup for \S+ with method '(pkg-?config)' failed: Pkg-config (?:binary )?for
    Can't exec '(aclocal|automake|libtoolize|autopoint)'
    Error checking compiler version for (?:(cl)\b|\{compiler\}(?=.{0,80}\[WinError 2))
    ERROR: Program '([\w.+-]+) [\w.+ -]+' not found
    Unknown compiler\(s\): \[\['(gfortran|rustc|cython|nasm)'
    No CMAKE_ASM_(NASM)_COMPILER could be found
    WARNING: '(aclocal|automake|autoconf|autoheader|makeinfo)[\d.-]*' is missing on your system
    Error running '((?:clang-tidy|cppcheck|cpplint|include-what-you-use)[\d.-]*)':
    Libtool library used but '(LIBTOOL)' is undefined
  lacks: program {1}
  advice: *tool
  example:
    - "FileNotFoundError: [Errno 2] No such file or directory: 'ninja'"
    - "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory"
    - "nvcc fatal   : Cannot find compiler 'cl.exe' in PATH"
    - "meson.build:2:0: ERROR: Program 'bison yacc' not found or not executable"
    - 'No CMAKE_ASM_NASM_COMPILER could be found.'
    - "Error running 'clang-tidy-14': No such file or directory"
    - "WARNING: 'aclocal-1.14' is missing on your system."

# Python says the same of a working folder that is not there, which mostly has a path or is "build".
- name: subprocess-not-started
  cause: tool-missing
  weight: tentative
  text: |
    No such file or directory: '(?!nvcc|nvidia-smi|hipcc|rocm|build)((?-i)[a-z][a-z0-9+-]{1,30})'
  before: |
    raise child_exception_type\([^)]*\) FileNotFoundError: \[Errno 2\]\s
  lacks: program {1}
  advice: *tool
  example: |
    raise child_exception_type(errno_num, err_msg, err_filename)
    FileNotFoundError: [Errno 2] No such file or directory: 'swig'
  counterexample: "FileNotFoundError: [Errno 2] No such file or directory: 'weights'"

- name: cmake-finds-no-program
  cause: tool-missing
  text: |
    Could not find \w+ using the following names: (?!nvcc)([\w.+-]+)
  before: \(find_program\):\s
  lacks: program {1}
  advice: *tool
  example: |
    CMake Error at CMakeLists.txt:3 (find_program):
      Could not find PARSER using the following names: bison, yacc

- name: cmake-runs-what-it-did-not-find
  cause: tool-missing
  text: |
    (?-i)-NOTFOUND: (?:[Cc]ommand )?(?:not found|No such file)
  before: |
    (?:sh: (?:line )?\d+|sh|make(?:\[\d+\])?): (?!\w*(?:CUDA|NVCC))(?:CMAKE_)?([a-z0-9]+)\w*
  lacks: program {1}
  advice: CMake did not find the program {1}, and went on. Install it, and configure again.
  example: '/bin/sh: 1: PROTOC_EXECUTABLE-NOTFOUND: not found'

- name: fortran-compiler-missing
  cause: tool-missing
  text: |
    No CMAKE_Fortran_COMPILER could be found
    configure: error: (?:cannot compile a simple Fortran|Fortran (?:77 )?compiler cannot create)
  lacks: program gfortran
  advice: The project needs a Fortran compiler. Install gfortran, or name one with FC.
  example:
    - 'No CMAKE_Fortran_COMPILER could be found.'
    - 'configure: error: cannot compile a simple Fortran program'

- name: rocm-missing
  cause: tool-missing
  text: |
    Failed to find (?:ROCm|HIP) root directory
  advice: The project's back end for AMD's GPUs is on, and needs ROCm. Turn it off, and the one for CUDA on.
  example: |
    CMake Error at /usr/share/cmake/Modules/CMakeDetermineHIPCompiler.cmake:103 (message):
      Failed to find ROCm root directory.

- name: wheel-missing
  cause: tool-missing
  weight: weak
  text: |
    error: invalid command 'bdist_wheel'
  lacks: module wheel
  advice: This Python lacks the package wheel. Install it, or a newer setuptools.
  example: "error: invalid command 'bdist_wheel'"

- name: packaging-older-than-setuptools
  cause: tool-missing
  text: |
    canonicalize_version\(\) got an unexpected keyword argument 'strip_trailing_zero'
  advice: This setuptools needs a newer version of the package packaging. Run pip install -U packaging.
  example: "TypeError: canonicalize_version() got an unexpected keyword argument 'strip_trailing_zero'"

- name: cmake-too-old
  cause: tool-missing
  text: |
    CMake (\d[\d.]*\d) or higher is required
  lacks: program cmake>={1}
  advice: This CMake is too old. Put CMake {1} or later first on PATH; conda-forge and pip have it.
  example: 'CMake 3.26 or higher is required.  You are running version 3.16.3'

- name: policy-unknown-to-cmake
  cause: tool-missing
  text: |
    Policy '(CMP0[01]\d\d)' is not known to this version of CMake
  lacks: program cmake
  advice: This CMake is older than the policy {1}. Put a newer one first on PATH; conda-forge and pip have it.
  example: 'Policy "CMP0135" is not known to this version of CMake.'
  counterexample: 'Policy "CMP135" is not known to this version of CMake.'

- name: command-unknown-to-cmake
  cause: tool-missing
  text: |
    Unknown CMake command '(FetchContent_MakeAvailable|target_link_(?:options|directories)|add_link_options
      |add_compile_definitions|target_precompile_headers|include_guard|cmake_(?:path|language)|block)'
    include could not find load file: (FetchContent|GoogleTest|CheckIPOSupported|Check(?:Linker|Compiler)Flag)\b
  lacks: program cmake
  advice: This CMake is older than {1}. Put a newer one first on PATH; conda-forge and pip have it.
  example:
    - 'Unknown CMake command "target_link_options".'
    - 'include could not find load file: FetchContent'

- name: cmake-too-new
  cause: tool-missing
  text: |
    Compatibility with CMake < [\d.]+ has been removed
  lacks: program cmake<4
  advice: >-
    CMake 4 refuses a project that asks for a version before 3.5. Use CMake 3, or pass
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5.
  example: 'Compatibility with CMake < 3.5 has been removed from CMake.'

- name: meson-too-old
  cause: tool-missing
  text: |
    Meson version is [\d.]+ but project requires >= ?([\d.]+)
  lacks: program meson>={1}
  advice: This Meson is too old. Put Meson {1} or later first on PATH.
  example: 'meson.build:1:0: ERROR: Meson version is 1.0.1 but project requires >= 1.3'

- name: cached-program-gone
  cause: tool-missing
  text: |
    Running '[^']*?([\w-]+)' '--version' failed with: no such file
  advice: >-
    CMake's cache names a {1} that is gone, as happens when pip has removed its build environment.
    Delete the build folder and build again.
  example: |
    CMake Error at CMakeLists.txt:2 (project):
      Running '/tmp/env/bin/ninja' '--version' failed with: no such file or directory

- name: nvcc-finds-no-mpi-wrapper
  cause: tool-missing
  text: |
    No such file or directory nvcc fatal ?: Failed to preprocess host compiler
  before: |
    \b(mpi(?:cc|cxx|c\+\+)):\s
  lacks: program {1}
  advice: *tool
  example: |
    mpicxx: No such file or directory
    nvcc fatal   : Failed to preprocess host compiler properties.

- name: build-tool-required
  cause: tool-missing
  text: |
    Ninja is required to (?:load|build)
    CMake must be installed to build
    CMake was unable to find a build program
    No CMAKE_(?:C|CXX)_COMPILER could be found
    The CMAKE_(?:C|CXX)_COMPILER: (?:/usr(?:/local)?/bin/)?(?:gcc|[gc]\+\+|cc|clang(?:\+\+)?)(?:-[\d.]+)? is not a full path
    error: can't find Rust compiler
    error: linker 'cc' not found
    no acceptable C compiler found
    Microsoft Visual C\+\+ [\d.]+ (?:or greater )?is required
    No such file or directory nvcc fatal ?: Failed to preprocess host compiler
    CreateProcess failed: The system cannot find the file specified
    Cannot find compiler 'cl\.exe'
    Unable to find vcvarsall\.bat
    could not find any instance of Visual Studio
    Command '\['where', 'cl'\]' returned
    'cmake' ?(?:is not recognized as an internal|은\(는\) 내부|不是内部|n'est pas reconnu|は、内部)
    'nmake' is not recognized as an internal
    'ninja' is not recognized as an internal
  advice: >-
    The build needs the program that this line names. Install it and put it on PATH; in a sweep,
    build.packages can add it.
  example:
    - 'RuntimeError: Ninja is required to load C++ extensions'
    - 'Generator Visual Studio 17 2022 could not find any instance of Visual Studio.'
    - 'The CMAKE_CXX_COMPILER: g++-8 is not a full path and was not found in the PATH.'
  counterexample: 'The CMAKE_CXX_COMPILER: tools/wrap.sh is not a full path and was not found in the PATH.'

# Any other program, but for those that builds ask about and do without.
- name: other-program-not-found
  cause: tool-missing
  weight: tentative
  text: |
    : not found
    : command not found
    : No such file or directory\s(?=g?make(?:\[\d+\])?: \*\*\* \[[^\]]+\] Error 127)
  before: |
    (?:sh: (?:line )?\d+|make(?:\[\d+\])?|\benv): '?(?:/(?:usr|opt)/[\w./+-]*bin/)?(?!nvcc|cicc|ptxas|nvlink|fatbinary|cudafe|nvidia-smi|hipcc|rocm|lscpu|sysctl
      |gencode|ccbin|arch=|std=|m64)
      ((?-i)[a-z][a-z0-9+-]{1,30})'?
  lacks: program {1}
  advice: *tool
  example:
    - |
      make: bison: No such file or directory
      make: *** [Makefile:2: parse.c] Error 127
    - |
      /usr/bin/env: 'perl': No such file or directory
      make: *** [Makefile:2: table.c] Error 127
    - '/bin/sh: 1: /opt/tools/bin/flex: not found'
