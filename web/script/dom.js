// Making elements. Text only ever becomes text nodes, so none of it can be taken for markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined>} [attributes]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") element.setAttribute(name, value);
  }
  if (children.length > 0) fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** @param {string} id of an element that the page is known to have */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function button(text, action) {
  const element = make("button", { type: "button" }, text);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {() => string} text
 * @param {HTMLElement} [shown] where the text stands already
 */
function copyButton(label, text, shown) {
  const copy = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text());
      copy.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard, so the user's own shortcut must do it.
      shown ??= /** @type {HTMLElement} */ (copy.insertAdjacentElement("afterend", make("code", {}, text())));
      getSelection()?.selectAllChildren(shown);
      copy.textContent = "Selected";
    }
  });
  return copy;
}

/**
 * @param {string} text
 * @param {string} what it is, for a screen reader
 */
function copyable(text, what) {
  const shown = make("pre", {}, text);
  return make("div", { class: "copyable", role: "group", "aria-label": what }, shown, copyButton("Copy", () => text, shown));
}
