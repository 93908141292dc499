/* Which of several findings is the cause, what the hints do, and logs of awkward sizes. */
#include <string.h>

#include "base/file.h"
#include "diagnose/diagnose.h"
#include "logs.h"
#include "unit.h"

#define STOP "make: *** [Makefile:4: all] Error 1\n"
#define OLD_TARGET "nvcc fatal   : Unsupported gpu architecture 'compute_35'\n"
#define TYPO "a.cu(4): error: identifier \"cuont\" is undefined\n"

static const char *also(arena *a, const char *log)
{
    diagnosis found = log_diagnose(a, log);
    return text_list_join(a, &found.also, ",");
}

static void the_first_fault_is_the_cause_and_later_ones_are_listed(UNUSED_STATE)
{
    static const char log[] = "\n\n" TYPO STOP OLD_TARGET STOP TYPO STOP;
    SCOPED_ARENA(a);
    diagnosis found = log_diagnose(a, log);
    assert_int_equal(found.cause, CAUSE_SOURCE_ERROR);
    assert_int_equal(found.line, 3);
    assert_contains(found.advice, "cuont is not declared");
    assert_string_equal(also(a, log), "arch-unsupported");
}

static void a_cascade_is_not_listed(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    assert_string_equal(also(a, "a.cu(1): error: texture is not a template\n" TYPO STOP), "");
    assert_string_equal(also(a, "a.h:1:2: error: #error C++17 is required\n" STOP TYPO STOP), "");
}

static void a_specific_rule_explains_a_general_error(UNUSED_STATE)
{
    assert_cause("a.cpp:9:1: fatal error: closing a.s: No space left on device\n", CAUSE_DISK_FULL);
    assert_cause(TYPO "cc1plus: out of memory allocating 64 bytes\n", CAUSE_OUT_OF_MEMORY);
    assert_cause(TYPO STOP "cc1plus: out of memory allocating 64 bytes\n", CAUSE_SOURCE_ERROR);
}

static void a_vague_error_is_explained_by_the_next_about_its_line(UNUSED_STATE)
{
#define VAGUE "a.cpp:2:6: error: variable or field 'f' declared void\n"
#define NEWER "error: 'string_view' is not a member of 'std'\n"
    assert_cause(VAGUE "a.cpp:2:13: " NEWER, CAUSE_CXX_STANDARD);
    assert_cause(VAGUE "a.cpp:21:13: " NEWER, CAUSE_SOURCE_ERROR);
    assert_cause(VAGUE "b.cpp:2:13: " NEWER, CAUSE_SOURCE_ERROR);
    assert_cause(VAGUE STOP "a.cpp:2:13: " NEWER, CAUSE_SOURCE_ERROR);
    assert_cause(TYPO "a.cu(4): " NEWER, CAUSE_SOURCE_ERROR);
}

static void a_survived_test_does_not_count(UNUSED_STATE)
{
    assert_cause(OLD_TARGET "-- Configuring done\n", CAUSE_NONE);
    assert_cause(OLD_TARGET "-- Configuring done\n" TYPO STOP, CAUSE_SOURCE_ERROR);
    assert_cause(OLD_TARGET STOP "-- Configuring done\n", CAUSE_ARCH_UNSUPPORTED);
    assert_cause("CMake Error at CMakeTestCXXCompiler.cmake:62 (message):\n"
                 "Linking CXX executable cmTC_1f2e3\n/usr/bin/ld: cannot find -lstdc++\n",
                 CAUSE_LINK_ERROR);
}

static void a_missing_tool_counts_only_when_the_build_stops_over_it(UNUSED_STATE)
{
#define NO_GIT "/bin/sh: 1: git: not found\n"
    assert_cause(NO_GIT, CAUSE_TOOL_MISSING);
    assert_cause(NO_GIT STOP "a.c:1:9: fatal error: dep.h: No such file or directory\n" STOP,
                 CAUSE_TOOL_MISSING);
    assert_cause(NO_GIT TYPO STOP, CAUSE_SOURCE_ERROR);
    assert_cause(NO_GIT "g++ -c a.cpp\n", CAUSE_NONE);
    assert_cause(NO_GIT "g++ -c a.cpp\n" STOP, CAUSE_UNKNOWN);
}

