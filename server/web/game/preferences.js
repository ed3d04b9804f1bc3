// What a player has chosen, kept in the browser for this game's address.

/** @param {string} name */
const keyOf = (name) => `coldflame.${name}.${location.pathname}`;

/**
 * Empty if nothing is kept, or the browser keeps nothing.
 * @param {string} name
 * @returns {object}
 */
export function recall(name) {
  try {
    return { ...JSON.parse(localStorage.getItem(keyOf(name)) ?? "{}") };
  } catch {
    return {};
  }
}

/**
 * @param {string} name
 * @param {object} choices
 */
export function remember(name, choices) {
  try {
    localStorage.setItem(keyOf(name), JSON.stringify(choices));
  } catch {
    // They then last as long as the page.
  }
}
