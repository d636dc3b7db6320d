// New boards, files in and out, and links.

import { button, el, field, form, select } from "../../common/dom.js";
import { complain, notify } from "../../common/notices.js";
import { chooseFile, copyText, saveFile, toBase64 } from "../../common/transfer.js";
import { linkTo } from "../keeping.js";

/** @import { Explore } from "../explore.js" */

const MAX_MEBIBYTES = 48;

/** The files that `fileChoices` speaks of, whether they are chosen or dropped: tables, maps and graphs. */
const TABLE_FILE = /\.(csv|tsv|txt|dat|xlsx?|ods)(\.gz)?$/i;
const OTHER_DATA_FILE = /\.(tiff?|png|gif|asc|xyz|edges|edgelist|graphml|gexf|gml|net|mtx|sif|adjlist)(\.gz)?$/i;
const fileChoices = el("input", { placeholder: "such as 2=1,other=0", spellcheck: "false" });
const tableKind = select([
  ["cells", "Cells or a map"],
  ["graph", "A graph"],
]);

/** @type {[string, string][]} */
const FORMATS = [
  ["rle", "RLE"],
  ["mc", "Macrocell"],
  ["cells", "Plaintext"],
  ["rle.gz", "RLE, gzipped"],
  ["mc.gz", "Macrocell, gzipped"],
  ["png", "PNG picture"],
  ["svg", "SVG picture"],
  ["gif", "GIF of the run so far"],
  ["csv", "CSV of the run so far"],
  ["cells.csv", "CSV of the cells"],
  ["nodes.csv", "CSV of the nodes"],
  ["clusters.csv", "CSV of the clusters"],
  ["tif", "GeoTIFF"],
  ["asc", "ESRI grid"],
  ["ashlab", "Lab file of all, with sliders and fields"],
];

const pick = el("input", { autocomplete: "off", spellcheck: "false" });
const ignoresScript = el("input", { type: "checkbox" });

/**
 * A lab file has the same form as a link's content.
 * @param {string} text
 * @returns {object}
 */
function recipeIn(text) {
  try {
    const recipe = JSON.parse(text);
    if (recipe.version) return recipe;
  } catch {
    // Said below.
  }
  throw new Error("This lab file is damaged or cut short.");
}

/**
 * @param {Explore} explore
 * @param {File} file
 */
async function openFile(explore, file) {
  const isTable = TABLE_FILE.test(file.name) && !/\.(nodes|cells)\.csv$/i.test(file.name);
  const choices =
    ((isTable || OTHER_DATA_FILE.test(file.name)) && fileChoices.value.trim().replace(/^FILE:/, "")) || null;
  const isGraph = isTable && tableKind.value === "graph";
  if (file.name.endsWith(".game")) return complain("That is a game's record, which opens in Play.");
  if (file.size > MAX_MEBIBYTES << 20)
    return complain(`The page takes files up to ${MAX_MEBIBYTES} MiB. Open this one with: ashlab serve FILE`);
  if (file.name.endsWith(".ashlab"))
    return file
      .text()
      .then(recipeIn)
      .then((recipe) => explore.open(recipe), complain);
  const options = { pick: (/\.zip$/i.test(file.name) && pick.value) || null, ignoresScript: ignoresScript.checked };
  const isOpen = await toBase64(file).then(
    (data) => explore.open({ file: { name: file.name, data, choices, isGraph }, ...options }),
    complain,
  );
  // The choices were for this file, and would not fit the next.
  if (isOpen && choices) fileChoices.value = "";
  if (!isOpen && isTable && !isGraph) notify("If this table holds a graph, say so under File, and open it again.");
}

/**
 * A rule's file goes first, so that a pattern which came with it can name it.
 * @param {Explore} explore
 * @param {File[]} files
 */
async function openFiles(explore, files) {
  const isRule = (/** @type {File} */ file) => /\.(rule|table|tree|toml)$/i.test(file.name);
  for (const file of [files.find(isRule), files.find((file) => !isRule(file))]) if (file) await openFile(explore, file);
}

/** @param {Explore} explore */
export function watchDrops(explore) {
  const { bench, stage } = explore;
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(name, (event) => {
      if (!bench.isShown || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      stage.element.classList.toggle("awaits-file", name === "dragover");
      if (name === "drop" && event.dataTransfer.files[0]) openFiles(explore, [...event.dataTransfer.files]);
    });
  }
}

