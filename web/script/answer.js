// The answer to "Will it build on my machine?", in a visitor's words.

/** Why a build fails, where the title of its cause would not do for a visitor. @type {Record<string, string | undefined>} */
const PLAIN_CAUSES = {
  "host-compiler-too-new": "the compiler is too new for this CUDA",
  "host-compiler-too-old": "the compiler is too old",
  "host-library-conflict": "this CUDA cannot read the compiler's C++ library",
  "arch-unsupported": "these versions cannot make code for this GPU",
  "wrong-target": "it makes code for other GPUs instead",
  "no-device-code": "it makes nothing for a GPU",
  "check-failed": "it builds, and then the project's own test fails",
  unknown: "its log does not say why",
};

/** These GPUs need a newer driver than the code of CUDA 12 does. */
const BLACKWELL = { capability: 100, driver: 570 };

/**
 * @typedef {object} Question
 * @property {PageData} page
 * @property {Matrix} matrix
 * @property {Setup} setup
 * @property {{name: string, capability: number}} gpu
 */

/**
 * @param {Matrix} matrix
 * @param {Cell} cell
 */
function plainCause(matrix, { cause = "unknown" }) {
  const title = matrix.titles[cause] ?? "";
  return PLAIN_CAUSES[cause] ?? title.charAt(0).toLowerCase() + title.slice(1);
}

/**
 * @param {Cell} cell
 * @param {string} text
 */
function cellLink(cell, text) {
  return make("a", { href: cellAddress(cell.id) }, text);
}

/**
 * The oldest driver that runs a cell's code, as "driver 525".
 * @param {Cell} cell
 * @param {number} capability
 */
function driverNeeded(cell, capability) {
  const cuda = cudaOfDriverFor(cell, fitOf(cell.axes.gencode, capability));
  const number = driverFor(cuda);
  return number ? `driver ${Math.max(number, capability >= BLACKWELL.capability ? BLACKWELL.driver : 0)}`
    : `a driver for CUDA ${cuda}`;
}

/**
 * @param {Question} question
 * @param {Judgement} judgement
 * @returns {Child[]} one sentence for a No
 */
function explain({ matrix, setup, gpu }, { reason, cell, usual }) {
  const versions = listed(setupKeys(matrix.cells).map((key) => valueLabel(key, setup[key] ?? "")));
  if (!cell) {
    const torch = setup.torch_cuda === "None" ? "without CUDA" : `for CUDA ${setup.torch_cuda}, and refuses CUDA ${setup.cuda}`;
    return [reason === "torch" ? `Your torch was built ${torch}.`
      : reason === "no-target" ? `It was tried with ${versions}, but only for other GPUs than your ${gpu.name}. It may well work.`
      : `It has not been tried with ${versions}. It may well work.`];
  }
  if (usual) {
    // "It needs a newer GPU" would make no sense beside an older target that works.
    const why = usual.cause === "arch-feature-missing" ? "" : `: ${plainCause(matrix, usual)}`;
    return [cellLink(usual, `The usual build for your ${gpu.name}`), `, ${usual.axes.gencode}, fails${why}. `,
      `Ask for ${cell.axes.gencode} instead, which runs on it too. The lines below do that.`];
  }
  if (reason === "passes") return [`It builds for your ${gpu.name} with ${versions}.`];
  if (reason === "driver") {
    return [`With CUDA ${testedValue(cell, "cuda")} it needs a newer driver: ${driverNeeded(cell, gpu.capability)} or later, `,
      `while yours stops at CUDA ${setup.driver}.`];
  }
  const build = cellLink(cell, `the build for your ${gpu.name}`);
  if (reason === "fails") return [`With ${versions}, `, build, ` fails: ${plainCause(matrix, cell)}.`];
  return [`With ${versions}, `, build, cell.verdict === "pending" ? " is still to be tried." : " was inconclusive.", " It may well work."];
}

/**
 * What the visitor must know before relying on a passing cell.
 * @param {Question} question
 * @param {Cell} cell
 */
function describeProof({ setup, gpu }, cell) {
  const exact = [compilerOf(cell.axes.gcc), "cuda", "torch", "python"].filter((key) => cell.tools[key])
    .map((key) => `${axisTitle(key)} ${cell.tools[key]}`);
  const fit = fitOf(cell.axes.gencode, gpu.capability);
  const torch = !setup.torch_cuda && cell.tools.torch_cuda && `a torch built for CUDA ${versionNumbers(cell.tools.torch_cuda)[0]}`;
  const needs = [!setup.driver && `${driverNeeded(cell, gpu.capability)} or later`, torch].flatMap((each) => each || []);
  return make("p", { class: "quiet" }, cellLink(cell, `The build for ${cell.axes.gencode}`),
    ` was tested with ${listed(exact)}; ${cell.stage === "gpu" ? "it ran on a GPU" : "built, not run"}.`,
    fit === FIT.cubin && " Its code is for an older GPU of your generation, and runs on yours.",
    fit === FIT.ptx && " Your driver translates its code at the first start.",
    needs.length > 0 && ` It needs ${listed(needs)}.`);
}

/**
 * A part that is filled later, or never.
 * @param {string} id
 * @param {() => Promise<Child[]>} find
 */
