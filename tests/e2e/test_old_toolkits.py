"""The probe and the proof with an nvcc that behaves as CUDA 8's does, wherever it is known to differ."""
import pytest
from sweeping import PASS, ROOT, SOURCES, outcome, toolchain

# It knows no later option, variable or target. It also stands in for the host compiler, to have that
# work in two steps.
OLD_NVCC = r"""#!/bin/sh
if [ -n "$HOST" ]; then
    generated= object= last=
    for word; do
        case $word in *.cudafe1.cpp) generated=$word ;; esac
        [ "$last" != -o ] || object=$word
        last=$word
    done
    [ -n "$generated" ] || exec "$HOST" "$@"
    for word; do
        shift
        case $word in -c) word=-E ;; "$object") word=$generated.ii ;; esac
        set -- "$@" "$word"
    done
    "$HOST" "$@" && "$HOST" -c -x c++ -fpreprocessed -o "$object" "$generated.ii" && echo "compiled in two steps"
    exit
fi
unset NVCC_APPEND_FLAGS NVCC_PREPEND_FLAGS NVCC_CCBIN
last=
for word; do
    shift
    case $word in
    --version) echo 'Cuda compilation tools, release 8.0, V8.0.61'; exit ;;
    --help) printf "Allowed values for this option:  'compute_50','compute_60',\n'sm_50','sm_52','sm_60','sm_61'.\n"; exit ;;
    --list-gpu-*|--threads*|-t[0-9]*|-MD|-MMD|-MF|-MM|*-with-compile|*allow-unsupported-compiler|*forward-unknown*)
        echo "nvcc fatal   : Unknown option '${word##*-}'" >&2; exit 1 ;;
    *compute_[7-9][0-9]*) echo "nvcc fatal   : Unsupported gpu architecture 'compute_70'" >&2; exit 1 ;;
    esac
    if [ "$last" = -ccbin ]; then export HOST=$word; word=$0; fi
    set -- "$@" "$word"
    last=$word
done
exec REAL "$@"
"""


@pytest.fixture
def old(project):
    """The keys of a matrix that has that nvcc."""
    nvcc = project.folder / "nvcc"
    nvcc.write_text(OLD_NVCC.replace("REAL", toolchain("cuda-12.4")))
    nvcc.chmod(0o755)
    return {"install": False, "toolchains": {"cuda": {"8.0": str(nvcc)}}}


@pytest.mark.heavy
def test_the_example_of_that_era_gets_every_kind_of_verdict(project, old):
    project.matrix({"cuda": ["8.0"], "gencode": ["sm_52", "sm_60", "sm_61", "sm_70"]}, **old,
                   source={"url": str(ROOT / "matrices" / "tally")}, check={"load": "./tally"},
                   build={"args": ["FLAGS=-std=c++11"]})
    run = project.run()
    assert list(run.outcomes.values()) == [("fail", "arch-feature-missing"), PASS, PASS,
                                           ("unsupported", "arch-unsupported")]
    passed, refused = run.cells["gcc12-cuda8.0-sm_60"], run.cells["gcc12-cuda8.0-sm_70"]
    assert (passed["basis"], passed["artifacts"], passed["resolved"]["cuda"]) == ("built", ["tally"], "8.0.61")
    assert "compiled in two steps" in project.log(passed)
    assert "builds for sm_50, sm_52, sm_60, sm_61" in refused["advice"]


@pytest.mark.heavy
def test_a_variable_that_it_ignores_names_no_target(project, old):
    project.write(SOURCES).matrix({"cuda": ["8.0"], "gencode": ["sm_60"]}, **old,
                                  build={"command": "nvcc -c kernel.cu", "env": {"NVCC_APPEND_FLAGS": "-arch=sm_50"}})
    assert outcome(project.run().cell) == PASS


@pytest.mark.heavy
def test_gcc_4_8_is_a_version_of_its_own(project, old):
    for name in ["g++", "gcc"]:
        driver = project.folder / f"{name}-4.8"
        real = name.join(toolchain("gcc-12").rsplit("g++", 1))
        driver.write_text(f'#!/bin/sh\ncase $* in *-dumpversion) echo 4.8.5 ;; *) exec {real} "$@" ;; esac\n')
        driver.chmod(0o755)
    old["toolchains"]["gcc"] = {version: str(project.folder / "g++-4.8") for version in ["4.8", "4.9"]}
    project.write(SOURCES).matrix({"gcc": ["4.8", "4.9"], "cuda": ["8.0"], "gencode": ["sm_60"]}, **old,
                                  build={"command": "nvcc -ccbin g++-4.8 -c kernel.cu"})
    assert project.run().outcomes == {"gcc4.8-cuda8.0-sm_60": PASS,
                                      "gcc4.9-cuda8.0-sm_60": ("error", "toolchain-unavailable")}