/** @param {Explore} explore */
function starting(explore) {
  const { bench, editor } = explore;
  const size = el("input", { value: "128x128" });
  const density = el("input", { type: "number", min: 0, max: 1, step: "any", value: editor.density });
  density.onchange = () => (editor.density = density.valueAsNumber || 0);
  const sizeField = field("Size", size);
  const isBounded = () => Boolean(bench.frame?.tracks[0].room);
  const fresh = (/** @type {number} */ share) => ({
    laws: bench.scene?.laws,
    keepsGrid: true,
    soup: { size: isBounded() ? null : size.value, density: share },
  });
  const show = () => sizeField.toggleAttribute("hidden", isBounded());
  bench.on("scene", show);
  show();
  const empty = () => explore.open({ laws: bench.scene?.laws, keepsGrid: true, isEmpty: true });
  return [
    el("h3", {}, "New"),
    el(
      "div",
      { class: "row" },
      button("Clear this board", empty),
      button("Empty board of Life", () => explore.open({})),
    ),
    form(
      "row ends",
      () => explore.open(fresh(editor.density), true),
      sizeField,
      field("Density", density),
      el("button", {}, "Soup"),
    ),
  ];
}

/** @param {Explore} explore */
export function filePanel(explore) {
  const { bench, editor } = explore;
  const text = el("textarea", { rows: 3, placeholder: "bo$2bo$3o!", spellcheck: "false" });
  const [format, link] = [
    select(FORMATS),
    el("input", { readonly: true, hidden: true, "aria-label": "The link", onfocus: () => link.select() }),
  ];
  const [saving, cancel] = [el("button", {}, "Save"), button("Cancel", () => bench.act("stop"))];
  let isChosen = false;
  format.onchange = () => (isChosen = true);
  cancel.hidden = true;
  bench.on("scene", offer);
  offer();

  function offer() {
    const [room, graph] = [bench.frame?.tracks[0].room, bench.scene?.graph];
    const isFlat = room && !graph;
    /** @type {Record<string, unknown>} */
    const needs = { "cells.csv": isFlat, tif: isFlat, asc: isFlat, "clusters.csv": room, "nodes.csv": graph };
    for (const option of format.options) option.hidden = option.value in needs && !needs[option.value];
    if (format.selectedOptions[0].hidden || !isChosen) format.value = bench.scene?.model || graph ? "ashlab" : "rle";
  }

  async function save() {
    const [extension, stem] = [
      format.value,
      (bench.scene?.name ?? "")
        .toLowerCase()
        .replace(/[^\p{L}\d]+/gu, "-")
        .slice(0, 60),
    ];
    const unnamed = extension === "ashlab" ? bench.scene?.rule.replace(/\W+/g, "-") : "pattern";
    const slow = setTimeout(() => (cancel.hidden = false), 300);
    saveFile(
      `${stem || unnamed}.${extension}`,
      await bench.act("task", { export: { area: editor.selection, extension } }),
    );
    clearTimeout(slow);
    cancel.hidden = true;
  }

  async function share() {
    const recipe = await bench.act("task", "share");
    if (!recipe) return;
    [link.value, link.hidden] = [await linkTo(recipe), false];
    await copyText(link.value, "The link");
  }

  return el(
    "div",
    { class: "stack" },
    ...starting(explore),
    el("h3", {}, "Open"),
    field("If it is a table, it holds", tableKind),
    field("For a map or a graph, the choices that follow FILE:", fileChoices),
    button("Open a file…", () => chooseFile((file) => openFile(explore, file)), { icon: "open" }),
    field("From a zip file, pick", pick),
    el("label", { class: "row" }, ignoresScript, "Ignore a script that changes the cells"),
    field("Or give RLE, plaintext or an apgcode", text),
    el(
      "div",
      { class: "row" },
      button("Open this text", () => explore.open({ text: text.value, ignoresScript: ignoresScript.checked })),
      button("Paste it in", () => editor.hold({ text: text.value, ignoresScript: ignoresScript.checked })),
    ),
    el("h3", {}, "Keep"),
    form("row ends", save, field("The selection, or else all, as", format), saving, cancel),
    el(
      "div",
      { class: "row" },
      button("Copy RLE", () => editor.copy(), { icon: "copy" }),
      button("Copy a link", () => share().catch(complain), { icon: "link" }),
    ),
    link,
  );
}
