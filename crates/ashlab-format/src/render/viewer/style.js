// The viewer's styles and icons, and a way to build its elements. Text only ever becomes text nodes.

export const STYLE = `
:host { display: block; --panel: #1b2330; --text: #d6dce6; --mark: #ffd68c; color-scheme: dark; }
:host([theme="light"]) { --panel: #eef1f5; --text: #141820; --mark: #8a4b00; color-scheme: light; }
:host([hidden]), [hidden] { display: none !important; }
.viewer { overflow: hidden; border: 1px solid #8885; border-radius: 8px; background: var(--panel); color: var(--text); }
.viewer { font: 14px/1.3 system-ui, sans-serif; font-variant-numeric: tabular-nums; text-align: left; }
canvas { display: block; width: 100%; height: var(--board-height, 360px); touch-action: pan-y; cursor: grab; }
:focus-visible { outline: 2px solid var(--mark); outline-offset: -2px; }
.bar, .legend { display: flex; flex-wrap: wrap; align-items: center; gap: 0 2px; padding: 2px 6px; }
button { display: grid; place-items: center; width: 36px; height: 40px; padding: 0; border: 0; border-radius: 6px; }
button { background: none; color: inherit; cursor: pointer; }
button:hover { color: var(--mark); }
svg { width: 22px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
input { min-width: 0; accent-color: var(--mark); }
.speed { display: flex; align-items: center; gap: 6px; min-height: 32px; padding: 0 6px; }
.speed input { width: 90px; }
.status { flex: 1 1 15em; padding: 6px; overflow-wrap: anywhere; }
.legend { gap: 2px 16px; padding: 0 12px 8px; }
.legend:empty, .sliders:empty, .error:empty { display: none; }
.legend i { display: inline-block; height: 12px; margin-right: 6px; border: 1px solid #888; vertical-align: -2px; }
.sliders { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 200px), 1fr)); gap: 6px 18px; }
.sliders, .error { margin: 0; padding: 8px 12px; }
.sliders label { display: grid; grid-template-columns: 1fr auto; }
.sliders input, .sliders small { grid-column: 1 / -1; }
.sliders p { grid-column: 1 / -1; margin: 0; }
.seek { display: block; box-sizing: border-box; width: calc(100% - 24px); margin: 10px 12px 0; }
.error { color: var(--mark); }
`;

/** Paths in a square of 24. @type {Record<string, string>} */
export const ICONS = {
  Play: "M8 5v14l11-7z",
  Pause: "M8 5v14M16 5v14",
  Step: "M9 6l6 6-6 6",
  "Step back": "M15 6l-6 6 6 6",
  "Back to the start": "M6 6v12M17 6l-6 6 6 6",
  "Zoom in": "M12 5v14M5 12h14",
  "Zoom out": "M5 12h14",
  Fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M10 10h4v4h-4z",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.append(...children);
  return element;
}

/** @param {string | number | bigint} count */
export function withCommas(count) {
  const digits = String(count);
  if (digits.length > 19) return `${digits[0]}.${digits.slice(1, 4)}e${digits.length - 1}`;
  return digits.replace(/\B(?=(\d{3})+$)/g, ",");
}
