// The grid along any three axes. runner/site/grid.c draws the same for a browser without scripts.

const ROOMY_CHIPS = 12;

/** So many take a slow machine some 50 ms to lay out and paint. */
const CHIPS_PER_FRAME = 400;

/** @typedef {{rows: number, columns: number, inside: number}} Layout positions among the axes */

/** As squares_across in runner/site/squares.c. @param {number} count how many chips a square holds */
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
  chip.className = cell.verdict + (ran ? " ran" : "") + (cell.regressed ? " regressed" : "");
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
 * Adds a facet to the page row by row, and yields the number of chips in each.
 * @param {Axis[]} axes
 * @param {Layout} layout
 * @param {string} title
 * @param {Cell[]} cells which agree on every other axis
 * @param {(cell: Cell) => HTMLElement} chipOf
 */
function* drawFacet(axes, layout, title, cells, chipOf) {
  const order = [layout.rows, layout.columns, layout.inside];
  const [rows, columns, inside] = order.map((axis) => ranksAmong(cells, axis));
  const placed = new Map(cells.map((cell) => [order.map((axis) => cell.ranks[axis]).join(), cell]));
  const square = (/** @type {number} */ row, /** @type {number} */ column) =>
    make("td", {}, make("div", { class: "square" }, ...inside.map((rank) => {
      const cell = placed.get(`${row},${column},${rank}`);
      return cell ? chipOf(cell) : make("i");
    })));
  const across = chipsAcross(inside.length);
  const body = make("tbody");
  const facet = make("div", { class: `facet across-${across}`, role: "group", "aria-label": `Grid ${title}` },
    make("table", {},
      title && make("caption", {}, title),
      make("thead", {}, make("tr", {}, make("td"),
        ...columns.map((rank) => make("th", { scope: "col" }, axes[layout.columns].labels[rank])))),
      body));
  facet.classList.toggle("targets", axes[layout.inside].name === "gencode");
  facet.classList.toggle("dense", across * columns.length > ROOMY_CHIPS);
  byId("grid").append(facet);
  for (const row of rows) {
    body.append(make("tr", {},
      make("th", { scope: "row" }, axes[layout.rows].labels[row]),
      ...columns.map((column) => square(row, column))));
    if (row === rows[0]) takeTabStop(facet, facet.querySelector("a") ?? facet);
    yield columns.length * inside.length;
  }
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

function clearGrid() {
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
  // What is below the grid stays there meanwhile.
  grid.style.minHeight = `${grid.offsetHeight}px`;
  grid.setAttribute("aria-busy", "true");
  fill(grid, cells.length === 0 && make("p", { class: "notice" }, "No cell matches."));
  undrawn = drawFacets(matrix, layout, cells, linked);
  drawRows(CHIPS_PER_FRAME);
}
