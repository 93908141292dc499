// Choosing the grid's axes, and filtering it.

const RESULT_KEYS = ["verdict", "flag", "cause", "finding"];
const FILTER_KEYS = ["only.", ...RESULT_KEYS];

/** @type {[keyof Layout, string][]} */
const LAYOUT_ROLES = [["rows", "Down"], ["columns", "Across"], ["inside", "In each square"]];

/**
 * A cell is shown when, for each filter with chosen values, it has one of them.
 * @typedef {object} Filter
 * @property {string} key in the address
 * @property {(cell: Cell) => string} valueOf
 * @property {string} [title] of its menu; without one, only links set it
 * @property {string[][]} [choices] value and label
 */

/** @param {Matrix} matrix @returns {Filter[]} */
function filtersOf({ axes, cells }) {
  const verdicts = VERDICTS.filter((verdict) => cells.some((cell) => cell.verdict === verdict));
  const flags = /** @type {const} */ ([["required", "Required"], ["regressed", "Regressed"], ["heavier", "Heavier"]]);
  // Where the matrix requires all that the toolchains accept, the verdicts say it already.
  const plain = cells.every((cell) => Boolean(cell.required) === (cell.verdict !== "unsupported"));
  return [
    ...axes.map((axis, at) => ({
      key: `only.${axis.name}`,
      title: axis.values.some((value) => axis.name === "gcc" && value.startsWith(CLANG)) ? "gcc or clang" : axisTitle(axis.name),
      choices: ranksAmong(cells, at).map((rank) => [axis.values[rank], axis.labels[rank]]),
      valueOf: (/** @type {Cell} */ cell) => cell.axes[axis.name],
    })),
    { key: "verdict", title: "Verdict", choices: verdicts.map((word) => [word, word]), valueOf: (cell) => cell.verdict },
    ...flags.map(([flag, title]) => ({
      key: `flag.${flag}`,
      title,
      choices: (flag === "required" && plain) || !cells.some((cell) => cell[flag]) ? [] : [["yes", title], ["no", `Not ${flag}`]],
      valueOf: (/** @type {Cell} */ cell) => (cell[flag] ? "yes" : "no"),
    })),
    { key: "cause", valueOf: (cell) => cell.cause ?? "" },
    { key: "finding", valueOf: (cell) => String(cell.finding) },
  ];
}

/**
 * @param {URLSearchParams} view
 * @param {string} key
 */
function chosenValues(view, key) {
  return view.get(key)?.split(",").filter(Boolean) ?? [];
}

/**
 * A role that the view gives to no axis, or to one that is taken, has its usual one or the first free one.
 * @param {Axis[]} axes
 * @param {URLSearchParams} view
 * @returns {Layout}
 */
function layoutOf(axes, view) {
  const wanted = LAYOUT_ROLES.map(([role]) => axes.findIndex((axis) => axis.name === view.get(role)));
  const given = wanted.map((axis, at) => (axis >= 0 && wanted.indexOf(axis) === at ? axis : wanted.includes(at) ? -1 : at));
  const free = [...axes.keys()].filter((axis) => !given.includes(axis));
  const [rows, columns, inside] = given.map((axis) => (axis >= 0 ? axis : free.shift() ?? 0));
  return { rows, columns, inside };
}

/**
 * Gives a role to an axis. If the axis had another, the two trade places.
 * @param {Axis[]} axes
 * @param {keyof Layout} role
 * @param {(layout: Layout) => number} choose
 */
function arrange(axes, role, choose) {
  const layout = layoutOf(axes, parseView(location.hash));
  const axis = choose(layout);
  go(Object.fromEntries(LAYOUT_ROLES.map(([other], usual) => {
    const now = other === role ? axis : layout[other] === axis ? layout[role] : layout[other];
    return [other, now === usual ? null : axes[now].name];
  })));
}

/**
 * @param {string} title
 * @param {HTMLElement[]} items
 */
