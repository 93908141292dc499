// "Will it build on my machine?": the form. All that the answer depends on is in one of its fields.

/** Offered beside the tested ones, so that most people find theirs. */
const USUAL_VERSIONS = new Map([
  ["cuda", "11.8 12.0 12.1 12.2 12.3 12.4 12.5 12.6 12.8 12.9 13.0 13.1 13.2 13.3 13.4"],
  ["gcc", "7 8 9 10 11 12 13 14 15 16"],
  ["torch", "2.1 2.2 2.3 2.4 2.5 2.6 2.7 2.8 2.9 2.10 2.11"],
]);

/** @typedef {{key: string, title: string, control: HTMLSelectElement, optional?: boolean}} Field */

/** What a menu shows for a value. @param {string} key @param {string} value */
function choiceText(key, value) {
  const first = DRIVERS.find(([, cuda]) => cuda === value)?.[0];
  if (key === "driver") return first ? `${first} (CUDA ${value})` : `For CUDA ${value}`;
  if (key === "torch_cuda") return value === "None" ? "the CPU" : `CUDA ${value}`;
  return key === "gcc" && value.startsWith(CLANG) ? valueLabel(key, value) : value.replace(NIGHTLY, " nightly");
}

/**
 * @param {string} key
 * @param {string[]} values
 */
function choices(key, values) {
  return values.map((value) => make("option", { value }, choiceText(key, value)));
}

/**
 * An option of the build starts at its first value. What the visitor has installed starts empty.
 * @param {Cell[]} cells
 * @param {string} key
 * @returns {Field}
 */
function versionField(cells, key) {
  const tested = [...new Set(cells.map((cell) => testedValue(cell, key)))].filter(Boolean).sort(versionOrder);
  const others = USUAL_VERSIONS.get(key)?.split(" ").filter((version) => !tested.includes(version)) ?? [];
  const control = make("select", {}, SERIES.has(key) && make("option", { value: "" }, "Choose"),
    make("optgroup", { label: "Tested" }, ...choices(key, tested)),
    others.length > 0 && make("optgroup", { label: "Not tested" }, ...choices(key, others)));
  return { key, control, title: key === "gcc" && tested.some((value) => value.startsWith(CLANG)) ? "gcc or clang" : axisTitle(key) };
}

/**
 * @param {string} key
 * @param {string} title
 * @param {string[]} values
 * @returns {Field}
 */
function optionalField(key, title, values) {
  return { key, title, optional: true, control: make("select", {}, make("option", { value: "" }, "Unsure"), ...choices(key, values)) };
}

/** @param {Cell[]} cells @returns {Field[]} */
function fieldsFor(cells) {
  const builds = [...new Set(["11.8", "12.1", "12.4", "12.6", "12.8", "12.9", "13.0",
    ...cells.flatMap((cell) => cell.tools.torch_cuda ?? [])])].sort(versionOrder);
  return [
    ...[...new Set(["cuda", ...setupKeys(cells)])].flatMap((key) =>
      [versionField(cells, key), ...(key === "torch" ? [optionalField("torch_cuda", "Built for", [...builds, "None"])] : [])]),
    optionalField("driver", "Driver", DRIVERS.filter(([first]) => first >= 450).map(([, cuda]) => cuda).reverse()),
  ];
}

/**
 * @param {Field} field
 * @param {string | null} value it may have been pasted, and so not be on offer yet
 */
function showChoice({ key, control }, value) {
  if (value && ![...control.options].some((option) => option.value === value)) control.append(...choices(key, [value]));
  control.value = value || (control.options[0]?.value ?? "");
}

/** @param {HTMLTextAreaElement} area */
function takePasted(area) {
  const found = Object.entries(readPasted(area.value));
  const words = found.flatMap(([key, value]) => (value ? valueLabel(key, value) : []));
  const others = gpusIn(area.value).slice(1, 4);
  byId("recognised").textContent = words.length > 0
    ? `Found ${listed(words)}.${others.length > 0 ? ` The answer is for the first GPU, not for ${listed(others)}.` : ""}`
    : area.value.trim() && "Found no version and no GPU in this text.";
  go(Object.fromEntries(found.map(([key, value]) => [`my.${key}`, value ?? null])), "replace");
}

/**
 * @param {PageData} page
 * @param {Matrix} matrix
 */
function startSetup(page, matrix) {
  const fields = fieldsFor(matrix.cells);
  const picker = gpuPicker((text) => go({ "my.gpu": text }, "replace"));
  for (const { key, control } of fields) control.addEventListener("change", () => go({ [`my.${key}`]: control.value }));
  fill(byId("setup-fields"), picker.element, ...fields.map(({ title, control }) => make("label", {}, title, control)));
  const area = /** @type {HTMLTextAreaElement} */ (byId("pasted"));
  area.addEventListener("input", () => takePasted(area));

  watch(["my."], (view) => {
    /** @type {Setup} */
    const setup = { gpu: view.get("my.gpu") ?? "" };
    if (picker.input.value !== setup.gpu) picker.input.value = setup.gpu ?? "";
    const clang = view.get("my.clang");
    for (const field of fields) {
      showChoice(field, view.get(`my.${field.key}`) ?? (field.key === "gcc" && clang ? CLANG + clang : null));
      setup[field.key] = field.control.value;
    }
    const gpu = gpuNamed(picker.input.value);
    const missing = [...(gpu ? [] : ["GPU"]), ...fields.filter(({ key, optional }) => !optional && !setup[key]).map(({ title }) => title)];
    fill(byId("answer"), ...(gpu && missing.length === 0 ? drawAnswer({ page, matrix, setup, gpu }) : drawPrompt(matrix, setup, missing)));
  });
}
