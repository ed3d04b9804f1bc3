// A game's own colours.

/** @param {Record<string, string | undefined>} [colours] As `ui.configure` set them. The page's own fill the gaps. */
export function applyColours({ panel, text, accent } = {}) {
  const faded = (/** @type {number} */ percent) => text && `color-mix(in srgb, ${text} ${percent}%, transparent)`;
  const variables = { panel, text, cold: accent, faint: faded(72), rim: faded(18) };
  for (const [name, colour] of Object.entries(variables)) {
    document.documentElement.style.setProperty(`--${name}`, colour && CSS.supports("color", colour) ? colour : null);
  }
}
