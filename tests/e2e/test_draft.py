"""Under a file that no build has borne out, only what the toolchain rejects is the project's failure."""
import pytest
from sweeping import KERNEL, PASS, need_conda, outcome

CMAKE = "cmake_minimum_required(VERSION 3.20)\nproject(f NONE)\n"


def cell(project, command, files, **build):
    return project.sweep(command, files=files, build=build).cell


@pytest.mark.parametrize("files, command, cause", [
    ({"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "Choose a machine")\n'}, "cmake -B b", "unknown"),
    ({"Makefile": "$(error Makefile.config not found)\n"}, "make", "unknown"),
    ({"Makefile": "all: settings.mk\n"}, "make", "unknown"),
    ({"CMakeLists.txt": CMAKE + "add_subdirectory(frob)\n"}, "cmake -B b", "source-error"),
    ({}, "nvcc -c kernel.cu gcc", "source-error"),
    ({"a.cpp": '#include "frob.h"\n'}, "g++ -c a.cpp", "missing-header"),
    ({"a.cpp": "__host__ int a();\n"}, "g++ -c a.cpp", "source-error"),
])
def test_what_may_be_the_files_fault_is_an_error_only_in_a_draft(project, files, command, cause):
    drafted = cell(project, command, files, draft=True)
    assert outcome(drafted) == ("error", cause) and "take out build.draft" in drafted["advice"]
    assert outcome(cell(project, command, files)) == ("fail", cause)


@pytest.mark.parametrize("files, command, expected", [
    ({"a.cpp": "int a = b;\n"}, "g++ -c a.cpp", ("fail", "source-error")),
    ({"a.cpp": ""}, "g++ -c a.cpp /wd4624", ("fail", "source-error")),
    ({"a.cpp": "int a = b;\n"}, "g++ a.cpp", ("fail", "source-error")),
    ({"a.cpp": "#include <tile.h>\n", "include/tile.h": ""}, "g++ -c a.cpp", ("fail", "missing-header")),
    ({"a.cpp": "void f(); int main() { f(); }\n"}, "g++ a.cpp", ("fail", "link-error")),
    ({"kernel.cu": "texture<float> t;\n" + KERNEL}, "nvcc -c kernel.cu", ("fail", "api-removed")),
    ({}, "nvcc -c kernel.cu", PASS),
])
def test_what_the_toolchain_says_of_the_code_stands(project, files, command, expected):
    assert outcome(cell(project, command, files, draft=True)) == expected


def test_a_run_says_when_the_line_can_go(project):
    said = "take `draft: true` out"
    assert said not in project.sweep("false", build={"draft": True}).stderr
    assert said in project.sweep("nvcc -c kernel.cu", build={"draft": True}).stderr
    assert said not in project.sweep("nvcc -c kernel.cu").stderr


@pytest.mark.heavy
@pytest.mark.parametrize("code, cause", [("#include <cxxopts.hpp>\ncxxopts::Options o(1, 2, 3);\n", "source-error"),
                                         ("namespace cxxopts { void old(); }\nint main() { cxxopts::old(); }\n", "link-error")])
def test_code_that_does_not_fit_a_packages_version_is_an_error(project, code, cause):
    need_conda()
    drafted = cell(project, "g++ -std=c++17 a.cpp", {"a.cpp": code}, draft=True, packages=["cxxopts"])
    assert outcome(drafted) == ("error", cause) and "another version" in drafted["advice"]


@pytest.mark.heavy
def test_code_for_an_older_package_gets_its_line(project):
    need_conda()
    drafted = cell(project, "g++ -c a.cpp", {"a.cpp": "#include <fmt/core.h>\nfmt::MemoryWriter w;\n"}, draft=True, packages=["fmt"])
    assert outcome(drafted) == ("error", "source-error") and '"fmt<10"' in drafted["advice"]