static void the_projects_own_trouble_is_not_the_machines(UNUSED_STATE)
{
    assert_cause("/bin/sh: 1: /cusweep/src/tools/make: not found\n" STOP, CAUSE_SOURCE_ERROR);
    assert_cause("/bin/sh: 1: make_tables: not found\n" STOP, CAUSE_UNKNOWN);
    assert_cause("a.cu(7): error: expected a \";\"\n  puts(\"No space left on device\")\n" STOP,
                 CAUSE_SOURCE_ERROR);
    assert_cause("/cusweep/src/a.cpp:1:2: error: #error No space left on device\n" STOP,
                 CAUSE_SOURCE_ERROR);
    assert_cause("a.cpp:1:2: warning: #warning \"virtual memory exhausted\"\n" STOP, CAUSE_UNKNOWN);
    assert_cause("UserWarning: Found no NVIDIA driver on your system\n" STOP, CAUSE_UNKNOWN);
    assert_cause("/bin/sh: 1: /cusweep/cuda/bin/nvcc: not found\n" STOP, CAUSE_TOOLKIT_NOT_FOUND);
}

static void a_failed_check_does_not_stop_the_build(UNUSED_STATE)
{
    assert_cause(NO_GIT "Looking for a revision... Failed!\ng++ -c a.cpp\n" TYPO STOP,
                 CAUSE_SOURCE_ERROR);
    assert_cause("Looking for a revision... Failed!\n", CAUSE_NONE);
}

static void an_option_is_no_missing_program(UNUSED_STATE)
{
    assert_cause("m64 -c a.cu\nmake: m64: Command not found\n" STOP, CAUSE_TOOLKIT_NOT_FOUND);
    assert_cause("ccbin g++ -c a.cu\nmake: ccbin: Command not found\n" STOP,
                 CAUSE_TOOLKIT_NOT_FOUND);
}

static void a_misused_command_yields_to_an_earlier_complaint(UNUSED_STATE)
{
    assert_cause("CMake Error at CMakeLists.txt:3 (message):\n  We could not locate your nvcc\n"
                 "CMake Error at CMakeLists.txt:9 (add_library):\n"
                 "  No SOURCES given to target: tiles\n",
                 CAUSE_TOOLKIT_NOT_FOUND);
}

static void only_what_a_package_could_bring_is_lacked(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"g++: error: /usr/lib/libtile.so: No such file or directory\n", "library tile"},
        {"g++: error: /libraries/out/libtile.a: No such file or directory\n", "nothing"},
        {"ImportError: No module named numpy\n", "module numpy"},
        {"ImportError: No module named _tiles\n", "nothing"},
        {"Policy \"CMP0146\" is not known to this version of CMake.\n", "program cmake"},
        {"Command 'ninja' not found, but can be installed\n", "program ninja"},
        {"a.cu:1:9: fatal error: cuda/std/array: No such file or directory\n", "nothing"},
        {"a.cu:1:9: fatal error: cuda/tile.h: No such file or directory\n", "header cuda/tile.h"},
        {"checking for numa.h... no\nconfigure: error: NUMA is required here\n", "header numa.h"},
        {"checking for gzopen in -lz... no\nconfigure: error: we need zlib\n", "library z"},
        {"meson.build:3:3: ERROR: C header 'numa.h' not found\n", "header numa.h"},
        {"CMake Error at a.cmake:3 (find_program):\n"
         "  Could not find YACC using the following names: bison\n",
         "program bison"},
        {"configure: error: Package requirements (zlib >= 1.3) were not met:\n"
         "Requested 'zlib >= 1.3' but version of zlib is 1.2\n",
         "package zlib>=1.3"},
        {"Makefile:4: *** FFTW not found.  Stop.\n", "package FFTW"},
        {"Makefile:4: *** Source directory not found.  Stop.\n", "nothing"},
        {"Makefile:4: *** Could not find a GPU.  Stop.\n", "nothing"},
        {"/usr/bin/ld: cannot find /usr/lib/libtile.a\n", "library tile"},
        {"/usr/bin/ld: cannot find ../out/libtile.a\n", "nothing"},
        {"/usr/bin/python3: No module named build\n", "module build"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *lacks = log_diagnose(a, cases[i][0]).lacks;
        assert_string_equal(lacks ? lacks : "nothing", cases[i][1]);
    }
}

static void the_word_error_is_no_failure(UNUSED_STATE)
{
    assert_cause("", CAUSE_NONE);
    assert_cause("g++ -Werror=format -c error.cpp -o error.o\n"
                 "-- Performing Test HAS_WERROR - Failed\n"
                 "-- Could NOT find NUMA (missing: NUMA_LIBRARY)\n"
                 "a.cpp:3:5: warning: unused variable 'error' [-Wunused-variable]\n"
                 "    3 |   int error: 1; // fatal error: none\n"
                 "copying torch/Error.h -> build/Error.h\n"
                 "relative error: 1e-7\n0 Error(s)\n",
                 CAUSE_NONE);
}

