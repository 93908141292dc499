// Which GPU runs which device code. A compute capability is written as in a target: 8.6 is 86.

/** Their cubins run on no other GPU, and no other's run on them. */
const TEGRA = [32, 53, 62, 72, 87, 88, 101, 110];

/** @param {number} capability */
function dotted(capability) {
  return `${Math.floor(capability / 10)}.${capability % 10}`;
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
