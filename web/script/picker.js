// The field for the GPU: a box to type in, with a list of the names that fit.

/**
 * @param {(text: string) => void} choose told of each change
 * @returns {{element: HTMLElement, input: HTMLInputElement}}
 */
function gpuPicker(choose) {
  const input = make("input", {
    id: "gpu", type: "text", role: "combobox", "aria-autocomplete": "list", "aria-controls": "gpus", "aria-expanded": "false",
    placeholder: "4090, A100, 8.6 …", autocomplete: "off", autocapitalize: "off", spellcheck: "false", maxlength: "100",
  });
  const list = make("ul", { id: "gpus", role: "listbox", "aria-label": "Names that fit", tabindex: "-1", hidden: "" });
  /** @type {Gpu[]} */
  let offered = [];
  let active = -1;
  const activate = (/** @type {number} */ at) => {
    active = at;
    [...list.children].forEach((item, index) => item.setAttribute("aria-selected", String(index === at)));
    input.removeAttribute("aria-activedescendant");
    if (at < 0) return;
    input.setAttribute("aria-activedescendant", `gpu-${at}`);
    list.children[at].scrollIntoView({ block: "nearest" });
  };
  const offer = (/** @type {Gpu[]} */ gpus) => {
    offered = gpus;
    fill(list, ...gpus.map(({ name, capability }, at) =>
      make("li", { id: `gpu-${at}`, role: "option" }, name, " ", make("span", { class: "quiet" }, dotted(capability)))));
    list.hidden = gpus.length === 0;
    input.setAttribute("aria-expanded", String(!list.hidden));
    activate(-1);
  };
  const take = (/** @type {string} */ name) => {
    input.value = name;
    choose(name);
    offer([]);
  };
  input.addEventListener("input", () => {
    choose(input.value);
    offer(searchGpus(input.value));
  });
  input.addEventListener("click", () => offer(searchGpus(input.value)));
  input.addEventListener("blur", () => offer([]));
  input.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key]?.[1];
    if (step) {
      event.preventDefault();
      if (list.hidden) offer(searchGpus(input.value));
      if (offered.length > 0) activate((Math.max(active, step < 0 ? 0 : -1) + step + offered.length) % offered.length);
    } else if (event.key === "Enter" && (active >= 0 || offered.length === 1)) {
      take(offered[Math.max(active, 0)].name);
    } else if (event.key === "Escape" || (event.key === "Enter" && gpuNamed(input.value))) {
      offer([]);
    }
  });
  // The box keeps the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => {
    const item = target instanceof Element && target.closest("li");
    if (item) take(offered[[...list.children].indexOf(item)].name);
  });
  return { element: make("div", { class: "picker" }, make("label", { for: "gpu" }, "GPU"), input, list), input };
}
