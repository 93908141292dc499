// The view is a function of the address's fragment, so every view has its own URL.

/** @type {((view: URLSearchParams) => void)[]} */
const viewers = [];

/** @param {string} fragment */
function parseView(fragment) {
  // Cell ids hold plus signs, which are no spaces here.
  return new URLSearchParams(fragment.slice(1).replaceAll("+", "%2B"));
}

/** @param {string} text */
function encodeValue(text) {
  return encodeURIComponent(text).replace(/%2B|%2C|%3D/g, decodeURIComponent);
}

/** @param {string} id */
function cellAddress(id) {
  return `#cell=${encodeValue(id)}`;
}

function showView() {
  const view = parseView(location.hash);
  for (const viewer of viewers) viewer(view);
}

/** @param {Record<string, string | null>} changes null or "" removes a key */
function go(changes) {
  const view = parseView(location.hash);
  for (const [key, value] of Object.entries(changes)) view.set(key, value ?? "");
  const pairs = [...view].filter(([, value]) => value).map((pair) => pair.map(encodeValue).join("="));
  const fragment = pairs.length > 0 ? `#${pairs.join("&")}` : "";
  if (fragment !== location.hash) {
    history.pushState(null, "", fragment || location.pathname + location.search);
    showView();
  }
}

/** @param {string[]} prefixes @returns {Record<string, null>} the changes that remove such keys */
function without(prefixes) {
  const keys = [...parseView(location.hash).keys()];
  return Object.fromEntries(
    keys.filter((key) => prefixes.some((prefix) => key.startsWith(prefix))).map((key) => [key, null]));
}

/**
 * Calls `viewer` with each view, unless its keys with these prefixes are as they were.
 * @param {string[]} prefixes
 * @param {(view: URLSearchParams) => void} viewer
 */
function watch(prefixes, viewer) {
  /** @type {string | undefined} */
  let seen;
  viewers.push((view) => {
    const ours = JSON.stringify([...view].filter(([key]) => prefixes.some((p) => key.startsWith(p))));
    if (ours !== seen) {
      seen = ours;
      viewer(view);
    }
  });
}

/** A link within the page changes a part of the view, and keeps the rest. @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const changes = Object.fromEntries(parseView(link.getAttribute("href") ?? ""));
  if ("cell" in changes) {
    go({ line: null, ...changes });
    return;
  }
  go({ ...without(FILTER_KEYS), ...changes });
  byId("matrix").scrollIntoView();
  /** @type {HTMLElement | null} */ (document.querySelector('#grid [tabindex="0"]'))?.focus({ preventScroll: true });
}

function startRouting() {
  addEventListener("hashchange", showView);
  document.addEventListener("click", followLink);
  showView();
}
