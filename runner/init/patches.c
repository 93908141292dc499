#include "init/patches.h"

#include <string.h>

#include "base/file.h"
#include "sandbox/bubblewrap.h"

#define COMPILERS "gcc|g\\+\\+|mpicc|mpicxx|mpic\\+\\+"
#define OWN_COMPILER "CMAKE_(C|CXX|CUDA|CUDA_HOST)_COMPILER\\b"
#define CAPABILITY                                                                                 \
    "tuple(int(n.strip(\"af\")) for n in "                                                         \
    "\"${matrix.gencode.dotted}\".split(\";\")[0].split(\".\"))"

static guesses preparing(arena *a, const char *script, const char *reason)
{
    guesses lines = {0};
    LIST_ADD(a, &lines, (draft_line){.kind = LINE_PREPARE, .text = script, .reason = reason});
    return lines;
}

const char *patch_replacing(arena *a, const char *expression, const char *by)
{
    return text_format(
        a,
        "find . -type f -regex "
        "'.*/\\(CMakeLists.txt\\|[Mm]ake[^/]*\\|setup.py\\|[^/]*.\\(mk\\|cmake\\|inc\\|sh\\)\\)' "
        "-exec sed -i -E 's,%s,%s,g' {} +",
        expression, by);
}

const char *patch_linking_from_home(arena *a, const char *below, const char *to)
{
    return text_format(a, "mkdir -p ~/%s && ln -sT %s ~/%s", path_parent(a, below), to, below);
}

guesses patch_for_torch(const survey *s, bool all)
{
    static const char *const answers[][2] = {
        {"is_available", "True"},
        {"device_count", "1"},
        {"current_device", "0"},
        {"get_device_name", "\"\""},
        {"get_device_capability", CAPABILITY},
        {"get_device_properties", "__import__(\"types\").SimpleNamespace(name=\"\", "
                                  "**dict(zip((\"major\", \"minor\"), " CAPABILITY ")))"}};
    const char *setup = survey_file(s, "setup.py");
    guesses lines = {0};
    for (size_t i = 0; i < (all ? COUNT_OF(answers) : 1); i++) {
        if (strstr(setup, text_format(s->a, "torch.cuda.%s(", answers[i][0]))) {
            LIST_ADD(s->a, &lines,
                     (draft_line){
                         .kind = LINE_PREPARE,
                         .text = text_format(s->a, "sed -i 's/torch.cuda.%s([^()]*)/%s/g' setup.py",
                                             answers[i][0], answers[i][1]),
                         .reason = "setup.py asks torch about the GPU, and a build sees none"});
        }
    }
    if (survey_match(s->a, setup, "'\\+?cu' in torch\\.__version__")) {
        LIST_ADD(s->a, &lines,
                 (draft_line){.kind = LINE_PREPARE,
                              .text = "sed -i -E 's/.\\+?cu. in torch.__version__/True/' setup.py",
                              .reason = "setup.py looks for CUDA in torch's version, and "
                                        "conda-forge's does not name it"});
    }
    if (all && survey_match(s->a, setup, "^\\s*assert [^\\n]*\\.cuda\\(\\)")) {
        LIST_ADD(
            s->a, &lines,
            (draft_line){.kind = LINE_PREPARE,
                         .text = "sed -i -E 's/^(\\s*)assert .*\\.cuda\\(\\).*/\\1pass/' setup.py",
                         .reason = "setup.py tests the GPU, and a build sees none"});
    }
    return lines;
}

guesses patch_for_gpu_query(const survey *s)
{
    arena *a = s->a;
    if (!survey_match(a, buffer_text(&s->scripts),
                      "nvidia-smi\\W.{0,40}?query-gpu[=\\s]compute_cap(?!,)")) {
        return (guesses){0};
    }
    guesses lines = preparing(
        a,
        text_format(a,
                    "printf '%%s\\n' '#!/bin/sh' 'case $* in *noheader*) ;; *) echo compute_cap ;; "
                    "esac' 'echo ${matrix.gencode.dotted}' >.gpu && chmod +x .gpu\n%s",
                    patch_replacing(a, "(/usr/bin/)?nvidia-smi", "'\"$PWD\"'/.gpu")),
        "the build asks nvidia-smi for its target, and sees no GPU; this answers with the cell's");
    lines.items[0].sets_target = true;
    return lines;
}

guesses patch_for_emptied_list(const survey *s, const char *said)
{
    if (!text_starts(said, "IndexError")) {
        return (guesses){0};
    }
    return preparing(
        s->a,
        "find . -name '*.py' -exec sed -i -E "
        "'s/os\\.environ\\[.TORCH_CUDA_ARCH_LIST.\\] *= *(\\x27\\x27|\"\")/pass/' {} +",
        "the project empties torch's list of targets, and a build sees no GPU");
}

