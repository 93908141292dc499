// The grid along any three axes. runner/site/run_page.c draws the same for a browser without scripts.

const ROOMY_CHIPS = 12;

/** So many take a slow machine some 50 ms to lay out and paint. */
const CHIPS_PER_FRAME = 400;

/** @typedef {{rows: number, columns: number, inside: number}} Layout positions among the axes */

/** As squares_across in runner/site/pictures.c. @param {number} count how many chips a square holds */
function chipsAcross(count) {
  if (count <= 3) return count;
  const side = Math.min(Math.ceil(Math.sqrt(count)), 6);
  const holes = (/** @type {number} */ across) => (across - (count % across)) % across;
  return side < 6 && holes(side + 1) < holes(side) ? side + 1 : side;
}

/**
 * @param {Cell} cell
 * @param {Axis} axis the one inside the squares
 * @param {number} rank
 * @param {boolean} linked
 */
function drawChip(cell, axis, rank, linked) {
  const ran = cell.verdict === "pass" && cell.stage === "gpu";
  const chip = document.createElement(linked ? "a" : "span");
  chip.className = cell.verdict + (ran ? " ran" : "") + (cell.regressed ? " regressed" : "") + (cell.heavier ? " heavier" : "");
  chip.textContent = axis.briefs[rank];
  chip.title = `${cell.id}: ${cell.cause ?? cell.verdict}`;
  chip.setAttribute("aria-label", `${axis.name === "gencode" ? `sm_${axis.briefs[rank]}` : axis.labels[rank]}: ${cell.verdict}`);
  if (linked) {
    chip.setAttribute("href", cellAddress(cell.id));
    chip.tabIndex = -1;
  } else {
    chip.setAttribute("role", "img");
  }
  return chip;
}

/**
 * @typedef {object} Facet cells that agree on every axis but the layout's three
 * @property {string} title
 * @property {Axis} across
 * @property {string[]} rows their labels
 * @property {number} chips in a square
 * @property {string} look its classes
 * @property {(row: number, column: number) => HTMLElement} square by a position among `rows`, or -1 for a full one
 */

/**
 * @param {Facet} facet
 * @param {number} row
 * @param {number[]} columns
 */
function drawRow({ rows, square }, row, columns) {
  const label = rows[row] ?? rows.reduce((longest, each) => (each.length > longest.length ? each : longest));
  return make("tr", {}, make("th", { scope: "row" }, label), ...columns.map((column) => square(row, column)));
}

/**
 * Adds these columns of a facet to the page row by row, and yields the number of chips in each.
 * Those that the page has no room for go into a further table below.
 * @param {Facet} facet
 * @param {number[]} columns
 * @returns {Generator<number>}
 */
function* drawColumns(facet, columns) {
  const { title, across, look } = facet;
  const body = make("tbody", {}, drawRow(facet, -1, columns));
  const element = make("div", { class: look, role: "group", "aria-label": `Grid ${title}` },
    make("table", {},
      title && make("caption", {}, title),
      make("thead", {}, make("tr", {}, make("td"), ...columns.map((rank) => make("th", { scope: "col" }, across.labels[rank])))),
      body));
  byId("grid").append(element);
  const edge = byId("grid").getBoundingClientRect().right + 1;
  const fitting = Math.max([...body.rows[0].cells].filter((each) => each.getBoundingClientRect().right <= edge).length - 1, 1);
  if (fitting < columns.length) {
    const size = Math.ceil(columns.length / Math.ceil(columns.length / fitting));
    element.remove();
    for (let at = 0; at < columns.length; at += size) yield* drawColumns(facet, columns.slice(at, at + size));
    return;
  }
  fill(body);
  takeTabStop(element, element);
  for (const row of facet.rows.keys()) {
    body.append(drawRow(facet, row, columns));
    const first = element.tabIndex === 0 && element.querySelector("a");
    if (first) {
      element.removeAttribute("tabindex");
      takeTabStop(element, first);
    }
    yield columns.length * facet.chips;
  }
}