static void an_unmarked_message_yields_and_is_no_warning(UNUSED_STATE)
{
#define UNMARKED "'AT_CHECK' was not declared in this scope\n"
    assert_cause(UNMARKED, CAUSE_API_REMOVED);
    assert_cause(UNMARKED TYPO STOP, CAUSE_SOURCE_ERROR);
    assert_cause(UNMARKED "Successfully installed tile-1.0\n", CAUSE_NONE);
    assert_cause("g++ -c a.cpp\na.cpp:3:5: warning: " UNMARKED, CAUSE_NONE);
    assert_cause("g++ -c a.cpp\na.cpp:3:5: note: " UNMARKED STOP, CAUSE_UNKNOWN);
    assert_cause("gcc -c conftest.c\nconftest.c:3:5: error: " UNMARKED, CAUSE_NONE);
    assert_cause("grep: include/tile.h: No such file or directory\n" STOP, CAUSE_UNKNOWN);
}

static void a_log_that_ends_in_makes_error_has_failed(UNUSED_STATE)
{
    static const char *const logs[] = {
        "gcc -c conftest.c\n" STOP,
        "Building CXX object cmTC_1f2e3.dir/a.o\nninja: build stopped: subcommand failed.\n",
        "Successfully installed tile-1.0\n" STOP,
        "120 | cc -c a.c\n121 | " STOP,
        "make[1]: *** [Makefile:4: a[1].o] Error 1",
        "make: *** No rule to make target '*.o', needed by 'app'.  Stop.",
        "make: Target 'all' not remade because of errors.\n",
        "mingw32-make.exe: *** [Makefile:4: all] Error -1073741819\n",
    };
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        if (log_diagnose_by(a, &rules, logs[i], strlen(logs[i])).cause == CAUSE_NONE) {
            fail_msg("nothing failed in %s", logs[i]);
        }
    }
    assert_cause("gcc -c conftest.c\n" STOP "checking for numa... no\n", CAUSE_NONE);
    assert_cause("make: *** [Makefile:4: clean] Error 1 (ignored)\n", CAUSE_NONE);
}

static void a_known_failure_is_never_none(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    diagnosis found = log_diagnose_with(a, "all is well\n", &(diagnose_hints){.failed = true});
    assert_int_equal(found.cause, CAUSE_UNKNOWN);
    assert_int_equal(found.line, 0);
    assert_null(found.evidence);
    assert_non_null(found.advice);
    assert_null(log_diagnose(a, "all is well\n").advice);
}

static void earlier_steps_and_own_lines_are_no_evidence(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    diagnosis found = log_diagnose_with(a, OLD_TARGET "cusweep: " OLD_TARGET TYPO,
                                        &(diagnose_hints){.failed = true, .first_line = 2});
    assert_int_equal(found.cause, CAUSE_SOURCE_ERROR);
    assert_int_equal(found.line, 3);
    assert_int_equal(found.targets.count, 0);
}

static void advice_uses_the_versions_that_are_known(UNUSED_STATE)
{
    static const char log[] = "/opt/cuda-12.4/include/crt/host_config.h:1:2: error: #error -- "
                              "unsupported GNU version! gcc versions later than 13 are not\n";
    SCOPED_ARENA(a);
    assert_contains(log_diagnose(a, log).advice, "CUDA 12.4 refuses this gcc. Give");
    diagnosis found = log_diagnose_with(a, log, &(diagnose_hints){.gcc = "14.2", .cuda = "12.4.1"});
    assert_contains(found.advice, "CUDA 12.4.1 refuses this gcc (14.2)");
    assert_contains(found.advice, "gcc 13 at the newest");
}

static const char *repeat(arena *a, const char *text, size_t times)
{
    buffer out = {0};
    for (size_t i = 0; i < times; i++) {
        buffer_add(a, &out, text, strlen(text));
    }
    return buffer_text(&out);
}

