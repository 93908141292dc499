# Files that the reader and the schema must both refuse, each under part of the reader's message.
---
# 2:1: a matrix file must be a mapping
[a, b]
---
# 2:1: "source" must say what to build
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
---
# 2:1: "matrix" must give the axes
source: .
---
# 4:1: unknown key "biuld"; did you mean "build"?
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
biuld: {}
---
# did you mean "allow-failure"?
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
allow_failure: []
---
# unknown key "exclude" here; it belongs under "matrix"
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
exclude: []
---
# "source" must say what to build
source: {ref: main}
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
---
# unknown key "branch"
source: {url: ., branch: main}
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
---
# subdir must stay inside
source: {url: ., subdir: a/../..}
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
---
# subdir must stay inside
source: {url: ., subdir: /usr}
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
---
# name is empty
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
name: ""
---
# lacks the axis "cuda"
source: .
matrix: {gcc: 12, gencode: sm_80}
---
# unknown key "arch"; did you mean "gencode"?
source: .
matrix: {gcc: 12, cuda: 12.9, arch: sm_80}
---
# gcc has no values
source: .
matrix: {gcc: [], cuda: 12.9, gencode: sm_80}
---
# is not a version of gcc
source: .
matrix: {gcc: clang-15, cuda: 12.9, gencode: sm_80}
---
# must be a number or a word
source: .
matrix: {gcc: [[11, 12]], cuda: 12.9, gencode: sm_80}
---
# is a range
source: .
matrix: {gcc: 12, cuda: ">=12", gencode: sm_80}
---
# is not a version of cuda
source: .
matrix: {gcc: 12, cuda: 124, gencode: sm_80}
---
# is not a target
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: native}
---
# did you mean 8.0?
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: "8"}
---
# must be a number or a word
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: [[[80]]]}
---
# "all" is for gcc, clang, cuda and gencode
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, torch: all}
---
# is not a version of python
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, python: latest}
---
# cannot be a value of std
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, std: "17; rm x"}
---
# cannot be a value of dir
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, dir: ..}
---
# cannot name an axis
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, my axis: a}
---
# "require" belongs at the top level
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, require: [{gcc: 12}]}
---
# "name" belongs at the top level
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, name: ops}
---
# is a range
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, include: [{gcc: ">12"}]}
---
# a selector must be a mapping
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, exclude: [gcc12]}
---
# require is empty
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
require:
---
# gcc has no values
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
require: [{gcc: []}]
---
# did you mean "cmake"?
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {recipe: cmak}
---
# needs a command
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {recipe: command}
---
# would not run this command
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {recipe: make, command: ./x}
---
# one shell script, not a list
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {prepare: [a, b]}
---
# env must be a mapping
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {env: [A=1]}
---
# cannot name a variable
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {env: {A-B: 1}}
---
# A must be text
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {env: {A: [1]}}
---
# is not a conda package
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {packages: [--offline]}
---
# is not a conda package
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {packages: [one two]}
---
# is not a conda package
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {packages: [./local.conda]}
---
# must stay inside
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {artifacts: [../*.so]}
---
# must stay inside
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {artifacts: /lib/*.so}
---
# must be true or false
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {network: maybe}
---
# write one like 90s
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {timeout: soon}
---
# it belongs under "check"
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: {gpu: pytest}
---
# build must be a mapping
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
build: cmake
---
# did you mean "load"?
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
check: {laod: x}
---
# unknown key "msvc"
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
toolchains: {msvc: {15: x}}
---
# say which version this is
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
toolchains: {gcc: /usr/bin/g++}
---
# is not a version of gcc
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
toolchains: {gcc: {latest: g++}}
---
# names no image
source: .
matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}
toolchains: {cuda: {9.0: {image: --privileged}}}
