"""PyTorch extensions, against real torch from conda-forge."""
import pathlib
import subprocess

import pytest
import yaml
from sweeping import KERNEL, PASS, ROOT, SOURCES, need_conda, outcome

pytestmark = pytest.mark.heavy

AXES = {"cuda": ["12.9"], "torch": ["2.10"]}

# Without torch's headers these build in seconds, through the same torch machinery.
MODULE = """#include <Python.h>
void launch(float *);
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C"};
PyMODINIT_FUNC PyInit__C() { if (Py_GetVersion()[0] == '9') launch(nullptr); return PyModule_Create(&definition); }
"""
SETUP = """import torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension, CUDAExtension
setup(name="ops", version="1", packages=["ops"], ext_modules=[{extension}], cmdclass=dict(build_ext=BuildExtension))
"""
EXTENSION = 'CUDAExtension("ops._C", ["module.cpp", "kernel.cu"])'


@pytest.fixture(autouse=True)
def conda():
    need_conda()


def small(project, extension=EXTENSION, **files):
    return project.write({"setup.py": SETUP.format(extension=extension), "ops/__init__.py": "from . import _C\n",
                          "module.cpp": MODULE, "kernel.cu": KERNEL, **files})


def shelved_python(project):
    project.matrix(AXES, build={"recipe": "torch"})
    lines = project.call("toolchains", "install", "matrix.json").stdout.splitlines()
    return pathlib.Path(next(line for line in lines if line.startswith("torch ")).split("): ")[1])


def test_the_example_builds_and_imports(project):
    run = project.run("--only", "gcc=14,cuda=12.9,torch=2.10", matrix=str(ROOT / "matrices" / "torch.yaml"))
    cell = run.cells["gcc14-cuda12.9-sm_80-torch2.10"]
    assert (outcome(cell), cell["stage"], run.code) == (PASS, "load", 0)
    assert cell["resolved"]["torch"].startswith("2.10.") and cell["resolved"]["torch_cuda"].startswith("12.")
    assert "\nloaded rmsnorm/_C." in project.log(cell)


def test_targets_reach_the_build_and_torch_refuses_its_own(project):
    small(project, 'CUDAExtension("ops._C", ["module.cpp", "kernel.cu"], extra_compile_args=dict(nvcc=["-Isearch"]))')
    project.matrix({**AXES, "gencode": ["9.0+PTX", "sm_100f"]}, check={"load": 'python -c "import torch, ops"'})
    built, refused = project.run().cells.values()
    assert outcome(built) == PASS
    assert outcome(refused) == ("unsupported", "arch-unsupported") and refused["evidence"].startswith("torch 2.10")


def test_an_undefined_symbol_fails_the_load(project):
    small(project, **{"kernel.cu": KERNEL.replace("void launch(", "void lunch(")})
    cell = project.matrix(AXES).run().cell
    assert (cell["verdict"], cell["stage"]) == ("fail", "load") and "undefined symbol" in cell["evidence"]


def test_a_setup_that_asks_for_a_gpu_is_unproven_and_its_remedy_works(project):
    small(project, f'{EXTENSION} if torch.cuda.is_available() else CppExtension("ops._C", ["module.cpp"])')
    cell = project.matrix(AXES).run().cell
    assert outcome(cell) == ("unproven", "no-device-code")
    remedy = cell["advice"].split("`")[1].removeprefix("prepare: ")
    assert outcome(project.matrix(AXES, build={"prepare": remedy}).run().cell) == PASS


def test_a_pyproject_with_a_package_of_its_own(project):
    small(project, **{"pyproject.toml": '[build-system]\nrequires = ["setuptools", "torch", "toml"]\n'
                                        'build-backend = "setuptools.build_meta"\n'})
    project.write({"setup.py": "import toml\n" + (project.source / "setup.py").read_text()})
    assert outcome(project.matrix(AXES, build={"packages": ["toml"]}).run().cell) == PASS


def test_no_torch_that_fits_is_an_error_with_the_exclude_line(project):
    cell = small(project).matrix({"cuda": ["13.0"], "torch": ["2.5"]}).run().cell
    assert outcome(cell) == ("error", "toolchain-unavailable")
    assert "exclude: [{torch: 2.5, cuda: 13.0}]" in cell["advice"]


