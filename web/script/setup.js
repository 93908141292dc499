// "My set-up": the form, and the answer in words.

/** Offered beside the tested ones, so that most people find theirs. */
const USUAL_VERSIONS = new Map([
  ["cuda", "11.8 12.0 12.1 12.2 12.3 12.4 12.5 12.6 12.8 12.9 13.0 13.1 13.2"],
  ["gcc", "7 8 9 10 11 12 13 14 15 16"],
  ["torch", "2.1 2.2 2.3 2.4 2.5 2.6 2.7 2.8 2.9 2.10"],
]);

const PASTED_TITLES = new Map([["gpu", "GPU"], ["driver", "a driver for CUDA"], ["torch_cuda", "torch built for CUDA"]]);

/**
 * @param {string} label
 * @param {string[][]} options value and text
 */
function optionGroup(label, options) {
  return options.length > 0 &&
    make("optgroup", { label }, ...options.map(([value, text = value]) => make("option", { value }, text)));
}

/** @param {Cell[]} cells */
function gpuSelect(cells) {
  const targets = [...new Set(cells.map((cell) => cell.axes.gencode))];
  const numbers = new Set([...GPUS.map((gpu) => gpu.capability), ...targets.flatMap(targetParts).map((part) => part.number)]);
  return make("select", {}, make("option", { value: "" }, "Choose"),
    optionGroup("By name", GPUS.map(({ name }) => [name])),
    optionGroup("By compute capability", [...numbers].sort((left, right) => left - right).map((each) => [dotted(each)])));
}

/**
 * An option of the build starts at its first value. What the user has installed starts empty.
 * @param {Cell[]} cells
 * @param {string} key
 */
function valueSelect(cells, key) {
  const tested = [...new Set(cells.map((cell) => testedValue(cell, key)))].filter(Boolean).sort(versionOrder);
  const others = USUAL_VERSIONS.get(key)?.split(" ").filter((version) => !tested.includes(version)) ?? [];
  return make("select", {}, SERIES.has(key) && make("option", { value: "" }, "Choose"),
    optionGroup("In the grid", tested.map((value) => [value])),
    optionGroup("Not tested", others.map((value) => [value])));
}

/**
 * @param {HTMLSelectElement} select
 * @param {string | null} value it may have been pasted, and so not be on offer yet
 */
function showChoice(select, value) {
  if (value && ![...select.options].some((option) => option.value === value)) {
    select.append(make("option", { value }, value));
  }
  select.value = value || (select.options[0]?.value ?? "");
}

/**
 * @param {Cell} cell
 * @param {string[]} keys
 */
function describeValues(cell, keys) {
  return listed(keys.map((key) => `${axisTitle(key)} ${testedValue(cell, key)}`));
}

/**
 * @param {Cell} cell
 * @param {string} text
 */
function cellLink(cell, text) {
  return make("a", { href: cellAddress(cell.id) }, text);
}

/**
 * @param {Matrix} matrix
 * @param {Setup} setup
 * @param {Judgement} judgement
 * @returns {Child[]}
 */
function explainJudgement(matrix, setup, { reason, cell }) {
  if (!cell) {
    const torch = setup.torch_cuda === "None" ? "without CUDA" : `for CUDA ${setup.torch_cuda}, and refuses CUDA ${setup.cuda}`;
    return [reason === "torch" ? `Your torch was built ${torch}.`
      : reason === "no-target" ? "These tools were tested, but for no target that runs on this GPU."
      : "The grid does not have these versions together."];
  }
  const build = cellLink(cell, `The build for ${cell.axes.gencode}`);
  if (reason === "passes") return [build, " passes, and its code fits this GPU."];
  if (reason === "driver") return [build, ` passes, but needs a newer driver than yours, which knows CUDA ${setup.driver}.`];
  const why = cell.cause ? `. ${matrix.titles[cell.cause]}.` : ".";
  const verdict = cell.verdict === "fail" ? "fails" : cell.verdict === "error" ? "gave no answer" : `is ${cell.verdict}`;
  return [build, ` ${verdict}${why}`];
}

/**
 * What the user must know before relying on a passing cell.
 * @param {Cell} cell
 * @param {number} capability
 */
