// Which GPU runs which device code. A compute capability is written as in a target: 8.6 is 86.

/** @typedef {{name: string, capability: number, pattern: RegExp}} Gpu */

/** @type {[string, number, RegExp][]} */
const GPU_ROWS = [
  ["P100", 60, /\bP100\b/],
  ["GTX 1080", 61, /\bGTX 10\d0\b|\bP40?\b|\bTITAN Xp\b/i],
  ["V100", 70, /\bV100S?\b|\bTITAN V\b/],
  ["Jetson Xavier", 72, /\bXavier\b/],
  ["T4", 75, /\bT4G?\b/],
  ["GTX 1660", 75, /\bGTX 16\d0\b/],
  ["RTX 2080", 75, /\bRTX 20[678]0\b|\bQuadro RTX\b|\bTITAN RTX\b/],
  ["A100", 80, /\bA[18]00\b/],
  ["A30", 80, /\bA30\b/],
  ["A10", 86, /\bA10G?\b/],
  ["A40", 86, /\bA40\b/],
  ["RTX 3090", 86, /\bRTX 30[5-9]0\b/],
  ["RTX A6000", 86, /\bRTX A\d{3,4}\b/],
  ["Jetson Orin", 87, /\bOrin\b/],
  ["L4", 89, /\bL4\b/],
  ["L40S", 89, /\bL[24]0S?\b/],
  ["RTX 4090", 89, /\bRTX 40[5-9]0\b/],
  ["RTX 6000 Ada", 89, /\bRTX \d+ (SFF )?Ada\b/],
  ["H100", 90, /\bH[18]00\b/],
  ["H200", 90, /\bG?H200?\b/],
  ["B200", 100, /\bG?B200\b/],
  ["B300", 103, /\bG?B300\b/],
  ["Jetson Thor", 110, /\bThor\b/],
  ["RTX 5090", 120, /\bRTX 50[5-9]0\b/],
  ["RTX PRO 6000", 120, /\bRTX PRO \d+ Blackwell\b/],
  ["DGX Spark", 121, /\bGB10\b/],
];

/** @type {Gpu[]} */
const GPUS = GPU_ROWS.map(([name, capability, pattern]) => ({ name, capability, pattern }));

/** Their cubins run on no other GPU, and no other's run on them. */
const TEGRA = [32, 53, 62, 72, 87, 88, 101, 110];

/** @param {number} capability */
function dotted(capability) {
  return `${Math.floor(capability / 10)}.${capability % 10}`;
}

/** @param {string} name a GPU's, or a capability such as "8.6" @returns {number | undefined} */
function capabilityOf(name) {
  return /^\d{1,2}\.\d$/.test(name)
    ? Number(name.replace(".", ""))
    : GPUS.find((gpu) => gpu.name === name || gpu.pattern.test(name))?.capability;
}

/** @typedef {{number: number, suffix: string, ptx: boolean}} TargetPart */

/** @param {string} target such as "sm_75+sm_86+compute_86" @returns {TargetPart[]} */
function targetParts(target) {
  return [...target.matchAll(/(sm|compute)_(\d+)([af]?)/g)].map(([, kind, number, suffix]) =>
    ({ number: Number(number), suffix, ptx: kind === "compute" }));
}

/**
 * @param {TargetPart} part
 * @param {number} capability
 */
function partRuns({ number, suffix, ptx }, capability) {
  if (number === capability) return true;
  if (suffix === "a" || number > capability) return false;
  if (ptx && !suffix) return true;
  return Math.floor(number / 10) === Math.floor(capability / 10) &&
    !TEGRA.includes(number) && !TEGRA.includes(capability);
}

/** The ways in which a target can run on a GPU, best first. */
const FIT = { own: 0, cubin: 1, ptx: 2, none: 3 };

/**
 * @param {string} target
 * @param {number} capability
 */
function fitOf(target, capability) {
  const fits = targetParts(target).filter((part) => partRuns(part, capability))
    .map(({ number, ptx }) => (ptx ? FIT.ptx : number === capability ? FIT.own : FIT.cubin));
  return Math.min(FIT.none, ...fits);
}