function latePart(id, find) {
  const element = make("div", { id });
  whileLoading(element, async () => fill(element, ...await find()));
  return element;
}

/**
 * @param {Question} question
 * @param {Cell} cell
 * @returns {Promise<Child[]>}
 */
async function offerWheels({ page }, cell) {
  const [details, offered] = await Promise.all([loadDetails(page), loadWheels(page)]);
  const addresses = (details.cells[cell.id].kept ?? []).flatMap((file) => wheelAddress(page, offered, file) ?? []);
  const python = minorOf(cell.tools.python ?? "");
  return addresses.length === 0 ? [] : [
    make("h3", {}, "Install the wheel that was tested", python && `, for Python ${python}`),
    copyable(`pip install ${addresses.map(shellWord).join(" ")}`, "the pip line"),
  ];
}

/**
 * @param {Question} question
 * @param {Cell} cell
 * @param {string} title
 * @returns {Child[]}
 */
function drawLines(question, cell, title) {
  const { matrix, gpu } = question;
  const { source, packages = [], variables = [] } = matrix.guide ?? {};
  return [
    cell.wheel && latePart("wheel", () => offerWheels(question, cell)),
    make("h3", {}, source ? title : "Set these variables, then build it as its own instructions say"),
    packages.length > 0 && make("p", {}, `First install ${fillAxes(matrix, cell, listed(packages))}; these are conda-forge's names.`),
    variables.length > 0 && make("p", {}, `The build reads ${listed(variables)} from your environment.`),
    copyable(linesFor(matrix, cell, gpu.capability), "the lines that build it"),
  ];
}

/**
 * @param {Question} question
 * @param {boolean} failing whether to say so when there is none
 * @returns {Promise<Child[]>}
 */
async function offerRelease({ page, setup, gpu }, failing) {
  const { works, tried } = await newestWorking(page, setup, gpu.capability);
  const link = works && make("a", { href: page.home + works.page }, works.name);
  return [link ? make("p", {}, "The newest release that works on your set-up is ", link, ".")
    : failing && tried > 0 && make("p", {}, "No other release is known to work on your set-up.")];
}

/** @param {Question} question @returns {Child[]} */
function drawAnswer(question) {
  const { matrix, setup, gpu } = question;
  const judgement = judge(matrix.cells, setup, gpu.capability);
  const { answer, nearest, usual } = judgement;
  const working = answer === "yes" ? judgement.cell : nearest;
  const [look, word] = usual ? ["unproven", "Only with another target"]
    : { yes: ["pass", "Yes"], no: ["fail", "No"], "not tested": ["unsupported", "Not tested"] }[answer];
  const changed = nearest ? changesFor(nearest, setup, setupKeys(matrix.cells)) : [];
  const change = nearest && (changed.length > 0 ? listed(changed.map((key) => valueLabel(key, testedValue(nearest, key))))
    : `torch for CUDA ${nearest.tools.torch_cuda ?? testedValue(nearest, "cuda")}`);
  return [
    make("p", { class: `reply ${look}` }, make("strong", { class: "mark" }, word), " ", ...explain(question, judgement)),
    !working && answer === "no" && judgement.reason !== "driver" &&
      make("p", {}, "No tested set-up works on this GPU", setup.driver && " with your driver", ", for this version of the project."),
    nearest && make("p", { id: "nearest" }, "The nearest set-up that works has ", cellLink(nearest, change ?? ""), "."),
    answer !== "yes" && latePart("release", () => offerRelease(question, answer === "no")),
    working && describeProof(question, working),
    // A screen reader says the answer, and leaves the lines to be read at will.
    working && make("div", { class: "how", "aria-live": "off" },
      ...drawLines(question, working, `To build it${nearest ? ` with ${change}` : ""}, paste this into a shell`)),
    make("p", { "aria-live": "off" },
      copyButton("Copy a link to this answer", () => location.href.split("#")[0] + fragmentOf(keptKeys(["my."])))),
  ];
}

/**
 * What can be said before all is chosen.
 * @param {Matrix} matrix
 * @param {Setup} setup
 * @param {string[]} missing the titles of the empty fields
 * @returns {Child[]}
 */
function drawPrompt(matrix, { gpu: typed = "" }, missing) {
  const gpu = gpuNamed(typed);
  if (typed.trim() && !gpu) {
    return [make("p", {}, ...(searchGpus(typed.replace(/\w*\.\.\.$/, "")).length > 0
      ? ["Choose your GPU: several fit ", make("q", {}, typed), "."]
      : ["This page does not know the GPU ", make("q", {}, typed), ". Type its compute capability instead, which ",
        make("code", {}, "nvidia-smi --query-gpu=compute_cap --format=csv"), " prints."]))];
  }
  const working = matrix.cells.filter((cell) => gpu && cell.verdict === "pass" && fitOf(cell.axes.gencode, gpu.capability) !== FIT.none);
  const cudas = [...new Set(working.map((cell) => testedValue(cell, "cuda")))].sort(versionOrder);
  return [make("p", { class: "quiet" }, `Choose your ${listed(missing)}.`,
    cudas.length > 0 && ` Some set-ups with CUDA ${listed(cudas)} build for your ${gpu?.name}.`)];
}