guesses patch_for_paths(const survey *s, const char *said)
{
    static const char *const paths[][2] = {
        {"/usr/(local/)?bin/g\\+\\+(-[0-9.]+)?", "g++"},
        {"/usr/(local/)?bin/gcc(-[0-9.]+)?", "gcc"},
        {"/(usr/local|opt)/cuda-[0-9][0-9.]*", "/usr/local/cuda"}};
    guesses lines = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (survey_match(s->a, said, text_format(s->a, "(?<![\\w.])%s", paths[i][0])) &&
            survey_match(s->a, buffer_text(&s->scripts), paths[i][0])) {
            LIST_ADD(s->a, &lines,
                     (draft_line){
                         .kind = LINE_PREPARE,
                         .text = patch_replacing(s->a, paths[i][0], paths[i][1]),
                         .reason = "the build files name a tool by its path; this is the cell's"});
        }
    }
    if (lines.count == 0 && survey_match(s->a, said, "/bin/(?:" COMPILERS ")(?![\\w+-])") &&
        survey_match(s->a, said, "not find compiler|not a full path|No such file|not found") &&
        survey_match(s->a, buffer_text(&s->scripts), "/bin/(?:" COMPILERS ")")) {
        return preparing(
            s->a,
            patch_replacing(
                s->a, "[$/][A-Za-z0-9_.+/}{()$-]*/bin/(" COMPILERS "|nvcc)([^-+.a-z]|$)", "\\1\\2"),
            "the build files name compilers by their paths on another machine; these are the "
            "cell's");
    }
    const char *absent = survey_match(s->a, said, "\\A(/[\\w./-]+): No such file");
    if (lines.count == 0 && absent &&
        survey_match(s->a, buffer_text(&s->scripts),
                     text_format(s->a, "(?:-ccbin|-bindir)[=\\s]+\\Q%s\\E(?!\\S)", absent))) {
        return preparing(
            s->a,
            patch_replacing(s->a, text_format(s->a, "(-ccbin|-bindir)[= ]+%s", absent), "\\1 g++"),
            "the build files give nvcc a host compiler by its path; this is the cell's");
    }
    return lines;
}

guesses patch_for_toolkit_at(const survey *s, const char *said)
{
    arena *a = s->a;
    const char *folder = survey_match(a, said, "(?<![\\w./-])(/[\\w./+-]+?)/+bin/+nvcc\\b");
    const char *home = folder ? path_below(folder, SANDBOX_ROOT "/" WORK_HOME) : NULL;
    const char *reason = "the project expects its toolkit there; this is the cell's";
    if (home && *home) {
        return preparing(a, patch_linking_from_home(a, home, "\"$CUDA_HOME\""), reason);
    }
    if (!folder || text_equal(folder, "/usr/local/cuda") ||
        !strstr(buffer_text(&s->scripts), folder)) {
        return (guesses){0};
    }
    /* /usr is also the start of other paths. */
    bool its_own = strcasestr(folder, "cuda") != NULL;
    return preparing(a,
                     patch_replacing(a, text_format(a, "%s%s", folder, its_own ? "" : "/bin/nvcc"),
                                     its_own ? "/usr/local/cuda" : "nvcc"),
                     reason);
}

guesses patch_remedy(arena *a, const char *script, const char *reason)
{
    guesses lines = preparing(a, script, reason);
    lines.items[0].supplies = true;
    return lines;
}

guesses patch_for_compiler_names(const survey *s, const char *said)
{
    const char *version =
        survey_match(s->a, said, "(?<![\\w/-])g(?:cc|\\+\\+)(-\\d[\\d.]*)(?![\\w/-])");
    if (survey_match(s->a, said,
                     "\\A(?:/usr/bin/)?clang[-+.\\d]*: No such|host compiler \\S*clang")) {
        return patch_remedy(
            s->a,
            patch_replacing(s->a, "(-ccbin|-bindir)[= ]+(/usr/bin/)?clang[-+.0-9]*", "\\1 g++"),
            "the build files give nvcc a clang; this is the cell's compiler");
    }
    if (!version) {
        return (guesses){0};
    }
    return patch_remedy(
        s->a, patch_replacing(s->a, text_format(s->a, "\\b(gcc|g\\+\\+)%s\\b", version), "\\1"),
        "the build files name a version of gcc; this is the cell's");
}

guesses patch_for_cmakes_compilers(const survey *s, const char *said)
{
    if (!survey_match(s->a, said, "CMAKE_\\w+_COMPILER|holds code compiled by|was built with") ||
        !survey_match(s->a, buffer_text(&s->scripts), "\\bset ?\\( ?" OWN_COMPILER)) {
        return (guesses){0};
    }
    return patch_remedy(
        s->a, patch_replacing(s->a, "([Ss][Ee][Tt] ?\\( ?)(" OWN_COMPILER ")", "\\1UNUSED_\\2"),
        "the build files choose compilers of their own; CMake then takes the cell's");
}

