// Whether a set-up works, from the cells alone. Only a passing cell can give a yes.

/**
 * What a user has: `gpu`, and a value for each axis but the target. `driver` is the newest CUDA that
 * the driver knows, or with "+" one that it knows at least, and
 * `torch_cuda` the one that torch was built with; both may be unknown.
 * @typedef {Record<string, string | undefined>} Setup
 */

/**
 * @typedef {object} Judgement
 * @property {"yes" | "no" | "not tested"} answer
 * @property {"passes" | "fails" | "undecided" | "no-target" | "no-toolchain" | "driver" | "torch"} reason
 * @property {Cell} [cell] the one that shows it
 * @property {Cell} [usual] with a yes: one for the GPU's own target, which does not pass
 * @property {Cell} [nearest] unless the answer is yes: the nearest that passes and runs on the GPU
 */

/** How many numbers name a release of each tool. */
const SERIES = new Map([["gcc", 1], ["cuda", 2], ["torch", 2], ["python", 2]]);

/** What it costs a user to change each; anything else is an option of the build, and costs 1. */
const CHANGE_COSTS = new Map([["gcc", 2], ["cuda", 4], ["python", 5], ["torch", 7]]);

/** Before the name of a project's own axis, which may be "gpu" or "driver" too. */
const OPTION = "option.";

/** What a user must name besides the GPU. torch counts even where it is no axis. @param {Cell[]} cells */
function setupKeys(cells) {
  const keys = Object.keys(cells[0]?.axes ?? {}).filter((name) => name !== "gencode")
    .map((name) => (SERIES.has(name) ? name : OPTION + name));
  return keys.includes("torch") || !cells.some((cell) => cell.tools.torch) ? keys : [...keys, "torch"];
}

/** After the numbers of a torch that is no release. */
const NIGHTLY = ".dev";

/**
 * @param {string} version such as "2.5.1+cu124", "2.11.0.dev20260101" or "2.6.0a0"
 * @param {number} precision
 */
function torchRelease(version, precision) {
  const early = /^[\d.]+(dev|a|b|rc)/.test(version);
  return versionNumbers(version).slice(0, early ? 2 : precision).join(".") + (early ? NIGHTLY : "");
}

/**
 * What a cell speaks for: the release that it really used, as closely as the matrix names it.
 * @param {Cell} cell
 * @param {string} key
 */
function testedValue(cell, key) {
  const written = cell.axes[key.replace(OPTION, "")] ?? "";
  if (!SERIES.has(key)) return written;
  const clang = key === "gcc" && written.startsWith(CLANG) ? CLANG : "";
  const precision = Math.max(SERIES.get(key) ?? 0, versionNumbers(written.slice(clang.length)).length);
  const exact = cell.tools[clang || key] ?? written.slice(clang.length);
  return key === "torch" ? torchRelease(exact, precision) : clang + versionNumbers(exact).slice(0, precision).join(".");
}

/**
 * @param {Cell} cell
 * @param {Setup} setup
 * @param {string} key
 */
function speaksFor(cell, setup, key) {
  const tested = testedValue(cell, key);
  const mine = setup[key] ?? "";
  if (!SERIES.has(key)) return mine === tested;
  return versionNumbers(tested.replace(CLANG, "")).length >= (SERIES.get(key) ?? 0) && `${mine}.`.startsWith(`${tested}.`) &&
    mine.endsWith(NIGHTLY) === tested.endsWith(NIGHTLY);
}

/**
 * The cells of the user's toolchain. One for gcc 12.2 outranks one for any gcc 12, and
 * one with their very build of torch outranks the others.
 * @param {Cell[]} cells
 * @param {Setup} setup
 * @param {string[]} keys
 */
function cellsOfToolchain(cells, setup, keys) {
  const matching = cells.filter((cell) => keys.every((key) => speaksFor(cell, setup, key)));
  const alike = matching.filter((cell) => setup.torch_cuda && cell.tools.torch_cuda === setup.torch_cuda);
  return keys.reduce((left, key) => {
    const most = Math.max(...left.map((cell) => testedValue(cell, key).length));
    return left.filter((cell) => testedValue(cell, key).length === most);
  }, alike.length > 0 ? alike : matching);
}

/**
 * A cubin needs a driver of its toolkit's major version, and PTX one as new as the toolkit.
 * @param {Cell} cell
 * @param {number} fit
 */
function cudaOfDriverFor(cell, fit) {
  const [major, minor = 0] = versionNumbers(testedValue(cell, "cuda"));
  return `${major}.${fit === FIT.ptx ? minor : 0}`;
}

/**
 * @param {Cell} cell
 * @param {Setup} setup
 * @param {number} fit
 */
function driverTakes(cell, { driver }, fit) {
  const [major = 0, minor = 0] = versionNumbers(driver ?? "");
  return !driver || driver.endsWith("+") || versionOrder(`${major}.${minor}`, cudaOfDriverFor(cell, fit)) >= 0;
}

/**
 * torch refuses a toolkit of another major version than its own.
 * @param {Setup} setup
 * @param {string} cuda
 */
function torchTakes(setup, cuda) {
  return !setup.torch_cuda || versionNumbers(setup.torch_cuda)[0] === versionNumbers(cuda)[0];
}

/**
 * Whether its target is the one that a build on this GPU picks by itself.
 * @param {Cell} cell
 * @param {number} capability
 */
function isPlainFor(cell, capability) {
  return targetParts(cell.axes.gencode).every(({ number, suffix }) => number === capability && !suffix);
}

/**
 * A cell for the GPU's own target that does not pass, unless the one that does is as usual a choice.
 * @param {Cell[]} ranked
 * @param {Cell} usable
 * @param {number} capability
 */