def test_a_named_environment_its_python_and_a_cuda_that_it_refuses(project):
    python = shelved_python(small(project))
    version = subprocess.check_output([python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])"], text=True).strip()
    environment = project.folder / "venv"
    subprocess.run([python, "-m", "venv", "--system-site-packages", "--without-pip", environment], check=True)
    project.matrix({"cuda": ["12.9", "13.0"], "python": [version, "3.6"]}, toolchains={"torch": {"2.10": str(environment)}})
    run = project.run()
    assert run.outcomes == {
        f"gcc12-cuda12.9-sm_80-python={version}": PASS,
        f"gcc12-cuda13.0-sm_80-python={version}": ("unsupported", "torch-cuda-mismatch"),
        "gcc12-cuda12.9-sm_80-python=3.6": ("error", "toolchain-unavailable"),
        "gcc12-cuda13.0-sm_80-python=3.6": ("error", "toolchain-unavailable"),
    }


def test_cmake_finds_the_python_that_has_torch_beside_other_packages(project):
    lists = ("cmake_minimum_required(VERSION 3.20)\nproject(f C CUDA)\nfind_package(Python3 REQUIRED Interpreter Development.Module)\n"
             'if(NOT EXISTS ${Python3_SITEARCH}/torch)\nmessage(FATAL_ERROR "not this one")\nendif()\nadd_library(f kernel.cu)\n')
    project.write({"CMakeLists.txt": lists, "kernel.cu": KERNEL}).matrix(AXES, build={"packages": ["tomli"]})
    assert outcome(project.run().cell) == PASS


@pytest.mark.long
def test_a_package_that_needs_torch_does_not_replace_the_cells(project):
    own = shelved_python(project).parents[1]
    check = f"import torch, torchmetrics\nassert torch.__file__.startswith('{own}'), torch.__file__\n"
    small(project).write({"setup.py": check + SETUP.format(extension=EXTENSION)})
    assert outcome(project.matrix(AXES, build={"packages": ["torchmetrics"]}).run().cell) == PASS
    cell = project.matrix(AXES, build={"packages": ["torch-scatter=2.1.1"]}).run().cell
    assert outcome(cell) == ("error", "toolchain-unavailable") and "pytorch=2.10" in cell["evidence"]


@pytest.mark.long
def test_init_provides_what_a_setup_would_download_as_it_runs(project):
    small(project).write({"setup.py": "from setuptools import dist\ndist.Distribution().fetch_build_eggs(['cython>=0.29', 'numpy'])\n"
                                      + SETUP.format(extension=EXTENSION)}).commit()
    assert project.call("init", "source").returncode == 0
    assert yaml.safe_load((project.folder / "cusweep.yaml").read_text())["build"] == {"recipe": "torch", "packages": ["cython"]}


def test_a_pip_that_the_project_starts_needs_no_network(project):
    project.write({"kernel.cu": KERNEL, "helper/setup.py": "import setuptools\nsetuptools.setup(name='helper', install_requires=['torch'])\n"})
    command = "python -m pip install --use-pep517 --no-deps --target . ./helper && nvcc -c kernel.cu"
    assert outcome(project.matrix(AXES, build={"command": command}).run().cell) == PASS


