// The grid along any three axes. runner/site/grid.c draws the same for a browser without scripts.

const ROOMY_CHIPS = 12;

/** @typedef {{rows: number, columns: number, inside: number}} Layout positions among the axes */

/** @param {number} count how many chips a square holds */
function chipsAcross(count) {
  return count <= 3 ? count : Math.min(Math.ceil(Math.sqrt(count)), 6);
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
  chip.setAttribute("aria-label", `${axis.labels[rank]}: ${cell.verdict}`);
  if (linked) {
    chip.setAttribute("href", `#cell=${cell.id}`);
    chip.tabIndex = -1;
  } else {
    chip.setAttribute("role", "img");
  }
  return chip;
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
  const square = (/** @type {number} */ row, /** @type {number} */ column) =>
    make("td", {}, make("div", { class: "square" }, ...inside.map((rank) => {
      const cell = placed.get(`${row},${column},${rank}`);
      return cell ? chipOf(cell) : make("i");
    })));
  const across = chipsAcross(inside.length);
  const facet = make("div", { class: `facet across-${across}`, role: "group", "aria-label": `Grid ${title}` },
    make("table", {},
      title && make("caption", {}, title),
      make("thead", {}, make("tr", {}, make("td"),
        ...columns.map((rank) => make("th", { scope: "col" }, axes[layout.columns].labels[rank])))),
      make("tbody", {}, ...rows.map((row) => make("tr", {},
        make("th", { scope: "row" }, axes[layout.rows].labels[row]),
        ...columns.map((column) => square(row, column)))))));
  facet.classList.toggle("targets", axes[layout.inside].name === "gencode");
  facet.classList.toggle("dense", across * columns.length > ROOMY_CHIPS);
  takeTabStop(facet, facet.querySelector("a") ?? facet);
  return facet;
}

/**
 * @param {Matrix} matrix
 * @param {Layout} layout
 * @param {Cell[]} cells those to show
 * @param {boolean} linked whether a cell has a view to open
 */
function drawGrid({ axes }, layout, cells, linked) {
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
  const drawn = [...facets].sort(([left], [right]) => left - right).map(([, group]) => {
    const title = others.map((axis) => axes[axis].labels[group[0].ranks[axis]]).join(", ");
    return drawFacet(axes, layout, title, group, chipOf);
  });
  fill(byId("grid"), ...drawn, cells.length === 0 && make("p", { class: "notice" }, "No cell matches."));
}
