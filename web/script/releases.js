// The newest release that works on a visitor's set-up.

/** @param {string} name of a tag */
function releaseOf(name) {
  const [, numbers = "", rest = ""] = name.match(/(\d+(?:[._]\d+)*)(.*)/) ?? [];
  return { numbers: numbers.replaceAll("_", "."), early: /^[-._]?(a|b|rc|pre|dev|alpha|beta|nightly)/i.test(rest), rest };
}

/** The tags that are versions, newest first; candidates for a release come after all releases. @param {Tag[]} tags */
function newestFirst(tags) {
  return tags.map((tag) => ({ tag, ...releaseOf(tag.name) })).filter(({ numbers }) => numbers)
    .sort((left, right) => Number(left.early) - Number(right.early) ||
      Number(right.numbers.includes(".")) - Number(left.numbers.includes(".")) ||
      versionOrder(right.numbers, left.numbers) || versionOrder(right.rest, left.rest))
    .map(({ tag }) => tag);
}

/**
 * @param {PageData} page
 * @param {Setup} setup
 * @param {number} capability
 * @returns {Promise<{works?: Tag, tried: number}>}
 */
async function newestWorking(page, setup, capability) {
  const tags = newestFirst(await loadTags(page)).filter(({ run }) => run !== page.run?.run);
  for (const tag of tags) {
    const { cells } = await loadMatrix(page, tag.run);
    if (decide(cells, setup, setupKeys(cells), capability).answer === "yes") return { works: tag, tried: tags.length };
  }
  return { tried: tags.length };
}
