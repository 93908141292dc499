// Data that is loaded when it is needed. Each file is a script, since file:// forbids fetch().

/** @type {Map<string, Promise<unknown>>} */
const loading = new Map();

/** @type {WeakMap<Element, unknown>} */
const received = new WeakMap();

/** Each data file is one call of this. @param {unknown} value */
function receive(value) {
  if (document.currentScript) received.set(document.currentScript, value);
}

/** @param {string} address @returns {Promise<unknown>} */
function load(address) {
  const promise = loading.get(address) ?? new Promise((resolve, reject) => {
    // The file keeps its name when the site is replaced, so a cached copy may be another run's.
    const script = make("script", { src: `${address}?${Math.floor(performance.timeOrigin)}` });
    script.addEventListener("load", () => resolve(received.get(script)));
    script.addEventListener("error", () => {
      loading.delete(address);
      reject(new Error(`${address} could not be loaded.`));
    });
    document.head.append(script);
  });
  loading.set(address, promise);
  return promise;
}

/** @param {PageData} page */
function loadTimeline(page) {
  return /** @type {Promise<Timeline>} */ (load(`${page.home}history.js`));
}

/**
 * Shows in `element` that work is going on, and then why it failed, if it does.
 * @param {HTMLElement} element
 * @param {() => Promise<void>} work which fills the element
 */
async function whileLoading(element, work) {
  fill(element, make("p", { class: "quiet" }, "Loading…"));
  element.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (problem) {
    const reason = problem instanceof Error ? problem.message : "";
    fill(element, make("p", { class: "notice" }, `${reason} The site may have changed; reload the page.`));
  }
  element.removeAttribute("aria-busy");
}
