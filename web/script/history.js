// The past: a cell's strip of verdicts, and the grid of a run that has no page of its own.

const STRIP_RUNS = 28;
const STRIP_LATER_RUNS = 7;

/** @typedef {{moment: Moment, verdict: Verdict}} Night */

/** How long the last of these verdicts has held. @param {Night[]} nights */
function describeStreak(nights) {
  const decided = nights.filter(({ verdict }) => isDecided(verdict));
  const when = (/** @type {Night} */ { moment }) => `run ${moment.run} (${moment.date.slice(0, 10)})`;
  if (decided.length === 0) return "No run has decided it.";
  const passing = decided[decided.length - 1].verdict === "pass";
  const other = decided.map(({ verdict }) => verdict === "pass").lastIndexOf(!passing);
  if (other < 0) return `It has passed in ${passing ? "every" : "no"} run since ${when(decided[0])}.`;
  return passing
    ? `It has passed since ${when(decided[other + 1])}.`
    : `It last passed in ${when(decided[other])}, and broke in ${when(decided[other + 1])}.`;
}

/**
 * @param {HTMLElement} element
 * @param {PageData} page
 * @param {number} run
 * @param {Cell} cell
 */
async function showStrip(element, page, run, cell) {
  const timeline = await loadTimeline(page);
  const index = timeline.cells.findIndex(({ id }) => id === cell.id);
  const branch = timeline.runs.find((moment) => moment.run === run)?.aside;
  const nights = timeline.runs.filter(({ aside }) => aside === branch).flatMap((moment) => {
    const verdict = verdictAt(moment, index);
    return verdict ? [{ moment, verdict }] : [];
  });
  const past = nights.filter(({ moment }) => moment.run <= run);
  const chips = nights.slice(0, past.length + STRIP_LATER_RUNS).slice(-STRIP_RUNS).map(({ moment, verdict }) => {
    const label = `Run ${moment.run}, ${moment.date.slice(0, 10)}, ${moment.revision}: ${verdict}`;
    const address = moment.page ? `run-${moment.run}.html${cellAddress(cell.id)}` : `history.html#run=${moment.run}`;
    return make("a", {
      class: `chip ${verdict}`,
      href: page.home + address,
      title: label,
      "aria-label": label,
      "aria-current": moment.run === run && "true",
    });
  });
  fill(element, make("div", { class: "strip" }, ...chips), make("p", { class: "quiet" }, describeStreak(past)));
}

/** @param {PageData} page */
function startHistory(page) {
  /** @type {((view: URLSearchParams) => void) | undefined} */
  let draw;
  watch(["run"], (view) => {
    const run = Number(view.get("run"));
    draw = undefined;
    byId("matrix").hidden = !run;
    fill(byId("controls"));
    fill(byId("filtered"));
    clearGrid();
    if (!run) return;
    whileLoading(byId("grid"), async () => {
      const timeline = await loadTimeline(page);
      const moment = timeline.runs.find((each) => each.run === run);
      if (Number(parseView(location.hash).get("run")) !== run) return;
      if (moment?.page) {
        location.replace(carrying(`run-${run}.html`));
        return;
      }
      byId("matrix-title").textContent = moment ? `Run ${run}: ${moment.revision}, ${moment.date.slice(0, 10)}` : `Run ${run}`;
      fill(byId("outline"), ...(moment
        ? ["The site keeps only the verdicts of this run. ", make("code", {}, `cusweep report --run ${run}`), " gives the rest."]
        : ["The site has no such run."]));
      clearGrid();
      draw = moment && controlledGrid(matrixOfMoment(timeline, moment), false);
      draw?.(parseView(location.hash));
    });
  });
  watch(GRID_KEYS, (view) => draw?.(view));
}