function menu(title, items) {
  return make("details", { class: "menu" },
    make("summary", {}, title), make("div", { role: "group", "aria-label": title }, ...items));
}

/** @typedef {{element: HTMLElement, show: (view: URLSearchParams) => void}} Control */

/** @param {Filter} filter @returns {Control} */
function filterControl({ key, title = "", choices: offered = [] }) {
  const boxes = offered.map(([value]) => make("input", { type: "checkbox", value }));
  const element = menu(title, boxes.map((box, at) => make("label", {}, box, offered[at][1])));
  element.addEventListener("change", () =>
    go({ [key]: boxes.filter((box) => box.checked).map((box) => box.value).join() }));
  return {
    element,
    show(view) {
      const chosen = chosenValues(view, key);
      for (const box of boxes) box.checked = chosen.includes(box.value);
      element.classList.toggle("active", chosen.length > 0);
      element.children[0].textContent = chosen.length > 0 ? `${title} (${chosen.length})` : title;
    },
  };
}

/** @param {Axis[]} axes @returns {Control} */
function layoutControl(axes) {
  const selects = LAYOUT_ROLES.map(([role]) => {
    const select = make("select", {}, ...axes.map(({ name }) => make("option", {}, axisTitle(name))));
    select.addEventListener("change", () => arrange(axes, role, () => select.selectedIndex));
    return select;
  });
  return {
    element: menu("Axes", [
      ...selects.map((select, at) => make("label", {}, LAYOUT_ROLES[at][1], select)),
      button("Swap down and across", () => arrange(axes, "rows", (layout) => layout.columns)),
    ]),
    show(view) {
      const layout = layoutOf(axes, view);
      selects.forEach((select, at) => { select.selectedIndex = layout[LAYOUT_ROLES[at][0]]; });
    },
  };
}

/** An open menu closes on Escape, and when the user turns elsewhere. @param {Event} event */
function closeMenus(event) {
  const escaped = event instanceof KeyboardEvent && event.key === "Escape";
  for (const open of document.querySelectorAll(".menu[open]")) {
    if (escaped || !(event.target instanceof Node && open.contains(event.target))) {
      open.removeAttribute("open");
      if (escaped) open.querySelector("summary")?.focus();
    }
  }
}

/**
 * Draws the controls, and returns what draws the grid for a view.
 * @param {Matrix} matrix
 * @param {boolean} linked whether a cell has a view to open
 * @returns {(view: URLSearchParams) => void}
 */
function controlledGrid(matrix, linked) {
  const filters = filtersOf(matrix);
  const controls = [
    layoutControl(matrix.axes),
    ...filters.filter((filter) => (filter.choices?.length ?? 0) > 1).map(filterControl),
  ];
  const shown = make("span", { id: "shown", role: "status" });
  const reset = button("Show all", () => {
    go(without(FILTER_KEYS));
    controls[0].element.querySelector("summary")?.focus();
  });
  fill(byId("controls"), ...controls.map(({ element }) => element));
  fill(byId("filtered"), shown, reset);
  return (view) => {
    const active = filters.map((filter) => ({ filter, chosen: chosenValues(view, filter.key) }))
      .filter(({ chosen }) => chosen.length > 0);
    const cells = matrix.cells.filter((cell) =>
      active.every(({ filter, chosen }) => chosen.includes(filter.valueOf(cell))));
    const why = (view.has("finding") || view.has("cause")) && cells[0]?.cause;
    for (const control of controls) control.show(view);
    reset.hidden = active.length === 0;
    shown.textContent = reset.hidden ? "" : `${cells.length} of ${matrix.cells.length} cells${why ? `: ${why}` : ""}`;
    drawGrid(matrix, layoutOf(matrix.axes, view), cells, linked);
  };
}

const GRID_KEYS = [...FILTER_KEYS, ...LAYOUT_ROLES.map(([role]) => role)];
