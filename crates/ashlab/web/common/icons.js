// Icons, as SVG paths in a 24 by 24 square.

/** @type {Record<string, string>} */
const PATHS = {
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  step: "M9 6l6 6-6 6",
  leap: "M6 6l6 6-6 6M13 6l6 6-6 6",
  back: "M15 6l-6 6 6 6",
  down: "M6 9l6 6 6-6",
  menu: "M4 7h16M4 12h16M4 17h16",
  rewind: "M6 6v12M17 6l-6 6 6 6",
  draw: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  erase: "M9 20l-5-5L14 5l6 6-9 9zM9 10l6 6M9 20h11",
  select: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M11 4h2M11 20h2M4 11v2M20 11v2",
  pan: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  why: "M4 4h16v12h-7l-5 4v-4H4zM10 8.5a2 2 0 113 1.7l-1 .8M12 13.5v.01",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 000 10h3",
  closer: "M12 5v14M5 12h14",
  further: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M10 10h4v4h-4z",
  follow: "M12 2v4M12 18v4M2 12h4M18 12h4M12 6a6 6 0 100 12 6 6 0 000-12zM12 12v.01",
  "flip-x": "M12 3v18M8 7l-5 10h5zM16 7l5 10h-5z",
  "flip-y": "M3 12h18M7 8l10-5v5zM7 16l10 5v-5z",
  clockwise: "M20 4v5h-5M19.5 9A8 8 0 1020 13",
  anticlockwise: "M4 4v5h5M4.5 9A8 8 0 114 13",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  clear: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  crop: "M7 2v15h15M2 7h15v15",
  random: "M4 4h16v16H4zM8.5 8.5v.01M15.5 8.5v.01M12 12v.01M8.5 15.5v.01M15.5 15.5v.01",
  search: "M10 4a6 6 0 100 12 6 6 0 000-12zM15 15l5 5",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4 4L19 7",
  keys: "M3 6h18v12H3zM7 10v.01M12 10v.01M17 10v.01M8 14h8",
  theme: "M20 14A8 8 0 1110 4a7 7 0 0010 10z",
  calm: "M2 12c2-9 4-9 6 0s3 6 4 0 2-3 3 0h7",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  open: "M3 6h7l2 2h9v11H3z",
  link: "M10 14l4-4M11 7l2-2a4 4 0 016 6l-2 2M13 17l-2 2a4 4 0 01-6-6l2-2",
  hint: "M9 18h6M10 21h4M9 15c0-2-3-3-3-6a6 6 0 0112 0c0 3-3 4-3 6z",
  eye: "M2 12c5-8 15-8 20 0-5 8-15 8-20 0zM12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5z",
};

/**
 * @param {string} path
 * @param {number} side
 * @param {string} kind Its class.
 */
export function drawing(path, side, kind) {
  const [svg, line] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 0 ${side} ${side}`);
  svg.setAttribute("class", kind);
  svg.setAttribute("aria-hidden", "true");
  line.setAttribute("d", path);
  svg.append(line);
  return svg;
}

/** @param {string} name */
export function icon(name) {
  return drawing(PATHS[name], 24, "glyph");
}
