// Following the host's light or dark look. A canvas cannot read CSS variables, so they are resolved here.

const COLOURS = /** @type {const} */ ([
  "ink",
  "muted",
  "line",
  "page",
  "wash",
  "original",
  "synthetic",
  "fault",
  "density",
]);

/** @typedef {Record<typeof COLOURS[number], string> & {font: string, categories: string[]}} Theme */

/** @returns {Theme} */
export function readTheme(/** @type {HTMLElement} */ root) {
  const style = getComputedStyle(root);
  const variable = (/** @type {string} */ name) => style.getPropertyValue(`--sw-${name}`).trim();
  const colours = /** @type {any} */ (Object.fromEntries(COLOURS.map((name) => [name, variable(name)])));
  return { ...colours, font: style.fontFamily, categories: variable("categories").split(/\s+/) };
}

/** Light text around the widget means a dark host, whichever host it is. */
function isDark(/** @type {HTMLElement} */ host) {
  const pixel = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  pixel.fillStyle = getComputedStyle(host).color;
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue] = pixel.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}

/**
 * Keep the root's theme in step with its host until the signal aborts.
 * @param {HTMLElement} root
 * @param {HTMLElement} host
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export function followTheme(root, host, onChange, signal) {
  const update = () => {
    const theme = isDark(host) ? "dark" : "light";
    if (!host.isConnected || root.dataset.theme === theme) return;
    root.dataset.theme = theme;
    onChange();
  };
  // A host may load its new styles well after it says so. A transition tells when the colour itself has changed.
  const probe = document.createElement("span");
  probe.style.cssText = "position: absolute; transition: color 1ms";
  probe.addEventListener("transitionend", update);
  host.append(probe);
  const attributes = new MutationObserver(update);
  attributes.observe(document.documentElement, { attributes: true });
  attributes.observe(document.body, { attributes: true });
  // Hosts attach an output after rendering it, and only then does it have a colour.
  const attachment = new ResizeObserver(update);
  attachment.observe(root);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", update, { signal });
  signal.addEventListener("abort", () => {
    probe.remove();
    attributes.disconnect();
    attachment.disconnect();
  });
  update();
}

/** The colour a share of the way from one `#rrggbb` colour to another. */
export function blend(/** @type {string} */ from, /** @type {string} */ to, /** @type {number} */ share) {
  const weight = Math.max(0, Math.min(1, share));
  const channels = [1, 3, 5].map((start) => {
    const [low, high] = [from, to].map((colour) => Number.parseInt(colour.slice(start, start + 2), 16));
    return Math.round(low + (high - low) * weight);
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}
