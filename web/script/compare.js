// Any two runs, tags or branches, side by side.

/** Of each kind of change. The rest comes on request. */
const COMPARED_ROWS = 50;

/** @typedef {{id: string, was?: Verdict, now?: Verdict}} Pair */

/** The first that fits counts. @type {[string, (pair: Pair) => boolean][]} */
const CHANGE_KINDS = [
  ["Regressed", ({ was, now }) => was === "pass" && isDecided(now)],
  ["Fixed", ({ was, now }) => now === "pass" && isDecided(was)],
  ["Another verdict", ({ was, now }) => isDecided(was) && isDecided(now)],
  ["No answer in one of them", ({ was, now }) => Boolean(was && now)],
  ["Only in the second", ({ was }) => !was],
  ["Only in the first", () => true],
];

/**
 * What can be compared, in groups. A branch stands for its latest run.
 * @param {Timeline} timeline
 * @param {Tag[]} tags
 * @returns {[string, {value: string, text: string, run: number}[]][]}
 */
function comparable({ runs }, tags) {
  const named = new Set(tags.map(({ name }) => name));
  const branches = new Map(runs.filter(({ ref }) => ref && !named.has(ref)).map(({ ref, run }) => [ref ?? "", run]));
  return [
    ["Branches", [...branches].map(([name, run]) => ({ value: `heads/${name}`, text: name, run }))],
    ["Tags", tags.map(({ name, run }) => ({ value: `tags/${name}`, text: name, run }))],
    ["Runs", runs.map(({ run, date, revision }) =>
      ({ value: String(run), text: `${run}: ${revision}, ${date.slice(0, 10)}`, run })).reverse()],
  ];
}

/**
 * @param {Moment} moment
 * @param {Matrix | undefined} matrix where the site has it
 * @returns {(id: string, verdict: Verdict | undefined) => HTMLElement} what draws a verdict of this run
 */
function verdictDrawer(moment, matrix) {
  const causes = new Map(matrix?.cells.map(({ id, cause }) => [id, cause && matrix.titles[cause]]));
  return (id, verdict) => {
    const href = matrix && `run-${moment.run}.html${cellAddress(id)}`;
    return make("td", {}, verdict ? make(href ? "a" : "span", { class: `chip ${verdict}`, href }, verdict) : "absent", " ", causes.get(id));
  };
}

/**
 * @param {string} title
 * @param {Pair[]} pairs
 * @param {Moment[]} moments
 * @param {ReturnType<verdictDrawer>[]} drawers
 */
function drawChanges(title, pairs, moments, [before, after]) {
  const row = (/** @type {Pair} */ { id, was, now }) => make("tr", {}, make("th", { scope: "row" }, id), before(id, was), after(id, now));
  const body = make("tbody", { tabindex: "-1" }, ...pairs.slice(0, COMPARED_ROWS).map(row));
  const more = button(`Show all ${pairs.length}`, () => {
    for (const pair of pairs.slice(COMPARED_ROWS)) body.append(row(pair));
    body.focus({ preventScroll: true });
    more.remove();
  });
  return make("section", {}, make("h3", {}, `${title} (${pairs.length})`),
    make("table", { class: "changes" },
      make("thead", {}, make("tr", {},
        ...["Cell", ...moments.map(({ run }) => `Run ${run}`)].map((text) => make("th", { scope: "col" }, text)))),
      body),
    pairs.length > COMPARED_ROWS && more);
}

/** The exact versions that differ for one cell. @param {(Matrix | undefined)[]} matrices */
function toolChanges([before, after]) {
  const old = new Map(before?.cells.map(({ id, tools }) => [id, tools]));
  return [...new Set(after?.cells.flatMap(({ id, tools }) => Object.entries(tools).flatMap(([tool, now]) => {
    const was = old.get(id)?.[tool];
    return was && was !== now && tool !== "torch_cuda" ? `${axisTitle(tool)} ${was} became ${now}` : [];
  })))];
}

/**
 * @param {PageData} page
 * @param {Timeline} timeline
 * @param {Moment[]} moments two
 * @returns {Promise<Child[]>}
 */
async function drawComparison(page, timeline, moments) {
  const matrices = await Promise.all(moments.map(({ page: has, run }) => (has ? loadMatrix(page, run) : undefined)));
  const drawers = moments.map((moment, at) => verdictDrawer(moment, matrices[at]));
  const pairs = timeline.cells.map(({ id }, at) => ({ id, was: verdictAt(moments[0], at), now: verdictAt(moments[1], at) }));
  const changed = pairs.filter(({ was, now }) => was !== now)
    .map((pair) => ({ pair, kind: CHANGE_KINDS.findIndex(([, fits]) => fits(pair)) }));
  const same = pairs.filter(({ was, now }) => was && was === now).length;
  const tools = toolChanges(matrices);
  return [
    make("p", { role: "status" }, `From ${moments.map(({ run, revision }) => `run ${run} (${revision})`).join(" to ")}: `,
      `${changed.length} of ${changed.length + same} cells changed.`),
    tools.length > 0 && make("p", { class: "quiet" }, `${listed(tools)}.`),
    ...CHANGE_KINDS.map(([title], kind) => {
      const own = changed.filter((each) => each.kind === kind).map(({ pair }) => pair);
      return own.length > 0 && drawChanges(title, own, moments, drawers);
    }),
    make("p", { class: "quiet" }, make("code", {}, `cusweep diff ${moments[0].run} ${moments[1].run}`),
      " also lists the kernels that became heavier."),
  ];
}

/** @param {PageData} page */
function startCompare(page) {
  const selects = ["from", "to"].map((key) => /** @type {HTMLSelectElement} */ (byId(key)));
  byId("compare").addEventListener("change", () => go(Object.fromEntries(selects.map(({ id, value }) => [id, value]))));
  watch(["from", "to"], (view) => fill(byId("comparison"), latePart("compared", async () => {
    const [timeline, tags] = await Promise.all([loadTimeline(page), loadTags(page)]);
    const groups = comparable(timeline, tags);
    const all = groups.flatMap(([, items]) => items);
    const latest = String(timeline.runs.filter(({ aside }) => !aside).at(-1)?.run);
    const wanted = [view.get("from"), view.get("to") ?? latest];
    const chosen = wanted.map((name) =>
      ["", "tags/", "heads/"].map((kind) => all.find(({ value }) => value === kind + name)).find(Boolean));
    selects.forEach((select, at) => {
      if (select.length === 0) {
        fill(select, make("option", { value: "" }, "Choose"), ...groups.map(([label, items]) => items.length > 0 &&
          make("optgroup", { label }, ...items.map(({ value, text }) => make("option", { value }, text)))));
      }
      select.value = chosen[at]?.value ?? "";
    });
    const unknown = wanted.find((name, at) => name && !chosen[at]);
    const moments = chosen.flatMap((item) => timeline.runs.find(({ run }) => run === item?.run) ?? []);
    if (unknown) return [make("p", { class: "notice" }, "The site has no run, tag or branch ", make("q", {}, unknown), ".")];
    return moments.length === 2 ? drawComparison(page, timeline, moments) : [];
  })));
}