guesses patch_for_site_commands(const survey *s, const char *said)
{
    const char *name =
        survey_match(s->a, said, ": (module|spack|conda): (?:(?:command )?not found|No such file)");
    if (!name) {
        return (guesses){0};
    }
    return patch_remedy(
        s->a,
        patch_replacing(
            s->a,
            text_format(s->a, "\\b%s +(load|unload|purge|reset|swap|use|add|list|activate)\\b",
                        name),
            "true"),
        "the build sets up the tools of one site; the cell has its own");
}

guesses patch_for_intels_flags(const survey *s, const char *said)
{
    if (!survey_match(s->a, said, "option '-(?:qopenmp|ipo)'|language (?:Host|CORE-\\w+) not")) {
        return (guesses){0};
    }
    arena *a = s->a;
    return patch_remedy(a,
                        text_format(a, "%s\n%s", patch_replacing(a, "-qopenmp\\b", "-fopenmp"),
                                    patch_replacing(a, "-(ipo|xHost|xHOST|xCORE-\\w+)\\b", "")),
                        "these options are those of Intel's compiler");
}

guesses patch_for_script_mode(const survey *s, const char *said)
{
    const char *script =
        survey_match(s->a, said, ": (?:\\.\\.?/)*(?:[\\w.+-]+/)*(\\w[\\w.+-]*): Permission denied");
    if (!script || !strstr(buffer_text(&s->scripts), script)) {
        return (guesses){0};
    }
    return patch_remedy(s->a,
                        text_format(s->a, "find . -type f -name %s -exec chmod +x {} +", script),
                        "the script is committed without the right to run");
}

guesses patch_for_interpreter(const survey *s, const char *said)
{
    const char *script =
        survey_match(s->a, said, "(\\w[\\w.-]*\\.py): (?:cannot execute|\\S+: bad interpreter)");
    if (!script) {
        return (guesses){0};
    }
    return preparing(s->a,
                     text_format(s->a,
                                 "find . -name %s -exec sed -i "
                                 "'1s,^#!.*python.*,#!/usr/bin/env python3,' {} +",
                                 script),
                     "the script names a Python that is not there");
}

guesses patch_for_switch(const survey *s)
{
    const char *name = survey_match(
        s->a, buffer_text(&s->scripts),
        "^\\s*set ?\\( "
        "?(\\w*(?:use|with|enable)_(?:cuda|gpu)|\\w*cuda_enabled?)\\s+(?:off|false|0) ?\\)");
    if (!name) {
        return (guesses){0};
    }
    return preparing(s->a,
                     text_format(s->a,
                                 "find . -name CMakeLists.txt -exec sed -i -E "
                                 "'s/(set ?\\( ?%s) +(off|false|0)/\\1 ON/I' {} +",
                                 name),
                     "turns the CUDA code on; the project has no option for it");
}

guesses patch_for_setup_flag(const survey *s)
{
    const char *flag = survey_builds_wheel(s)
                           ? survey_match(s->a, survey_file(s, "setup.py"),
                                          "'(--(?:(?:with|use|enable|force|build)[_-])?(?:cuda|gpu)"
                                          "(?:[_-]ext\\w*)?)' in sys\\.argv")
                           : NULL;
    if (!flag) {
        return (guesses){0};
    }
    return preparing(s->a,
                     text_format(s->a,
                                 "sed -i -E '0,/^import |^from [^_]/s//import sys; "
                                 "sys.argv.append(\"%s\")\\n&/' setup.py",
                                 flag),
                     "this flag turns the CUDA code on, and pip passes none to setup.py");
}

guesses patch_for_static_libraries(const survey *s)
{
    if (!survey_match(s->a, buffer_text(&s->scripts),
                      "(?-i:_USE_STATIC_LIB(?:RARIE)?S) +(?:on|true|1)\\b")) {
        return (guesses){0};
    }
    return preparing(s->a,
                     "find . -name CMakeLists.txt -exec sed -i -E "
                     "'s/(_USE_STATIC_LIB(RARIE)?S) +(on|true|1)\\b/\\1 OFF/I' {} +",
                     "conda-forge's packages have no static libraries");
}

guesses patch_for_static_cuda(const survey *s, const char *said)
{
    static const char archives[] = "(cublas|cublasLt|cufftw?|curand|cusolver|cusparse|npp[a-z]+|"
                                   "nvjpeg|nvrtc|cudnn)_static(_nocallback)?";
    if (!survey_match(s->a, said, archives) ||
        !survey_match(s->a, buffer_text(&s->scripts), archives)) {
        return (guesses){0};
    }
    return patch_remedy(
        s->a, patch_replacing(s->a, text_format(s->a, "%s\\b([^.]|$)", archives), "\\1\\3"),
        "conda-forge has NVIDIA's static libraries for few versions of CUDA; these are "
        "the shared ones");
}

