source: {url: ../ops, ref: 1.0}
build:
  recipe: make
  args: -j2 ${matrix.BUILD_TYPE}
  packages: libcurand-dev
  artifacts: out/*.a
  timeout: 600
check:
matrix:
  gcc: &compilers [gcc-12, 13.3, latest]
  cuda: [v12.4, 12.6.3, cu128, 13, 11.x, "12.0;12.1"]
  gencode:
    - 7.5;8.0 9.0+PTX
    - Ampere
    - 89
    - SM_100f
    - compute_90
    - 120-real
    - arch=compute_61,code=sm_61
  torch: [2.5.1, latest]
  python: ["3.10", cp312]
  BUILD_TYPE: [Release, on, -O2, no-asserts]
  exclude: {gcc: latest, gencode: "<7.0"}
  include:
allow-failure:
  - &old {cuda: 11, gcc: *compilers}
  - {<<: *old, cuda: v12.4}
