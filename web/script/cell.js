// The view of one cell.

/** @type {Record<string, string | undefined>} */
const STAGES = { build: "build", load: "load check", gpu: "run on a GPU" };

/**
 * @param {CellDetails} details
 * @param {Build | undefined} build
 */
function describeBasis({ basis, reused_from: reused }, build) {
  const how = basis === "grouped" ? `grouped: ${build?.targets.join(", ") ?? "several targets"}`
    : basis === "probed" ? "probed: the toolchain's refusal"
    : basis && "built alone";
  return how && how + (reused ? `; reused from run ${reused}` : "");
}

/**
 * @param {Cell} cell
 * @param {CellDetails} details
 * @param {Build | undefined} build
 */
function drawFacts(cell, details, build) {
  const facts = [
    ...Object.entries(cell.tools).map(([tool, version]) => [tool === "torch_cuda" ? "torch built for CUDA" : axisTitle(tool), version]),
    ["Stage reached", STAGES[cell.stage ?? ""]],
    ["Required", cell.required ? "yes" : "no"],
    ["Basis", describeBasis(details, build)],
    ["Time", build && `${duration(build.wall_s)}; ${duration(build.cpu_s)} of CPU`],
    ["Peak memory", build?.peak_kb ? byteSize(build.peak_kb * 1024) : undefined],
    ["Proven in", details.artifacts?.join(", ")],
  ];
  return make("dl", { class: "facts" }, ...facts.map(([name, value]) =>
    value && make("div", {}, make("dt", {}, name), make("dd", {}, value))));
}

/**
 * @param {Matrix} matrix
 * @param {Cell} cell
 * @param {CellDetails} details
 */
function drawReason(matrix, cell, details) {
  const { nearest_pass: nearest, first_bad: culprit } = details;
  const plain = cell.verdict === "pass" ? "It builds, and its device code is proven" : "It has not been decided";
  return make("section", {},
    make("h3", {}, cell.cause ? matrix.titles[cell.cause] : plain, " ", cell.cause && make("code", { class: "quiet" }, cell.cause)),
    details.evidence && make("pre", {}, details.evidence),
    details.advice && make("p", {}, details.advice),
    nearest && make("p", {}, "Nearest pass: ", make("a", { href: cellAddress(nearest.id) }, nearest.text), "."),
    culprit && make("p", { id: "first-bad" }, "First bad commit: ", make("code", {}, culprit.commit.slice(0, 10)), " ",
      culprit.subject && make("q", {}, culprit.subject)),
    details.also && make("p", {}, `The log also shows ${listed(details.also)}.`),
    details.flaky && make("p", { class: "notice" }, "Flaky: the same inputs have given different verdicts."),
    ...(details.notes ?? []).map((note) => make("p", { class: "notice" }, note)));
}

/**
 * A section whose content arrives later.
 * @param {string} title
 * @param {(element: HTMLElement) => Promise<void>} show
 */
function loadedSection(title, show) {
  const content = make("section");
  whileLoading(content, () => show(content));
  return make("section", {}, make("h3", {}, title), content);
}

/** Marks the line that the address names now, in the log that is open. */
let followLine = () => {};

/**
 * @param {HTMLElement} element
 * @param {PageData} page
 * @param {CellDetails} details
 * @param {string} command which prints the log
 */
async function showCellLog(element, page, { log = "", line = 0 }, command) {
  const index = /** @type {Record<string, LogEntry | undefined>} */ (await load(`${page.root}logs/index.js`));
  const entry = index[log];
  if (entry) {
    const wanted = () => Math.trunc(Number(parseView(location.hash).get("line"))) || line;
    await showLog(element, page, entry, wanted());
    followLine = () => {
      const box = /** @type {HTMLElement | null} */ (element.querySelector(".log"));
      if (box && !markLine(box, wanted())) showLog(element, page, entry, wanted()).catch((problem) => fill(element, problem.message));
    };
  } else {
    fill(element, make("p", { class: "quiet" }, "The site does not have this log. ", make("code", {}, command),
      " prints it, unless ", make("code", {}, "cusweep gc"), " has removed it."));
  }
}

/**
 * @param {Cell} cell
 * @param {CellDetails} details
 * @param {number} run
 */
function drawHeavier(cell, { heavier }, run) {
  return heavier && make("section", { id: "heavier" }, make("h3", {}, "Kernels that became heavier"),
    make("ul", {}, ...heavier.map(({ name, target, text }) => make("li", {}, make("code", {}, name), ` for ${target} ${text}`))),
    make("p", { class: "quiet" }, make("code", {}, `cusweep kernels ${cell.id} --run ${run}`), " lists every kernel."));
}

/**
 * @param {HTMLElement} element
 * @param {PageData} page
 * @param {KeptFile[]} files
 * @param {string} command which writes them
 */
async function showKept(element, page, files, command) {
  const offered = await loadWheels(page);
  fill(element, make("ul", { id: "kept" }, ...files.map((file) => {
    const href = wheelAddress(page, offered, file);
    return make("li", {}, make(href ? "a" : "span", { href }, file.path), " ",
      make("span", { class: "quiet" }, `${byteSize(file.size)} · SHA-256 `, make("code", {}, file.sha256)));
  })), make("p", { class: "quiet" }, make("code", {}, command), " writes them."));
}

/**
 * @param {HTMLElement} body
 * @param {PageData} page
 * @param {number} run
 * @param {Matrix} matrix
 * @param {Cell} cell
 */
async function showCell(body, page, run, matrix, cell) {
  const all = await loadDetails(page);
  const details = all.cells[cell.id];
  const operands = `${cell.id} --run ${run}`;
  fill(body,
    drawReason(matrix, cell, details),
    drawHeavier(cell, details, run),
    // Nothing that arrives later stands above the log, which would push its marked line out of sight.
    details.log && loadedSection("Log", (element) => showCellLog(element, page, details, `cusweep log ${operands}`)),
    drawFacts(cell, details, all.builds.find(({ id }) => id === details.build)),
    details.kept && loadedSection("Kept files", (element) =>
      showKept(element, page, details.kept ?? [], `cusweep artifacts --out dist --only ${operands}`)),
    loadedSection("History", (element) => showStrip(element, page, run, cell)),
    cell.verdict !== "pending" && make("section", {}, make("h3", {}, "Reproduce it"),
      copyable(`cusweep repro ${operands}`, "The command")));
}

/**
 * @param {PageData} page
 * @param {number} run
 * @param {Matrix} matrix
 */
function startCellView(page, run, matrix) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("cell"));
  const leave = () => go({ cell: null, line: null });
  // The event comes late, when another cell may have been opened already.
  dialog.addEventListener("close", () => dialog.open || leave());
  dialog.addEventListener("cancel", leave);
  dialog.addEventListener("mousedown", (event) => event.target === dialog && event.offsetX < 0 && leave());
  watch(["cell"], (view) => {
    const id = view.get("cell");
    followLine = () => {};
    if (!id) {
      dialog.close();
      return;
    }
    const cell = matrix.cells.find((each) => each.id === id);
    const body = make("div", { class: "cell-body" }, make("p", {}, `Run ${run} has no such cell.`));
    const close = button("Close", leave);
    fill(dialog,
      make("div", { class: "cell-head" },
        cell && make("span", { class: `chip ${cell.verdict}` }, cell.verdict),
        make("h2", { id: "cell-title" }, cell ? cellLabels(matrix, cell).join(" · ") : id), close),
      body);
    if (!dialog.open) dialog.showModal();
    close.focus();
    if (cell) whileLoading(body, () => showCell(body, page, run, matrix, cell));
  });
  watch(["line"], () => followLine());
}
