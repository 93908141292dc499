// The grid from a keyboard: Tab stops once in each facet, and the arrows move within it.

/**
 * @param {Element} facet
 * @param {HTMLElement} element
 */
function takeTabStop(facet, element) {
  facet.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  element.tabIndex = 0;
}

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * The closest chip in a direction, preferring one that is in line.
 * @param {HTMLElement} from
 * @param {HTMLElement[]} chips
 * @param {[number, number]} direction
 */
function chipTowards(from, chips, [right, down]) {
  const start = from.getBoundingClientRect();
  let best = from;
  let least = Infinity;
  for (const chip of chips) {
    const { x, y } = chip.getBoundingClientRect();
    const ahead = (x - start.x) * right + (y - start.y) * down;
    const aside = Math.abs((x - start.x) * down + (y - start.y) * right);
    if (ahead > 1 && ahead + 20 * aside < least) {
      least = ahead + 20 * aside;
      best = chip;
    }
  }
  return best;
}

/** @param {KeyboardEvent} event */
function moveInGrid(event) {
  const from = event.target;
  const facet = from instanceof HTMLAnchorElement && from.closest(".facet");
  if (!facet || event.altKey || event.metaKey) return;
  const chips = [...facet.querySelectorAll("a")];
  const direction = ARROWS[event.key];
  const ends = new Map([["Home", chips[0]], ["End", chips.at(-1)]]);
  const to = direction ? chipTowards(from, chips, direction) : ends.get(event.key);
  if (to) {
    event.preventDefault();
    takeTabStop(facet, to);
    to.focus();
  }
}
