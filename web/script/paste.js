// Reading a set-up from what nvcc, gcc, nvidia-smi and torch's collect_env print.

/** The first driver of each CUDA release. @type {[number, string][]} */
const DRIVERS = [
  [450, "11.0"], [455, "11.1"], [460, "11.2"], [465, "11.3"], [470, "11.4"], [495, "11.5"],
  [510, "11.6"], [515, "11.7"], [520, "11.8"], [525, "12.0"], [530, "12.1"], [535, "12.2"],
  [545, "12.3"], [550, "12.4"], [555, "12.5"], [560, "12.6"], [565, "12.7"], [570, "12.8"],
  [575, "12.9"], [580, "13.0"], [590, "13.1"],
];

// Several versions in such output look like these and are not: the gcc that built Python, the CUDA
// that built torch, and the CUDA that nvidia-smi names, which is the driver's.
const VERSION_PATTERNS = {
  cuda: [/Cuda compilation tools, release [\d.]+, V(\d+\.\d+\.\d+)/, /\brelease (\d+\.\d+),/,
    /CUDA runtime version\s*: (\d+\.\d+(?:\.\d+)?)/],
  gcc: [/GCC version\s*: (?:\(.*\) )?(\d+\.\d+(?:\.\d+)?)/, /^\s*gcc version (\d+\.\d+\.\d+)/m,
    /^\s*(?:\S*-)?(?:gcc|g\+\+|cc|c\+\+)(?:-\d+)? \(.*?\) (\d+\.\d+\.\d+)/m],
  torch: [/PyTorch version\s*: (\d+\.\d+\.\d+)/],
  torch_cuda: [/CUDA used to build PyTorch\s*: (\d+\.\d+|None)/],
  python: [/Python version\s*: (\d+\.\d+)/],
  driver: [/\bCUDA Version: (\d+\.\d+)/],
};

/** @param {string} text @returns {string | undefined} the newest CUDA that its driver knows */
function driverIn(text) {
  const number = Number(text.match(/Nvidia driver version\s*: (\d+)/)?.[1]);
  const next = DRIVERS.findIndex(([first]) => first > number);
  // A driver after the last row may know a CUDA that the table does not.
  return next > 0 ? DRIVERS[next - 1][1] : undefined;
}

/** @param {string} text @returns {string | undefined} the first GPU that it lists */
function gpuIn(text) {
  for (const line of text.split("\n").filter((each) => /GPU|NVIDIA|Tesla|GeForce|Quadro|Orin/.test(each))) {
    const name = GPUS.map(({ pattern }) => line.match(pattern)?.[0]).find(Boolean);
    if (name) return name;
  }
  return undefined;
}

/** @param {string} text @returns {Setup} what it could recognise */
function readPasted(text) {
  /** @type {Setup} */
  const found = { gpu: gpuIn(text), driver: driverIn(text) };
  for (const [key, patterns] of Object.entries(VERSION_PATTERNS)) {
    found[key] = patterns.map((pattern) => text.match(pattern)?.[1]).find(Boolean) ?? found[key];
  }
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value));
}
