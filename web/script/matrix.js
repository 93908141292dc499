// From the page's compact data to cells.

/** In the order of their digits in a timeline. @type {Verdict[]} */
const VERDICTS = ["pending", "pass", "fail", "unsupported", "unproven", "error"];

/** @param {Verdict | undefined} verdict */
function isDecided(verdict) {
  return verdict !== undefined && verdict !== "error" && verdict !== "pending";
}

const ID_PREFIXES = new Map([["gcc", "gcc"], ["cuda", "-cuda"], ["gencode", "-"], ["torch", "-torch"]]);

/** The axis "gcc" holds every host compiler: 12 is gcc 12, and clang18 is clang 18. */
const CLANG = "clang";

/** @param {string} value on that axis */
function compilerOf(value) {
  return value.startsWith(CLANG) ? CLANG : "gcc";
}

/**
 * @param {GridData} grid
 * @param {number} index
 */
function placeOf(grid, index) {
  const ranks = grid.ranks.slice(index * grid.axes.length, (index + 1) * grid.axes.length);
  /** @type {Record<string, string>} */
  const axes = {};
  let id = "";
  grid.axes.forEach(({ name, values }, at) => {
    axes[name] = values[ranks[at]];
    id += (name === "gcc" && axes.gcc.startsWith(CLANG) ? "" : ID_PREFIXES.get(name) ?? `-${name}=`) + axes[name];
  });
  return { id, ranks, axes };
}

/** @param {RunData} run @returns {Matrix} */
function matrixOfRun({ grid, outcomes, tools, findings, titles, guide, spellings }) {
  const cells = findings.map((finding, index) => ({
    ...placeOf(grid, index),
    ...outcomes.values[outcomes.chosen[index]],
    tools: tools.values[tools.chosen[index]],
    finding,
  }));
  return { axes: grid.axes, cells, titles, guide, spellings };
}

/**
 * @param {Moment} moment
 * @param {number} index among the timeline's cells
 * @returns {Verdict | undefined} nothing where the run did not have the cell
 */
function verdictAt(moment, index) {
  return VERDICTS[parseInt(moment.verdicts[index], 10)];
}

/**
 * Only the verdicts of an old run are known.
 * @param {Timeline} timeline
 * @param {Moment} moment
 * @returns {Matrix}
 */
function matrixOfMoment(timeline, moment) {
  // A branch starts from the verdicts that the matrix's own ref had then.
  const earlier = timeline.runs.filter(({ run }) => run < moment.run);
  const start = earlier.find(({ aside }) => aside && aside === moment.aside)?.run ?? moment.run;
  const past = earlier.filter(({ run, aside }) => aside === moment.aside || (!aside && run < start)).reverse();
  const cells = timeline.cells.flatMap(({ id }, index) => {
    const verdict = verdictAt(moment, index);
    const last = verdict !== "pass" && isDecided(verdict) && past.find((each) => isDecided(verdictAt(each, index)));
    const regressed = last ? verdictAt(last, index) === "pass" : false;
    return verdict ? [{ ...placeOf(timeline.grid, index), id, verdict, regressed, tools: {}, finding: 0 }] : [];
  });
  const used = timeline.grid.axes.map(({ name }) => cells.some((cell) => cell.axes[name]));
  for (const cell of cells) cell.ranks = cell.ranks.filter((_, at) => used[at]);
  return { axes: timeline.grid.axes.filter((_, at) => used[at]), cells, titles: {} };
}

/**
 * @param {Matrix} matrix
 * @param {Cell} cell
 */
function cellLabels(matrix, cell) {
  return matrix.axes.map((axis, at) => axis.labels[cell.ranks[at]]);
}

/**
 * The positions on an axis that these cells have, in ascending order.
 * @param {Cell[]} cells
 * @param {number} axis
 */
function ranksAmong(cells, axis) {
  return [...new Set(cells.map((cell) => cell.ranks[axis]))].sort((left, right) => left - right);
}