function failingUsual(ranked, usable, capability) {
  const own = (/** @type {Cell} */ cell) => fitOf(cell.axes.gencode, capability) === FIT.own;
  const failing = ranked.filter((cell) => cell.verdict !== "pass" && isDecided(cell.verdict));
  if (own(usable) && isPlainFor(usable, capability)) return undefined;
  return failing.find((cell) => own(cell) && isPlainFor(cell, capability)) ?? (own(usable) ? undefined : failing.find(own));
}

/**
 * Whether a cell that does not pass says that this GPU cannot work with its toolchain.
 * @param {Cell} cell
 * @param {number} capability
 */
function rulesOut(cell, capability) {
  if (cell.verdict !== "fail" && cell.verdict !== "unsupported") return false;
  if (isPlainFor(cell, capability)) return true;
  // A fault of another target's says nothing about this GPU's own.
  return cell.cause?.startsWith("host-compiler-too-") && cell.verdict === "unsupported" ||
    (fitOf(cell.axes.gencode, capability) !== FIT.none && !/^arch-|^no-kernel-image$/.test(cell.cause ?? ""));
}

/**
 * @param {Cell[]} cells of the user's toolchain
 * @param {Setup} setup
 * @param {number} capability
 * @returns {Judgement}
 */
function weigh(cells, setup, capability) {
  const fit = (/** @type {Cell} */ cell) => fitOf(cell.axes.gencode, capability);
  const ranked = [...cells].sort((left, right) => fit(left) - fit(right) ||
    Number(right.stage === "gpu") - Number(left.stage === "gpu") ||
    Number(isPlainFor(right, capability)) - Number(isPlainFor(left, capability)) ||
    versionOrder(right.axes.gencode, left.axes.gencode));
  const fitting = ranked.filter((cell) => fit(cell) !== FIT.none);
  const against = ranked.filter((cell) => rulesOut(cell, capability));
  // A failure on a real GPU outranks a build that was never run.
  const crash = against.find((cell) => cell.stage === "gpu");
  const passes = fitting.filter((cell) => cell.verdict === "pass" && (!crash || cell.stage === "gpu"));
  const usable = passes.find((cell) => driverTakes(cell, setup, fit(cell)));
  if (usable) return { answer: "yes", reason: "passes", cell: usable, usual: failingUsual(ranked, usable, capability) };
  if (passes.length > 0) return { answer: "no", reason: "driver", cell: passes[0] };
  if (against.length > 0) return { answer: "no", reason: "fails", cell: crash ?? against[0] };
  if (fitting.length > 0) return { answer: "not tested", reason: "undecided", cell: fitting[0] };
  return { answer: "not tested", reason: cells.length > 0 ? "no-target" : "no-toolchain" };
}

/**
 * @param {Cell[]} cells
 * @param {Setup} setup
 * @param {string[]} keys
 * @param {number} capability
 * @returns {Judgement}
 */
function decide(cells, setup, keys, capability) {
  return keys.includes("torch") && !torchTakes(setup, setup.cuda ?? "")
    ? { answer: "no", reason: "torch" }
    : weigh(cellsOfToolchain(cells, setup, keys), setup, capability);
}

/**
 * The cheapest changes first, and among those the smallest steps.
 * @param {Cell} cell
 * @param {Setup} setup
 * @param {string[]} changed
 */
function distanceTo(cell, setup, changed) {
  const size = (/** @type {string} */ version) => {
    const [major = 0, minor = 0] = versionNumbers(version.replace(CLANG, ""));
    return (version.startsWith(CLANG) ? 5000 : 0) + major * 100 + minor;
  };
  return changed.reduce((sum, key) => sum + 1e6 * (CHANGE_COSTS.get(key) ?? 1) +
    Math.min(Math.abs(size(testedValue(cell, key)) - size(setup[key] ?? "")), 1e4), 0);
}

/**
 * @param {Cell} cell
 * @param {Setup} setup
 * @param {string[]} keys
 * @returns {string[]} the keys in which the user must change to get to this cell
 */
function changesFor(cell, setup, keys) {
  return keys.filter((key) => !speaksFor(cell, setup, key));
}

/**
 * @param {Cell[]} cells
 * @param {Setup} setup
 * @param {string[]} keys
 * @param {number} capability
 */
function nearestWorking(cells, setup, keys, capability) {
  const candidates = cells
    .filter((cell) => cell.verdict === "pass" && fitOf(cell.axes.gencode, capability) !== FIT.none)
    .filter((cell) => driverTakes(cell, setup, fitOf(cell.axes.gencode, capability)))
    .map((cell) => ({ cell, distance: distanceTo(cell, setup, changesFor(cell, setup, keys)) }))
    .sort((left, right) => left.distance - right.distance);
  for (const { cell } of candidates) {
    const moved = { ...setup, ...Object.fromEntries(keys.map((key) => [key, testedValue(cell, key)])) };
    // Another torch, or a build of it without CUDA, has to be installed anew in any case.
    if (!speaksFor(cell, setup, "torch") || setup.torch_cuda === "None") moved.torch_cuda = cell.tools.torch_cuda;
    const there = decide(cells, moved, keys, capability);
    if (there.answer === "yes") return there.cell;
  }
  return undefined;
}

/**
 * @param {Cell[]} cells
 * @param {Setup} setup
 * @param {number} capability of its GPU
 * @returns {Judgement}
 */
function judge(cells, setup, capability) {
  const keys = setupKeys(cells);
  const found = decide(cells, setup, keys, capability);
  return found.answer === "yes" ? found : { ...found, nearest: nearestWorking(cells, setup, keys, capability) };
}
