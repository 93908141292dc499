// A log, of which only the pieces that are looked at get loaded.

const CONTEXT_LINES = 40;

/* eslint-disable no-control-regex -- finding them is the point */
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][A-Z0-9]/g;
const CONTROL_CHARACTERS = /[\x00-\x08\x0b\x0c\x0e-\x1f]/g;
/* eslint-enable no-control-regex */

/** @param {string} bytes a character for each byte @returns {string[]} */
function logLines(bytes) {
  const text = new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  return text.replace(TERMINAL_CODES, "")
    .replace(CONTROL_CHARACTERS, (character) => String.fromCharCode(0x2400 + character.charCodeAt(0)))
    .split("\n").slice(0, -1)
    .map((line) => line.replace(/\r+$/, "").replaceAll("\r", "\n"));
}

/**
 * @param {PageData} page
 * @param {LogEntry} entry
 * @param {number} index
 */
async function drawPiece(page, entry, index) {
  const bytes = /** @type {string} */ (await load(`${page.root}logs/${entry.name}.${index}.js`));
  return make("div", {}, ...logLines(bytes).map((text, at) =>
    make("div", { class: "log-line", "data-line": String(entry.starts[index] + at) }, text)));
}

/**
 * A button that puts the piece beyond it into the log, for as long as there is one.
 * @param {PageData} page
 * @param {LogEntry} entry
 * @param {number} index of that piece
 * @param {1 | -1} step
 */
function moreLines(page, entry, index, step) {
  const exists = () => index >= 0 && index < entry.starts.length - 1;
  const more = button(step < 0 ? "Show earlier lines" : "Show later lines", async () => {
    const wanted = index;
    const piece = await drawPiece(page, entry, wanted).catch((problem) => { more.textContent = problem.message; });
    if (!piece || wanted !== index) return;
    const box = /** @type {HTMLElement} */ (more.parentElement);
    const below = box.scrollHeight - box.scrollTop;
    more.insertAdjacentElement(step < 0 ? "afterend" : "beforebegin", piece);
    index += step;
    if (!exists()) box.focus({ preventScroll: true });
    more.hidden = !exists();
    if (step < 0) box.scrollTop = box.scrollHeight - below;
  });
  more.hidden = !exists();
  return more;
}

/**
 * @param {HTMLElement} box
 * @param {number} line
 * @returns {boolean} whether the box has it
 */
function markLine(box, line) {
  box.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const marked = /** @type {HTMLElement | null} */ (box.querySelector(`[data-line="${line}"]`));
  if (!marked) return false;
  marked.setAttribute("aria-current", "true");
  if (marked.offsetTop < box.scrollTop || marked.offsetTop + marked.offsetHeight > box.scrollTop + box.clientHeight) {
    box.scrollTop = marked.offsetTop - box.clientHeight / 3;
  }
  marked.scrollIntoView({ block: "nearest" });
  return true;
}

/** A click on a line's number puts it into the address. @param {MouseEvent} event */
function chooseLine(event) {
  const line = event.target instanceof HTMLElement && event.target.closest(".log-line");
  if (line instanceof HTMLElement && event.offsetX < parseFloat(getComputedStyle(line).paddingLeft)) {
    go({ line: line.dataset.line ?? null });
  }
}

/** The same from a keyboard. @param {number} count of the lines */
function lineField(count) {
  const input = make("input", { type: "number", min: "1", max: String(count) });
  input.addEventListener("change", () => input.reportValidity() && go({ line: input.value }));
  return make("label", {}, " · Go to line ", input);
}

/**
 * @param {HTMLElement} element
 * @param {PageData} page
 * @param {LogEntry} entry
 * @param {number} line to open it at; 0 for its end
 */
async function showLog(element, page, entry, line) {
  const count = entry.starts[entry.starts.length - 1] - 1;
  const centre = line >= 1 && line <= count ? line : count;
  const wanted = [...entry.starts.keys()].slice(0, -1).filter((index) =>
    entry.starts[index] <= centre + CONTEXT_LINES && entry.starts[index + 1] > centre - CONTEXT_LINES);
  const pieces = await Promise.all(wanted.map((index) => drawPiece(page, entry, index)));
  const box = make("div", { class: "log", role: "group", "aria-label": "Lines of the log", tabindex: "0" },
    moreLines(page, entry, wanted[0] - 1, -1), ...pieces, moreLines(page, entry, wanted[wanted.length - 1] + 1, 1));
  box.addEventListener("click", chooseLine);
  const old = element.querySelector(".log");
  if (old) {
    old.replaceWith(box);
  } else {
    fill(element, count > 0 && box, make("p", { class: "quiet" },
      `${count.toLocaleString("en")} ${count === 1 ? "line" : "lines"}, ${byteSize(entry.size)} · `,
      make("a", { href: `${page.root}logs/${entry.name}.txt` }, "Plain text"), count > 0 && lineField(count)));
  }
  if (!markLine(box, line)) box.scrollTop = box.scrollHeight;
}