/**
 * @param {Axis[]} axes
 * @param {Layout} layout
 * @param {string} title
 * @param {Cell[]} cells which agree on every other axis
 * @param {(cell: Cell) => HTMLElement} chipOf
 */
function drawFacet(axes, layout, title, cells, chipOf) {
  const order = [layout.rows, layout.columns, layout.inside];
  const [rows, columns, inside] = order.map((axis) => ranksAmong(cells, axis));
  const placed = new Map(cells.map((cell) => [order.map((axis) => cell.ranks[axis]).join(), cell]));
  const samples = new Map(cells.map((cell) => [cell.ranks[layout.inside], cell]));
  const across = chipsAcross(inside.length);
  return drawColumns({
    title,
    across: axes[layout.columns],
    rows: rows.map((rank) => axes[layout.rows].labels[rank]),
    chips: inside.length,
    look: `facet across-${across}${axes[layout.inside].name === "gencode" ? " targets" : ""}` +
      (across * columns.length > ROOMY_CHIPS ? " dense" : ""),
    square: (row, column) => make("td", {}, make("div", { class: "square" }, ...inside.map((rank) => {
      const cell = row < 0 ? samples.get(rank) : placed.get(`${rows[row]},${column},${rank}`);
      return cell ? chipOf(cell) : make("i");
    }))),
  }, columns);
}

/**
 * @param {Matrix} matrix
 * @param {Layout} layout
 * @param {Cell[]} cells
 * @param {boolean} linked
 */
function* drawFacets({ axes }, layout, cells, linked) {
  const others = [...axes.keys()].filter((axis) => !Object.values(layout).includes(axis));
  /** @type {Map<number, Cell[]>} */
  const facets = new Map();
  for (const cell of cells) {
    const place = others.reduce((sum, axis) => sum * axes[axis].values.length + cell.ranks[axis], 0);
    const group = facets.get(place) ?? [];
    facets.set(place, group);
    group.push(cell);
  }
  const chipOf = (/** @type {Cell} */ cell) =>
    drawChip(cell, axes[layout.inside], cell.ranks[layout.inside], linked);
  for (const [, group] of [...facets].sort(([left], [right]) => left - right)) {
    const title = others.map((axis) => axes[axis].labels[group[0].ranks[axis]]).join(", ");
    yield* drawFacet(axes, layout, title, group, chipOf);
  }
}

/** The rows that are still to be drawn. @type {Iterator<number>} */
let undrawn = [].values();
let nextFrame = 0;

/** Draws rows of about so many chips now, and the rest in the frames that follow. @param {number} chips */
function drawRows(chips) {
  const grid = byId("grid");
  cancelAnimationFrame(nextFrame);
  for (let row = undrawn.next(), left = chips; !row.done; row = undrawn.next()) {
    left -= row.value;
    if (left <= 0) {
      // The first callback comes before these rows are painted.
      nextFrame = requestAnimationFrame(() => { nextFrame = requestAnimationFrame(() => drawRows(CHIPS_PER_FRAME)); });
      return;
    }
  }
  grid.style.minHeight = "";
  grid.removeAttribute("aria-busy");
}

/** Draws what was last drawn. */
let redraw = () => {};

/** A phone's height changes as it scrolls, which does not count. */
function redrawOnResize() {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) redraw();
    width = innerWidth;
  });
}

function clearGrid() {
  redraw = () => {};
  undrawn = [].values();
  fill(byId("grid"));
}

/**
 * @param {Matrix} matrix
 * @param {Layout} layout
 * @param {Cell[]} cells those to show
 * @param {boolean} linked whether a cell has a view to open
 */
function drawGrid(matrix, layout, cells, linked) {
  const grid = byId("grid");
  redraw = () => drawGrid(matrix, layout, cells, linked);
  // What is below the grid stays there meanwhile.
  grid.style.minHeight = `${grid.offsetHeight}px`;
  grid.setAttribute("aria-busy", "true");
  fill(grid, cells.length === 0 && make("p", { class: "notice" }, "No cell matches."));
  undrawn = drawFacets(matrix, layout, cells, linked);
  drawRows(CHIPS_PER_FRAME);
}
