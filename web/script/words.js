// Numbers and names as people read them.

/** @param {string} name */
function axisTitle(name) {
  return new Map([["cuda", "CUDA"], ["gencode", "Target"], ["python", "Python"]]).get(name) ?? name.replace(OPTION, "");
}

/** @param {number} seconds */
function duration(seconds) {
  const whole = Math.round(seconds);
  const two = (/** @type {number} */ part) => String(Math.floor(part)).padStart(2, "0");
  if (whole >= 3600) return `${Math.floor(whole / 3600)}h ${two((whole % 3600) / 60)}m`;
  if (whole >= 60) return `${Math.floor(whole / 60)}m ${two(whole % 60)}s`;
  return `${seconds.toFixed(whole < 10 ? 1 : 0)}s`;
}

/** @param {number} bytes */
function byteSize(bytes) {
  const units = ["bytes", "KiB", "MiB", "GiB"];
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), units.length - 1);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${units[power]}`;
}

/** @param {string[]} words "a, b and c" */
function listed(words) {
  return new Intl.ListFormat("en-GB").format(words);
}

/** @param {string} version */
function versionNumbers(version) {
  return version.match(/^\d+(\.\d+)*/)?.[0].split(".").map(Number) ?? [];
}

/** "12.9" for "12.9.86". @param {string} version */
function minorOf(version) {
  return versionNumbers(version).slice(0, 2).join(".");
}

/**
 * @param {string} left
 * @param {string} right
 */
function versionOrder(left, right) {
  return left.localeCompare(right, "en", { numeric: true });
}

/** One value of a set-up, such as "CUDA 12.9" or "clang 18". @param {string} key @param {string} value */
function valueLabel(key, value) {
  if (key === "gcc") return `${compilerOf(value)} ${value.replace(CLANG, "")}`;
  if (key === "torch_cuda") return value === "None" ? "a torch without CUDA" : `torch built for CUDA ${value}`;
  const title = new Map([["gpu", "the GPU"], ["driver", "a driver for CUDA"]]).get(key) ?? axisTitle(key);
  return `${title} ${key === "torch" ? value.replace(NIGHTLY, " nightly") : value}`;
}
