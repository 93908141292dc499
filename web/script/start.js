// Brings the page to life.

/** Rows that are not drawn yet, and the findings in a closed <details>, would be left off the paper. */
function openForPrint() {
  drawRows(Infinity);
  const closed = [...document.querySelectorAll(".cause:not([open])")];
  const toggle = () => closed.forEach((details) => details.toggleAttribute("open"));
  toggle();
  addEventListener("afterprint", toggle, { once: true });
}

function startPage() {
  /** @type {PageData} */
  const page = JSON.parse(byId("data").textContent ?? "");
  if (!document.getElementById("grid")) return;
  document.documentElement.classList.add("scripting");
  if (page.run) {
    const matrix = matrixOfRun(page.run);
    watch(GRID_KEYS, controlledGrid(matrix, true));
    startSetup(page, matrix);
    startCellView(page, page.run.run, matrix);
  } else {
    startHistory(page);
    startCompare(page);
  }
  byId("grid").addEventListener("keydown", moveInGrid);
  for (const type of ["click", "focusin", "keydown"]) document.addEventListener(type, closeMenus);
  addEventListener("beforeprint", openForPrint);
  redrawOnResize();
  startRouting(page);
}

document.addEventListener("DOMContentLoaded", startPage);
