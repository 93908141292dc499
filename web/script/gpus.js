// NVIDIA's GPUs by name, as its tables of compute capabilities and nvidia-smi have them.

/** A capability, then series: each has * where its models go. @type {[number, ...string[]][]} */
const GPU_SERIES = [
  [121, "*: GB10, DGX Spark"],
  [120, "GeForce RTX *: 5090, 5080, 5070 Ti, 5070, 5060 Ti, 5060, 5050",
    "GeForce RTX * Laptop GPU: 5090, 5080, 5070 Ti, 5070, 5060, 5050",
    "RTX PRO * Blackwell: 6000, 5000, 4500, 4000, 2000", "RTX PRO * Blackwell Server Edition: 6000, 4500",
    "RTX PRO 6000 Blackwell * Edition: Workstation, Max-Q Workstation", "RTX PRO * Blackwell SFF Edition: 4000",
    "RTX PRO * Blackwell Laptop GPU: 5000, 4000, 3000, 2000, 1000, 500"],
  [110, "Jetson *: T5000, T4000, AGX Thor, Thor"],
  [103, "*: B300, GB300"],
  [100, "*: B200, GB200, B100"],
  [90, "*: H100, H200, GH200, H800, H20"],
  [89, "GeForce RTX *: 4090, 4080, 4080 SUPER, 4070, 4070 SUPER, 4070 Ti, 4070 Ti SUPER, 4060, 4060 Ti",
    "GeForce RTX * Laptop GPU: 4090, 4080, 4070, 4060, 4050, 3050 A", "*: L4, L40, L40S, L20, L2",
    "RTX * Ada: 6000, 5880, 5000, 4500, 4000, 4000 SFF, 2000, 2000E",
    "RTX * Ada Laptop GPU: 5000, 4000, 3500, 3000, 2000, 1000, 500"],
  [87, "Jetson *: AGX Orin, Orin NX, Orin Nano"],
  [86, "GeForce RTX *: 3090, 3090 Ti, 3080, 3080 Ti, 3070, 3070 Ti, 3060, 3060 Ti, 3050, 3050 Ti, 2050",
    "GeForce RTX * Laptop GPU: 3080, 3080 Ti, 3070, 3070 Ti, 3060, 3050, 3050 Ti", "GeForce *: MX570",
    "*: A40, A10, A10G, A16, A2", "RTX *: A6000, A5500, A5000, A4500, A4000, A3000, A2000, A1000, A400",
    "RTX * Laptop GPU: A5500, A5000, A4500, A4000, A3000, A2000, A1000, A500"],
  [80, "*: A100, A800, A30"],
  [75, "GeForce RTX *: 2080, 2080 SUPER, 2080 Ti, 2070, 2070 SUPER, 2060, 2060 SUPER",
    "GeForce GTX *: 1660, 1660 SUPER, 1660 Ti, 1650, 1650 SUPER, 1650 Ti, 1630", "GeForce *: MX550, MX450",
    "*: TITAN RTX, T4, T4G, T1200, T1000, T600, T550, T500, T400", "Quadro *: T2000",
    "Quadro RTX *: 8000, 6000, 5000, 4000, 3000"],
  [72, "Jetson *: AGX Xavier, Xavier NX"],
  [70, "Tesla *: V100, V100S", "Quadro *: GV100", "*: TITAN V"],
  [62, "Jetson *: TX2"],
  [61, "GeForce GTX *: 1080, 1080 Ti, 1070, 1070 Ti, 1060, 1050, 1050 Ti",
    "GeForce *: GT 1030, MX350, MX330, MX250, MX230, MX150", "*: TITAN Xp, TITAN X (Pascal), NVIDIA TITAN X", "Tesla *: P40, P6, P4",
    "Quadro *: P6000, P5200, P5000, P4200, P4000, P3200, P3000, P2200, P2000, P1000, P620, P600, P520, P500, P400"],
  [60, "Tesla *: P100", "Quadro *: GP100"],
  [53, "Jetson *: Nano, TX1"],
  [52, "GeForce GTX *: TITAN X, 980, 980 Ti, 970, 960, 950, 980M, 970M, 965M", "Tesla *: M60, M40, M6, M4",
    "Quadro *: M6000, M6000 24GB, M5000, M4000, M2200, M2000, M5500M"],
  [50, "GeForce GTX *: 750, 750 Ti, 745, 960M, 950M, 860M (Maxwell), 850M",
    "GeForce *: 945M, 940MX, 940M, 930MX, 930M, 920MX, 845M, 840M, 830M, MX130, MX110", "Tesla *: M10", "NVS *: 810",
    "Quadro *: K2200, K1200, K620, K2200M, K620M, M5000M, M4000M, M3000M, M2000M, M1200, M1000M, M620, M600M, M520, M500M"],
  // Older ones that could be taken for one of those.
  [35, "GeForce *: GTX TITAN, 920M, 910M"],
];