guesses patch_for_excluded(const survey *s)
{
    if (!text_equal(s->recipe, "cmake") ||
        !survey_match(s->a, buffer_text(&s->scripts),
                      "add_(?:executable|library) ?\\(\\s*\\S+[\\sA-Z]+EXCLUDE_FROM_ALL")) {
        return (guesses){0};
    }
    return preparing(s->a,
                     "find . -name CMakeLists.txt -exec sed -i -E "
                     "'/add_(executable|library)/Is/EXCLUDE_FROM_ALL//' {} +",
                     "the CUDA code is in targets that a plain build leaves out");
}

guesses patch_for_left_folder(const survey *s)
{
    arena *a = s->a;
    EACH(file, &s->cmake_lists) {
        const char *folder =
            text_equal(s->recipe, "cmake") ? survey_match(a, *file, "\\A([\\w-]+)/[^/]*\\z") : NULL;
        if (folder && survey_match(a, folder, "cuda|gpu") &&
            !survey_match(a, survey_text(a, s->folder, *file), "^\\s*project\\s*\\(") &&
            !survey_match(a, buffer_text(&s->scripts),
                          text_format(a, "add_subdirectory\\s*\\([^)]*\\b%s\\b", folder))) {
            return patch_remedy(
                a, text_format(a, "printf '\\nadd_subdirectory(%s)\\n' >>CMakeLists.txt", folder),
                "the CUDA code is in a folder that the build leaves out");
        }
    }
    return (guesses){0};
}

guesses patch_for_folder(const survey *s, const char *log_end)
{
    arena *a = s->a;
    const char *said = log_end ? log_end : "";
    const char *at_home =
        survey_match(a, said,
                     "cannot (?:open output|create regular) file \\W{0,3}" SANDBOX_ROOT
                     "/" WORK_HOME "/([\\w./-]+)/[\\w.+-]*\\W{0,3}: No");
    if (at_home) {
        return patch_remedy(a,
                            text_format(a, "mkdir -p installed && %s",
                                        patch_linking_from_home(a, at_home, "\"$PWD/installed\"")),
                            "the build writes there; its products must be in the checkout");
    }
    const char *folder = survey_match(
        a, said,
        "(?:can't create|cannot create|cannot open output file|opening (?:dependency|output) "
        "file|Output file|"
        "open (?:dependency|output) file|ar:) '?(?:" SANDBOX_ROOT "/" WORK_SOURCE
        "/|\\./)?((?:\\.\\./)*\\w[\\w./-]*)/[\\w.+-]+'?"
        "(?:: No such file|: Directory nonexistent| could not be opened|$)");
    /* cp may have been given the folder itself. */
    const char *copied =
        survey_match(a, said,
                     "cannot create regular file (?:'|‘)(?:" SANDBOX_ROOT "/" WORK_SOURCE "/|\\./)?"
                     "((?:\\.\\./)*\\w[\\w./-]*?)/?(?:(?<=/)[\\w+-]+\\.\\w+)?(?:'|’): (?:No such "
                     "file|Not a dir)");
    folder = copied ? copied : folder;
    if (folder && strstr(said, text_format(a, SANDBOX_ROOT "/" WORK_SOURCE "/%s", folder))) {
        folder = path_relative(a, s->folder, path_join(a, s->checkout, folder));
    }
    if (!folder || !survey_match(a, folder, "\\A[\\w./-]+\\z") ||
        path_exists(path_join(a, s->folder, folder))) {
        return (guesses){0};
    }
    return patch_remedy(a, text_format(a, "mkdir -p %s", folder),
                        "the build writes there, and git keeps no empty folder");
}

guesses patch_for_languages(const survey *s, const char *said)
{
    if (!survey_match(s->a, said, "(?:if either|needs either) C or CXX language")) {
        return (guesses){0};
    }
    return patch_remedy(s->a,
                        patch_replacing(s->a, "^\\s*(project|PROJECT) ?\\(.*\\bCUDA\\b", "& CXX"),
                        "CMake's search for a package needs C++ among the project's languages");
}

guesses patch_for_tags(const survey *s)
{
    if (!survey_match(s->a, buffer_text(&s->scripts),
                      "(?:\\bgit|GIT_EXECUTABLE)\\W[^\\n]{0,60}?\\bdescribe\\b")) {
        return (guesses){0};
    }
    return patch_remedy(
        s->a, "git describe || git -c user.name=none -c user.email=none tag -am v0.0.0 v0.0.0",
        "the build takes its version from a tag, and this history has none");
}
