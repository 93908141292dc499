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

/** @param {PageData} page */
function loadTags(page) {
  return /** @type {Promise<Tag[]>} */ (load(`${page.home}tags.js`));
}

/** Of the page's own run. @param {PageData} page */
function loadDetails(page) {
  return /** @type {Promise<RunDetails>} */ (load(`${page.home}run-${page.run?.run}.js`));
}

/**
 * @param {PageData} page
 * @param {number} run one that has a page
 */
async function loadMatrix(page, run) {
  return matrixOfRun(/** @type {RunData} */ (await load(`${page.home}run-${run}.grid.js`)));
}

/** Which the site has. @param {PageData} page */
function loadWheels(page) {
  return /** @type {Promise<Record<string, boolean | undefined>>} */ (load(`${page.home}wheels.js`));
}

/**
 * @param {PageData} page
 * @param {Record<string, boolean | undefined>} offered from loadWheels
 * @param {KeptFile} file
 * @returns {string | undefined} with its digest, which pip checks
 */
function wheelAddress(page, offered, { path, sha256 }) {
  const parts = [sha256.slice(0, 16), path.split("/").at(-1) ?? ""];
  const address = new URL(`${page.home}wheels/${parts.map(encodeURIComponent).join("/")}#sha256=${sha256}`, location.href);
  address.username = address.password = "";
  return offered[parts.join("/")] ? address.href : undefined;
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
