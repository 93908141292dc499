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

/** Which matrix the site's first page shows. Its addresses name it, since tomorrow it may show another. */
let pinned = "";

/** @param {[string, string][]} pairs */
function fragmentOf(pairs) {
  const said = pairs.filter(([key, value]) => value && key !== "project");
  const all = pinned && said.length > 0 ? [...said, ["project", pinned]] : said;
  return all.length > 0 ? `#${all.map((pair) => pair.map(encodeValue).join("=")).join("&")}` : "";
}

/** The part of the present view whose keys start with one of these. @param {string[]} prefixes */
function keptKeys(prefixes) {
  return [...parseView(location.hash)].filter(([key]) => prefixes.some((prefix) => key.startsWith(prefix)));
}

function showView() {
  const view = parseView(location.hash);
  for (const viewer of viewers) viewer(view);
}

/**
 * @param {Record<string, string | null>} changes null or "" removes a key
 * @param {"push" | "replace"} [how] replacing leaves no step for Back
 */
function go(changes, how = "push") {
  const view = parseView(location.hash);
  for (const [key, value] of Object.entries(changes)) view.set(key, value ?? "");
  const fragment = fragmentOf([...view]);
  if (fragment !== location.hash) {
    history[how === "push" ? "pushState" : "replaceState"](null, "", fragment || location.pathname + location.search);
    showView();
  }
}

/** @param {string[]} prefixes @returns {Record<string, null>} the changes that remove such keys */
function without(prefixes) {
  return Object.fromEntries(keptKeys(prefixes).map(([key]) => [key, null]));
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

/** Of the filters on the result, those that a link replaces. @param {URLSearchParams} link */
function replacedBy(link) {
  return [...link.keys()].some((key) => RESULT_KEYS.some((prefix) => key.startsWith(prefix))) ? RESULT_KEYS : [];
}

/** A link within the page changes a part of the view, and keeps the rest. @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const changes = parseView(link.getAttribute("href") ?? "");
  if (changes.has("cell")) {
    go({ line: null, ...Object.fromEntries(changes) });
    return;
  }
  go({ ...without(replacedBy(changes)), ...Object.fromEntries(changes) });
  byId("matrix").scrollIntoView();
  /** @type {HTMLElement} */ (document.querySelector('#grid [tabindex="0"]') ?? byId("matrix")).focus({ preventScroll: true });
}

/** An address of another of the matrix's pages, with the set-up, filters and axes of this one. @param {string} address */
function carrying(address) {
  const [path, fragment = ""] = address.split("#");
  const own = parseView(`#${fragment}`);
  // Findings are numbered for each run.
  const dropped = ["finding", ...replacedBy(own)];
  const carried = keptKeys(["my.", ...GRID_KEYS]).filter(([key]) => !own.has(key) && !dropped.some((prefix) => key.startsWith(prefix)));
  return path + fragmentOf([...own, ...carried]).replace(/&project=[^&]*$/, "");
}

/** Before a link is followed, in whichever way. @param {Event} event */
function prepareLink({ target }) {
  const link = target instanceof Element && target.closest("a[href]");
  if (!(link instanceof HTMLElement)) return;
  const address = link.dataset.address ?? link.getAttribute("href") ?? "";
  if (/^(projects\/[^/]+\/)?(index|history|run-\d+|tag-[^/#]*)\.html(#|$)/.test(address)) {
    link.dataset.address = address;
    link.setAttribute("href", carrying(address));
  }
}

/**
 * Whether the address is one of this page's matrix; if not, it leads there or says that it cannot.
 * A set-up without a project is taken for the matrix that the first page showed first.
 * @param {PageData} page
 */
function staysHere({ home, homes, firstHome }) {
  if (!homes) return true;
  const project = parseView(location.hash).get("project");
  const wanted = project ? `projects/${project}/` : keptKeys(["my."]).length > 0 ? firstHome : home;
  const known = homes.includes(wanted ?? "");
  document.getElementById("stranger")?.remove();
  if (!known) {
    document.querySelector("main")?.prepend(make("div", { id: "stranger" },
      make("div", { class: "title" }, make("h1", {}, "This link is to another project")),
      make("p", {}, "This site does not have it. It has ",
        make("a", { href: "index.html" }, document.querySelector("h1")?.textContent), ".")));
  }
  if (known && wanted !== home) location.replace(`${wanted}index.html${location.hash.replace(/&project=[^&]*/, "")}`);
  return wanted === home;
}

/** @param {PageData} page */
function startRouting(page) {
  pinned = page.homes ? page.home.split("/")[1] : "";
  const arrive = () => {
    if (!staysHere(page)) return;
    if (pinned && location.hash.includes("=")) go({}, "replace");
    showView();
  };
  addEventListener("hashchange", arrive);
  document.addEventListener("click", followLink);
  for (const type of ["pointerdown", "focusin", "click"]) document.addEventListener(type, prepareLink);
  arrive();
  const subject = document.querySelector("#answer .reply") ?? (keptKeys(GRID_KEYS).length > 0 && byId("matrix"));
  if (subject) subject.scrollIntoView({ block: subject.id ? "start" : "nearest" });
}