/* The steps are shorter than the message, so that it lies across each boundary of the buffers. */
static void a_fault_is_found_wherever_it_lies(UNUSED_STATE)
{
    static const char message[] = "a.cu(4): error: identifier &quot;__dp4a&quot; is undefined\n";
    static const size_t boundaries[] = {16384, 65536, 112640, 114688};
    SCOPED_ARENA(outer);
    rule_list rules = log_rules(outer);
    const char *fillers[] = {repeat(outer, "copying\n", 20000), repeat(outer, "copying ", 20000)};
    for (size_t i = 0; i < 2 * COUNT_OF(boundaries); i++) {
        for (size_t size = boundaries[i / 2] - 80; size < boundaries[i / 2] + 16; size += 8) {
            SCOPED_ARENA(a);
            const char *filler = fillers[i % 2];
            const char *log = text_format(a, "%.*s%s%s", (int)size, filler, message, filler);
            diagnosis found = log_diagnose_by(a, &rules, log, strlen(log));
            assert_int_equal(found.cause, CAUSE_ARCH_FEATURE_MISSING);
            assert_int_equal(found.line, i % 2 ? 1 : size / 8 + 1);
            assert_contains(found.evidence, "a.cu(4): error: identifier \"__dp4a\"");
        }
    }
}

static void cmakes_remark_is_no_part_of_its_error(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    diagnosis found =
        log_diagnose(a, "CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n"
                        "  CMake 3.26 or higher is required.  You are running version 3.25.1\n\n\n"
                        "Not searching for unused variables given on the command line.\n");
    assert_true(text_ends(found.evidence, "version 3.25.1"));
}

static void long_evidence_is_cut_between_characters(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *wide = repeat(a, "語", 500);
    diagnosis found = log_diagnose(a, text_format(a, "%s No space left on device %s", wide, wide));
    assert_true(text_starts(found.evidence, "...語"));
    assert_true(text_ends(found.evidence, "語..."));
    assert_in_range(strlen(found.evidence), 100, 330);
}

static void any_bytes_can_be_read(UNUSED_STATE)
{
    static const char alphabet[] = "\033[]\\n&#;x1 \n\r\0\xe2\x80\xef|>:(error";
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    size_t size = 500000;
    char *noise = arena_alloc(a, size + sizeof OLD_TARGET, 1);
    uint32_t seed = 1;
    for (size_t i = 0; i < size; i++) {
        seed = seed * 1664525 + 1013904223;
        noise[i] = alphabet[(seed >> 16) % (sizeof alphabet - 1)];
    }
    memcpy(noise + size - 1, "\n" OLD_TARGET, sizeof OLD_TARGET + 1);
    diagnosis found = log_diagnose_by(a, &rules, noise, size + strlen(OLD_TARGET));
    assert_int_equal(found.cause, CAUSE_ARCH_UNSUPPORTED);
}

static void an_unreadable_log_is_an_error(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    const diagnose_hints hints = {0};
    diagnosis found;
    error err;
    assert_false(diagnose_file(&found, a, path_join(a, folder, "absent.log"), &hints, &err));
    assert_contains(err.text, "absent.log");
    assert_false(diagnose_file(&found, a, folder, &hints, &err));
    assert_contains(err.text, "Is a directory");
    assert_false(diagnose_stream(&found, a, -1, &hints, &err));
    assert_true(diagnose_file(&found, a, unit_file(a, folder, "b.log", TYPO), &hints, &err));
    assert_int_equal(found.cause, CAUSE_SOURCE_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_fault_is_the_cause_and_later_ones_are_listed),
        cmocka_unit_test(a_cascade_is_not_listed),
        cmocka_unit_test(a_specific_rule_explains_a_general_error),
        cmocka_unit_test(a_vague_error_is_explained_by_the_next_about_its_line),
        cmocka_unit_test(a_survived_test_does_not_count),
        cmocka_unit_test(a_missing_tool_counts_only_when_the_build_stops_over_it),
        cmocka_unit_test(the_projects_own_trouble_is_not_the_machines),
        cmocka_unit_test(a_failed_check_does_not_stop_the_build),
        cmocka_unit_test(an_option_is_no_missing_program),
        cmocka_unit_test(a_misused_command_yields_to_an_earlier_complaint),
        cmocka_unit_test(only_what_a_package_could_bring_is_lacked),
        cmocka_unit_test(the_word_error_is_no_failure),
        cmocka_unit_test(an_unmarked_message_yields_and_is_no_warning),
        cmocka_unit_test(a_log_that_ends_in_makes_error_has_failed),
        cmocka_unit_test(a_known_failure_is_never_none),
        cmocka_unit_test(earlier_steps_and_own_lines_are_no_evidence),
        cmocka_unit_test(advice_uses_the_versions_that_are_known),
        cmocka_unit_test(a_fault_is_found_wherever_it_lies),
        cmocka_unit_test(cmakes_remark_is_no_part_of_its_error),
        cmocka_unit_test(long_evidence_is_cut_between_characters),
        cmocka_unit_test(any_bytes_can_be_read),
        cmocka_unit_test(an_unreadable_log_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