function describeProof(cell, capability) {
  const exact = [...SERIES.keys()].filter((key) => cell.tools[key]).map((key) => `${axisTitle(key)} ${cell.tools[key]}`);
  const fit = fitOf(cell.axes.gencode, capability);
  return [
    `Tested with ${listed(exact)}; ${cell.stage === "gpu" ? "it ran on a GPU" : "built, not run"}.`,
    fit === FIT.cubin && "Its cubin is for an older GPU of the same generation.",
    fit === FIT.ptx && `It runs as PTX, which needs a driver for CUDA ${testedValue(cell, "cuda")} or newer.`,
  ].filter(Boolean).join(" ");
}

/**
 * @param {Matrix} matrix
 * @param {Setup} setup
 * @param {number} capability
 * @returns {Child[]}
 */
function drawAnswer(matrix, setup, capability) {
  const judgement = judge(matrix.cells, setup, capability);
  const { answer, nearest } = judgement;
  const working = answer === "yes" ? judgement.cell : nearest;
  const look = { yes: "pass", no: "fail", "not tested": "unproven" }[answer];
  const changed = nearest ? changesFor(nearest, setup, setupKeys(matrix.cells)) : [];
  return [
    make("p", { class: `reply ${look}` },
      make("strong", { class: "mark" }, answer[0].toUpperCase() + answer.slice(1)),
      ...explainJudgement(matrix, setup, judgement)),
    !working && make("p", {}, "No tested set-up works on this GPU", setup.driver && " with your driver", "."),
    nearest && make("p", { id: "nearest" }, "The nearest set-up that works has ",
      cellLink(nearest, changed.length > 0 ? describeValues(nearest, changed) : `torch for CUDA ${testedValue(nearest, "cuda")}`), "."),
    working && make("p", { class: "quiet" }, describeProof(working, capability)),
    working && copyable(variablesFor(working)),
  ];
}

/** @param {HTMLTextAreaElement} area */
function takePasted(area) {
  const found = Object.entries(readPasted(area.value));
  byId("recognised").textContent = found.length > 0
    ? `Found ${listed(found.map(([key, value]) => `${PASTED_TITLES.get(key) ?? axisTitle(key)} ${value}`))}.`
    : area.value.trim() && "Found no version and no GPU in this text.";
  go(Object.fromEntries(found.map(([key, value]) => [`my.${key}`, value ?? null])));
}

/** @param {Matrix} matrix */
function startSetup(matrix) {
  const keys = setupKeys(matrix.cells);
  const fields = [
    { key: "gpu", title: "GPU", select: gpuSelect(matrix.cells) },
    ...[...new Set(["cuda", ...keys])].map((key) => ({ key, title: axisTitle(key), select: valueSelect(matrix.cells, key) })),
  ];
  // What was pasted about the driver or about torch is no longer true of another GPU or torch.
  /** @type {Record<string, Record<string, null>>} */
  const outdated = { gpu: { "my.driver": null }, torch: { "my.torch_cuda": null } };
  for (const { key, select } of fields) {
    select.addEventListener("change", () => go({ [`my.${key}`]: select.value, ...outdated[key] }));
  }
  fill(byId("setup-fields"), ...fields.map(({ title, select }) => make("label", {}, title, select)));
  const area = /** @type {HTMLTextAreaElement} */ (byId("pasted"));
  area.addEventListener("input", () => takePasted(area));

  watch(["my."], (view) => {
    /** @type {Setup} */
    const setup = { driver: view.get("my.driver") ?? undefined, torch_cuda: view.get("my.torch_cuda") ?? undefined };
    for (const { key, select } of fields) {
      showChoice(select, view.get(`my.${key}`));
      setup[key] = select.value;
    }
    const capability = capabilityOf(setup.gpu ?? "");
    const missing = fields.filter(({ key }) => (key === "gpu" ? !capability : !setup[key])).map(({ title }) => title);
    fill(byId("answer"), ...(capability && missing.length === 0
      ? drawAnswer(matrix, setup, capability)
      : [make("p", { class: "quiet" }, `Will it build on your machine? Choose your ${listed(missing)}.`)]));
  });
}
