// Lines of shell that build the project as a passing cell did. runner/repro/guide.c writes the project's own part.

/** An older nvcc reads no flags from a variable. */
const NVCC_VARIABLES_SINCE = "11.5";

/** As text_quote in runner/base/text.c. @param {string} text */
function shellWord(text) {
  return /^[\w+=.,/:@%-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {Matrix} matrix
 * @param {Cell} cell
 * @param {string} text
 */
function fillAxes(matrix, cell, text) {
  const { gcc, gencode } = cell.axes;
  const values = new Map([
    ...Object.entries(cell.axes).map(([name, value]) => /** @type {const} */ ([name.toLowerCase(), value])),
    ["gcc", ""], [CLANG, ""], [compilerOf(gcc), gcc.replace(CLANG, "")],
    ...Object.entries(matrix.spellings?.[gencode] ?? {}).map(([name, value]) => /** @type {const} */ ([`gencode.${name}`, value])),
  ]);
  return text.replace(/\$\{matrix\.([\w.-]+)\}/g, (whole, name) => values.get(name.toLowerCase()) ?? whole);
}

/** Finds the visitor's own copies of a cell's compilers. @param {Cell} cell */
function compilerLines(cell) {
  const c = compilerOf(cell.axes.gcc);
  const major = versionNumbers(testedValue(cell, "gcc").replace(CLANG, ""))[0];
  const find = (/** @type {string} */ name) => `"$(command -v ${name}-${major} || command -v ${name})"`;
  return [
    `export CC=${find(c)}`,
    `export CXX=${find(c === CLANG ? "clang++" : "g++")}`,
    `export CUDA_HOME=/usr/local/cuda-${minorOf(testedValue(cell, "cuda"))}`,
    `[ -d "$CUDA_HOME" ] || CUDA_HOME=$(realpath "$(command -v nvcc)" | sed 's,/bin/nvcc$,,')`,
  ];
}

/** A toolkit whose nvcc drops the project's own targets, as `force-targets` does. @param {string} flags */
function forcingLines(flags) {
  return [
    'kit=$(mktemp -d)',
    'mkdir "$kit/bin"',
    'for part in include lib lib64 nvvm targets; do ln -s "$CUDA_HOME/$part" "$kit"; done',
    'ln -s "$CUDA_HOME"/bin/* "$kit/bin"',
    'rm "$kit/bin/nvcc"',
    `cat >"$kit/bin/nvcc" <<'END'`,
    "#!/bin/sh",
    "skip= host=-ccbin=$CUDAHOSTCXX",
    "for word do",
    "  shift",
    "  case $word in -ccbin* | --compiler-bindir*) host= ;; esac",
    "  case $skip$word in",
    "  -gencode | --generate-code | -arch | --gpu-architecture | -code | --gpu-code) skip=value: ;;",
    "  value:* | -gencode=* | --generate-code=* | -arch=* | --gpu-*=* | -code=*) skip= ;;",
    '  *) set -- "$@" "$word" ;;',
    "  esac",
    "done",
    `exec "$REAL_NVCC" $host ${flags} "$@"`,
    "END",
    'chmod +x "$kit/bin/nvcc"',
    'export REAL_NVCC="$CUDA_HOME/bin/nvcc" CUDA_HOME="$kit"',
  ];
}

/**
 * For the calls of nvcc that name no target. One part of the cell's is enough for one GPU, and nvcc
 * refuses several with -ptx or -M. It refuses -gencode with -dlto, and for -arch=sm_90a also makes plain PTX.
 * @param {Cell} cell
 * @param {number} capability
 */
function targetFlag(cell, capability) {
  const fit = fitOf(cell.axes.gencode, capability);
  const part = cell.axes.gencode.split("+").filter((each) => fitOf(each, capability) === fit).at(-1) ?? "";
  return /\d$/.test(part) ? `-arch=${part}` : `-gencode=arch=${part.replace("sm_", "compute_")},code=${part}`;
}

/**
 * The variables of a sweep that this recipe can be expected to read.
 * @param {Matrix} matrix
 * @param {Cell} cell
 * @param {Guide} guide
 * @returns {(string | false)[]}
 */
function steeringLines(matrix, cell, { recipe, build }) {
  const spelt = matrix.spellings?.[cell.axes.gencode] ?? {};
  const python = Boolean(cell.tools.torch) || recipe === "python";
  const versions = `CUSWEEP_CUDA=${minorOf(testedValue(cell, "cuda"))} ` +
    `CUSWEEP_${compilerOf(cell.axes.gcc).toUpperCase()}=${shellWord(cell.tools[compilerOf(cell.axes.gcc)] ?? "")}`;
  return [
    'export PATH="$CUDA_HOME/bin:$PATH" CUDACXX="$CUDA_HOME/bin/nvcc" CUDAHOSTCXX="$CXX"',
    recipe !== "torch" && 'export NVCC="$CUDACXX" CUDA_PATH="$CUDA_HOME" CUDA_ROOT="$CUDA_HOME"',
    `export CUDAARCHS="${spelt.cmake}"`,
    python && `export TORCH_CUDA_ARCH_LIST="${spelt.torch}" FORCE_CUDA=1`,
    Boolean(cell.tools.torch) && recipe !== "torch" &&
      `export CMAKE_PREFIX_PATH="$(python3 -c 'import torch; print(torch.utils.cmake_prefix_path)')"`,
    (recipe === "command" || Boolean(build?.includes("CUSWEEP_"))) &&
      `export CUSWEEP_TARGETS=${cell.axes.gencode} CUSWEEP_JOBS="$(nproc)" ${versions}`,
  ];
}

/**
 * A subshell: it stops at the first failure, and leaves the visitor's shell as it was.
 * @param {Matrix} matrix
 * @param {Cell} cell
 * @param {number} capability
 */
function linesFor(matrix, cell, capability) {
  const guide = matrix.guide ?? {};
  const flag = targetFlag(cell, capability);
  const wrapped = guide.forced || versionOrder(testedValue(cell, "cuda"), NVCC_VARIABLES_SINCE) < 0;
  const tools = [
    ...compilerLines(cell),
    ...(wrapped ? forcingLines(flag) : []),
    ...steeringLines(matrix, cell, guide),
    !wrapped && guide.recipe !== "torch" && `export NVCC_PREPEND_FLAGS="${guide.recipe === "cmake" ? "" : "-ccbin=$CXX "}${flag}"`,
  ];
  const lines = guide.source ? ["(", "set -e", guide.source, ...tools, fillAxes(matrix, cell, guide.build ?? ""), ")"] : tools;
  return lines.filter(Boolean).join("\n");
}
