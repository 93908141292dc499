// Reading a set-up from what nvcc, gcc, clang, nvidia-smi and torch's collect_env print.

/** The first driver of each CUDA release. @type {[number, string][]} */
const DRIVERS = [
  [0, "8.0"], [384, "9.0"], [390, "9.1"], [396, "9.2"], [410, "10.0"], [418, "10.1"], [440, "10.2"],
  [450, "11.0"], [455, "11.1"], [460, "11.2"], [465, "11.3"], [470, "11.4"], [495, "11.5"],
  [510, "11.6"], [515, "11.7"], [520, "11.8"], [525, "12.0"], [530, "12.1"], [535, "12.2"],
  [545, "12.3"], [550, "12.4"], [555, "12.5"], [560, "12.6"], [565, "12.7"], [570, "12.8"],
  [575, "12.9"], [580, "13.0"], [590, "13.1"], [595, "13.2"], [610, "13.3"], [615, "13.4"],
];

/** The numbers of one series of drivers are fewer than this apart. */
const DRIVER_SERIES = 5;

/** Other outputs are far shorter. */
const PASTED_MOST = 200_000;

// Several versions in such output look like these and are not: the gcc that built Python, the CUDA
// that built torch, and the CUDA that nvidia-smi names, which is the driver's.
const VERSION_PATTERNS = {
  cuda: [/Cuda compilation tools, release [\d.]+, V(\d+\.\d+\.\d+)/, /\brelease (\d+\.\d+),/,
    /CUDA runtime version *: (\d+\.\d+(?:\.\d+)?)/],
  gcc: [/GCC version *: (?:\(.*\) )?(\d+\.\d+(?:\.\d+)?)/, /^ ?gcc version (\d+\.\d+\.\d+)/m,
    /^ ?(?:\S*-)?(?:gcc|g\+\+|cc|c\+\+)(?:-\d+)? \(.*?\) (\d+\.\d+\.\d+)/m],
  torch: [/PyTorch version *: (\d+\.\d+\.\d+[\w.]*)/],
  torch_cuda: [/CUDA used to build PyTorch *: (\d+\.\d+|None)/],
  python: [/Python version *: (\d+\.\d+)/],
  driver: [/\bCUDA (?:UMD )?Version *: ?(\d+\.\d+)/],
};

const GPU_PATTERNS = [
  /^ ?\| ?\d+ (\S.*?)(?: (?:On|Off|WDDM|TCC|MCDM|N\/A)\*?)? ?\| ?(?:[\da-f]{4,8}:|N\/A)/gim, // the table of nvidia-smi
  /\bGPU \d+: (.+?)(?: \(UUID.*)? ?$/gm, // nvidia-smi -L, and collect_env
  /^ ?Product Name : (.+)/gm, // nvidia-smi -q
  /GPU models and configuration: (?!Could not|GPU \d)(\S.*)/g,
  /^ ?\|? ?(?:\d+,? )?((?:NVIDIA|Tesla|GeForce|Quadro) (?!UNIX|\(R\)|[Dd]river|Corporation|CUDA)[^,|\n]+)/gm,
];

/** @param {string} text @returns {string | undefined} the newest CUDA that its driver knows; with "+", at least that */
function driverIn(text) {
  const number = Number(text.match(/(?:(?:driver|KMD) version ?:|NVIDIA-SMI|Kernel Module(?: for \w+)?) ?(\d{3,})\b/i)?.[1]);
  const [first, cuda] = DRIVERS.filter(([from]) => from <= number).at(-1) ?? [];
  return first === DRIVERS[DRIVERS.length - 1][0] && number >= first + DRIVER_SERIES ? `${cuda}+` : cuda;
}

/** @param {string} cuda @returns {number | undefined} the first driver that knows it */
function driverFor(cuda) {
  return DRIVERS.find(([, known]) => versionOrder(known, cuda) >= 0)?.[0];
}

/** A terminal, a chat or a page may have changed its spaces. @param {string} text */
function tidyPasted(text) {
  return text.slice(0, PASTED_MOST).replace(TERMINAL_CODES, "").replace(/\r\n?/g, "\n").replace(/[^\S\n]+/g, " ")
    .replace(/^ ?>+/gm, "").replace(/^(.{400}).+/gm, "$1");
}

/** @param {string} text @returns {string[]} the GPUs that it lists, under our name where we know them */
function gpusIn(text) {
  const tidy = tidyPasted(text);
  const names = GPU_PATTERNS.map((pattern) => [...tidy.matchAll(pattern)]).find((found) => found.length > 0) ?? [];
  return [...new Set([...new Set(names.map(([, name]) => name.trim()))].map((name) => gpuNamed(name)?.name ?? name))];
}

/** @param {string} pasted @returns {Setup} what it could recognise; "" for what it shows not to hold any more */
function readPasted(pasted) {
  const text = tidyPasted(pasted);
  const clang = text.match(/\bclang version:? (\d+\.\d+\.\d+)/i)?.[1];
  const [gpu] = gpusIn(pasted);
  // `nvidia-smi --query-gpu=name,compute_cap` is the way to ask for a GPU that the page does not know.
  const capability = text.match(/compute_cap\n(?:.*, )?(\d+\.\d)\b/)?.[1];
  /** @type {Setup} */
  const found = { gpu: gpu && gpuNamed(gpu) ? gpu : capability ?? gpu, driver: driverIn(text), gcc: clang && `${CLANG}${clang}` };
  for (const [key, patterns] of Object.entries(VERSION_PATTERNS)) {
    found[key] = patterns.map((pattern) => text.match(pattern)?.[1]).find(Boolean) ?? found[key];
  }
  if (/NVIDIA-SMI|GPU models and configuration/.test(text)) found.gpu ??= "";
  if (found.torch) found.torch = torchRelease(found.torch, Infinity);
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value !== undefined));
}