def test_a_setup_that_drives_cmake_with_findcuda_over_nested_submodules(project):
    inner, outer = project.folder / "inner", project.folder / "outer"
    inner.mkdir(), outer.mkdir()
    (inner / "kernel.cu").write_text(SOURCES["kernel.cu"])
    (inner / "CMakeLists.txt").write_text("find_package(CUDA REQUIRED)\n"
                                          "cuda_add_library(kernels STATIC kernel.cu OPTIONS -Xcompiler -fPIC)\n")
    project.commit(cwd=inner)
    (outer / "CMakeLists.txt").write_text("add_subdirectory(third_party/inner)\n")
    project.commit(cwd=outer)
    project.git("submodule", "add", "../inner", "third_party/inner", cwd=outer)
    project.commit(cwd=outer)
    project.write({"module.cpp": MODULE, "ops/__init__.py": "", "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.18)
        project(ops C CXX)
        add_subdirectory(third_party/outer)
        add_library(_C MODULE module.cpp)
        set_target_properties(_C PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/ops)
        target_include_directories(_C PRIVATE ${PYTHON_HEADERS})
        target_link_libraries(_C kernels)""", "setup.py": """import subprocess, sysconfig, torch
from setuptools import setup
subprocess.check_call(["cmake", "-B", "native", "-DPYTHON_HEADERS=" + sysconfig.get_path("include")])
subprocess.check_call(["cmake", "--build", "native"])
setup(name="ops", version="1", packages=["ops"], package_data=dict(ops=["*.so"]))
"""}).commit()
    project.git("submodule", "add", "../outer", "third_party/outer")
    project.commit()
    cell = project.matrix({**AXES, "gcc": ["9"]}).run().cell
    assert (outcome(cell), cell["stage"], cell["artifacts"]) == (PASS, "load", ["ops/_C.so"])


def test_an_extension_that_torch_builds_as_it_is_loaded_is_proved(project):
    script = 'from torch.utils.cpp_extension import load\nload("_C", ["module.cpp", "kernel.cu"])\n'
    project.write({"ops.py": script, "module.cpp": MODULE, "kernel.cu": KERNEL, "unused.cu": KERNEL})
    cell = project.matrix(AXES, build={"command": "python ops.py"}).run().cell
    assert outcome(cell) == PASS and cell["artifacts"] == ["jit/_C/_C.so"]


def test_init_lets_a_file_load_its_extension_and_stops_it_at_the_gpu(project):
    script = ('import torch\nfrom torch.utils.cpp_extension import load as jit\nassert torch.cuda.is_available()\n'
              'jit("_C", ["module.cpp", "kernel.cu"])\ntorch.ones(1).cuda()\n')
    project.write({"op/ops.py": script, "op/module.cpp": MODULE, "op/kernel.cu": KERNEL}).commit()
    build = yaml.safe_load(project.call("init", "source").stdout.partition("\nwrote ")[0])["build"]
    assert outcome(project.matrix(AXES, build=build).run().cell) == PASS


def test_init_calls_a_loader_that_waits_to_be_used_and_keeps_the_list_of_targets(project):
    script = ('import os\nimport torch.utils.cpp_extension\nfrom .sizes import SIZE\n\n\ndef plugin():\n'
              "    os.environ['TORCH_CUDA_ARCH_LIST'] = ''\n"
              '    return torch.utils.cpp_extension.load("_C", ["module.cpp", "kernel.cu"])\n')
    project.write({"op/__init__.py": "from .ops import plugin\n", "op/sizes.py": "SIZE = 1\n", "op/ops.py": script,
                   "op/module.cpp": MODULE, "op/kernel.cu": KERNEL}).commit()
    build = yaml.safe_load(project.call("init", "source").stdout.partition("\nwrote ")[0])["build"]
    assert outcome(project.matrix(AXES, build=build).run().cell) == PASS
    del build["prepare"]
    assert outcome(project.matrix(AXES, build=build).run().cell) == ("error", "arch-unsupported")


def test_init_answers_for_the_gpus_properties(project):
    small(project, **{"setup.py": "import torch\nassert torch.cuda.get_device_properties(torch.cuda.current_device()).major >= 8\n"
                                  + SETUP.format(extension=EXTENSION)}).commit()
    build = yaml.safe_load(project.call("init", "source").stdout.partition("\nwrote ")[0])["build"]
    assert outcome(project.matrix(AXES, build=build).run().cell) == PASS


@pytest.mark.long
def test_init_takes_an_older_python_for_a_setup_that_needs_one(project):
    old = 'def version():\n    exec("__version__ = 1")\n    return locals()["__version__"]\nversion()\n'
    small(project, **{"setup.py": old + SETUP.format(extension=EXTENSION)}).commit()
    written = yaml.safe_load(project.call("init", "source").stdout.partition("\nwrote ")[0])
    assert written["matrix"]["python"] == [3.11] and "draft" not in written["build"]


def test_torchs_warning_about_the_drivers_stub_hides_no_failure(project):
    project.write({"ops.py": "import torch\ntorch.cuda.is_available()\nraise SystemExit('Choose a model')\n"})
    assert outcome(project.matrix(AXES, build={"command": "python ops.py"}).run().cell) == ("fail", "unknown")
