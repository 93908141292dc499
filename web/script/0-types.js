// The files of this folder are joined in name order into one classic script, because a page on
// file:// can load no module. They share one scope. runner/site/data.c writes the data.
"use strict";

/** @typedef {"pending" | "pass" | "fail" | "unsupported" | "unproven" | "error"} Verdict */

/**
 * @typedef {object} Axis
 * @property {string} name
 * @property {string[]} values in ascending order; "" for the cells of a run without this axis
 * @property {string[]} labels such as "CUDA 12.9"
 * @property {string[]} briefs what fits on a chip
 */

/**
 * @typedef {object} GridData
 * @property {Axis[]} axes gcc, cuda, gencode, then any others
 * @property {number[]} ranks for each cell in turn, the position of its value on each axis
 */

/**
 * @template T
 * @typedef {{values: T[], chosen: number[]}} Column each value once, and each cell's choice
 */

/**
 * @typedef {object} Outcome
 * @property {Verdict} verdict
 * @property {string} [cause]
 * @property {string} [stage]
 * @property {boolean} [required]
 * @property {boolean} [regressed]
 * @property {boolean} [heavier] one of its kernels
 * @property {boolean} [wheel] it kept one
 */

/**
 * @typedef {object} Guide as build_guide in runner/model/run.h; a run before format 6 has none
 * @property {string} [recipe]
 * @property {string} [source]
 * @property {string} [build]
 * @property {boolean} [forced]
 * @property {string[]} [packages]
 * @property {string[]} [variables]
 */

/**
 * @typedef {object} RunData
 * @property {number} run
 * @property {GridData} grid
 * @property {Column<Outcome>} outcomes
 * @property {Column<Record<string, string>>} tools the exact versions
 * @property {number[]} findings each cell's, counted from 1; 0 for none
 * @property {Record<string, string>} titles of the causes
 * @property {Guide | null} guide
 * @property {Record<string, Record<string, string>>} spellings of each target, by their names
 */

/**
 * @typedef {object} PageData
 * @property {string} root the way to the top of the site
 * @property {string} home the way to the matrix's folder
 * @property {RunData} [run]
 * @property {string[]} [homes] on the first page: those of all matrices
 * @property {string} [firstHome] and that of the one that it showed first
 */

/**
 * @typedef {Outcome & {id: string, ranks: number[], axes: Record<string, string>,
 *   tools: Record<string, string>, finding: number}} Cell
 */

/**
 * @typedef {object} Matrix
 * @property {Axis[]} axes
 * @property {Cell[]} cells
 * @property {Record<string, string>} titles
 * @property {RunData["guide"]} [guide]
 * @property {RunData["spellings"]} [spellings]
 */

/**
 * @typedef {object} CellDetails the keys of results.json, without the empty ones
 * @property {string} [basis]
 * @property {number} [reused_from]
 * @property {string} [evidence]
 * @property {string} [advice]
 * @property {string} [log]
 * @property {number} [line]
 * @property {string[]} [also]
 * @property {string[]} [notes]
 * @property {string[]} [artifacts]
 * @property {number} [build]
 * @property {{commit: string, subject: string | null}} [first_bad]
 * @property {{id: string, text: string}} [nearest_pass]
 * @property {boolean} [flaky]
 * @property {KeptFile[]} [kept]
 * @property {{name: string, target: string, text: string}[]} [heavier] the first few
 */

/** @typedef {{path: string, size: number, sha256: string}} KeptFile */
/** @typedef {{name: string, run: number, page: string}} Tag */
/** @typedef {{id: number, targets: string[], wall_s: number, cpu_s: number, peak_kb: number}} Build */
/** @typedef {{cells: Record<string, CellDetails>, builds: Build[]}} RunDetails */

/**
 * @typedef {object} Moment a run in the history
 * @property {number} run
 * @property {string} date
 * @property {string} revision
 * @property {string | null} ref
 * @property {string | null} aside its branch, where that is not the matrix's own
 * @property {boolean} page whether it has a page of its own
 * @property {string} verdicts for each of the timeline's cells, a digit or a space
 */

/** @typedef {{cells: {id: string}[], grid: GridData, runs: Moment[]}} Timeline */

/**
 * @typedef {object} LogEntry
 * @property {string} name of its files in the site
 * @property {number} size
 * @property {number[]} starts the first line of each piece, and the line after the last
 */