/** @typedef {{name: string, capability: number, words: string[], core: string[]}} Gpu */

/** "RTX4070Ti" has three. @param {string} text */
function gpuWords(text) {
  return text.toLowerCase().replace(/\b([rg]tx)(?=a?\d|pro)/g, "$1 ").replace(/(\d)(ti|super|ada)/g, "$1 $2")
    .replace(/\b(mobile|notebook)\b/g, "laptop").match(/[a-z0-9]+/g) ?? [];
}

/** @type {Gpu[]} */
const GPUS = GPU_SERIES.flatMap(([capability, ...series]) => series.flatMap((line) => {
  const [form, models] = line.split(": ");
  return models.split(", ").map((model) => form.replace("*", model)).map((name) =>
    ({ name, capability, words: gpuWords(name), core: gpuWords(name.replace(/^(GeForce|Tesla|Quadro(?! RTX)) | GPU$/g, "")) }));
}));

/**
 * @param {string[]} whole
 * @param {string[]} part
 */
function holdsInOrder(whole, part) {
  return part.length > 0 && ` ${whole.join(" ")} `.includes(` ${part.join(" ")} `);
}

/** Without what only says whose it is. @param {string} text */
function tellingWords(text) {
  return gpuWords(text).filter((word) => !["nvidia", "geforce", "nvgpu", "gpu", "generation"].includes(word));
}

/**
 * The GPU that a text names: the longest name within it, or else the shortest that holds it.
 * @param {string} text such as "NVIDIA A100-SXM4-80GB", "4090", or a capability
 * @returns {{name: string, capability: number} | undefined} nothing where it may be one of two capabilities
 */
function gpuNamed(text) {
  const [, major, minor] = text.trim().match(/^(\d{1,2})\.(\d)$/) ?? text.trim().match(/^sm_?(\d{1,2})(\d)$/i) ?? [];
  if (major) return { name: `GPU of compute capability ${major}.${minor}`, capability: Number(major + minor) };
  // nvidia-smi ends a long name in the middle of a word.
  const whole = text.replace(/\w*\.\.\.$/, "");
  const [words, telling] = [gpuWords(whole), tellingWords(whole)];
  const within = GPUS.filter(({ core }) => holdsInOrder(words, core));
  const longest = Math.max(...within.map(({ core }) => core.length));
  const found = within.length > 0 ? within.filter(({ core }) => core.length === longest)
    : GPUS.filter((gpu) => telling.join().length > 1 && holdsInOrder(gpu.words, telling))
      .sort((left, right) => left.words.length - right.words.length);
  const cutShort = whole !== text && GPUS.some((gpu) => holdsInOrder(gpu.words, telling) && gpu.capability !== found[0]?.capability);
  return !cutShort && found.every(({ capability }) => capability === found[0].capability) ? found[0] : undefined;
}

/** Those in which each word of the text begins a word; whole words and short names first. @param {string} text */
function searchGpus(text) {
  const words = tellingWords(text);
  const rank = (/** @type {Gpu} */ gpu) => (words.length === 0 ? 0
    : 100 * words.filter((word) => !gpu.words.includes(word)).length + gpu.core.length);
  return GPUS.filter((gpu) => words.every((word) => gpu.words.some((own) => own.startsWith(word))))
    .sort((left, right) => rank(left) - rank(right));
}
