// The rule editor. Each control sets the rule, the grid or the update order of a StartSpec.

import { button, capitalised, div, el, field, fill, form, select, setText, smallPrint } from "../../common/dom.js";
import { showError, notify, messageOf } from "../../common/notifications.js";
import { catalogue } from "./fetch-catalogue.js";

/** @import { Session } from "../../lab/session.js" */
/** @import { Scene, StartSpec } from "../../protocol.js" */

/** @typedef {(spec: Partial<StartSpec>) => Promise<void>} Change */
/** @typedef {{ element: HTMLElement, show(scene: Scene): void }} Part */

/** @type {Record<string, number>} */
const NEIGHBOURS = { "": 8, H: 6, V: 4 };

const EDGES = {
  plane: "None",
  torus: "Torus",
  box: "Dead",
  klein: "Klein bottle",
  cross: "Cross-surface",
  sphere: "Sphere",
  graph: "Graph",
};

const ORDERS = {
  sync: "All at once",
  alpha: "Each by chance",
  random: "One by one, shuffled",
  poisson: "One by one, drawn",
  sweep: "In reading order",
  checkerboard: "Checkerboard",
  blocks: "In blocks",
};

/**
 * The parts of a rule that only counts its neighbours.
 * @param {string} rule
 */
function counting(rule) {
  const forms = [
    /^B(?<birth>\d*)\/S(?<survival>\d*)(?:\/C?(?<states>\d+))?(?<shape>[HV]?)$/,
    /^(?<survival>\d*)\/(?<birth>\d*)\/(?<states>\d+)(?<shape>[HV]?)$/,
  ];
  return forms.map((form) => form.exec(rule)?.groups).find(Boolean);
}

/**
 * @param {Change} change
 * @returns {Part}
 */
function boxes(change) {
  const rows = ["Birth", "Survival"].map((name) =>
    Array.from({ length: 9 }, (_, count) =>
      el("input", { type: "checkbox", "aria-label": `${name} with ${count}`, onchange: submit }),
    ),
  );
  const shape = select({ "": "Moore, 8 cells", H: "Hexagonal, 6", V: "von Neumann, 4" }, submit);
  const states = el("input", { type: "number", min: 2, max: 256, value: 2, onchange: submit });
  const other = smallPrint("These boxes cannot show this rule. Ticking one starts a new rule in its place.");

  function submit() {
    const [birth, survival] = rows.map((row) =>
      row.map((box, count) => (box.checked && count <= NEIGHBOURS[shape.value] ? count : "")).join(""),
    );
    change({ rule: `B${birth}/S${survival}${states.value === "2" ? "" : `/C${states.value}`}${shape.value}` });
  }

  const sets = ["Born with", "Survives with"].map((words, row) => {
    const labels = rows[row].map((box, count) => el("label", { class: "choice" }, box, String(count)));
    return el("fieldset", {}, el("legend", {}, words), div("counts-row", ...labels));
  });
  const fields = div("row wide-first", field("Neighbourhood", shape), field("States", states));
  return {
    element: div("stack", ...sets, fields, other),
    show({ rule }) {
      const parts = counting(rule);
      [shape.value, states.value, other.hidden] = [parts?.shape ?? "", parts?.states ?? "2", Boolean(parts)];
      fields.hidden = !parts;
      [parts?.birth, parts?.survival].forEach((digits, row) =>
        rows[row].forEach((box, count) => {
          box.checked = Boolean(digits?.includes(String(count)));
          box.parentElement?.toggleAttribute("hidden", count > NEIGHBOURS[shape.value]);
        }),
      );
    },
  };
}

/**
 * A kind and, for some kinds, a value: `KIND:VALUE`.
 * @param {[string, string]} labels
 * @param {Record<string, string>} kinds
 * @param {(kind: string, last: string) => string} defaultValue The value to begin with; empty if the kind takes none.
 * @param {(text: string) => unknown} apply
 */
function kindAndValue([kindLabel, valueLabel], kinds, defaultValue, apply) {
  const submit = () => apply(value.value ? `${kind.value}:${value.value}` : kind.value);
  const value = el("input", { onchange: submit, spellcheck: "false" });
  const kind = select(kinds, () => {
    value.value = defaultValue(kind.value, value.value);
    submit();
  });
  const valueField = field(valueLabel, value);
  return {
    element: div("row", field(kindLabel, kind), valueField),
    /** @param {string} text */
    show(text) {
      const [own, ...rest] = text.split(":");
      [kind.value, value.value, valueField.hidden] = [own, rest.join(":"), rest.length === 0];
    },
  };
}

/**
 * @param {string} kind
 * @param {string} last
 */
function defaultSize(kind, last) {
  const sides = /^\d+x\d+/.test(last) ? last.match(/\d+/g) : null;
  return { plane: "", graph: "small-world:400,8,0.2", sphere: sides?.[0] ?? "128" }[kind] ?? (sides ? last : "128x128");
}

/** @param {Session} session */
function comparison(session) {
  const rule = el("input", { list: "rule-names", value: "HighLife", spellcheck: "false" });
  const stop = button("End", () => session.act("compare", null));
  const compare = () => session.act("compare", { rule: rule.value });
  const element = form("row ends", compare, field("A second rule", rule), el("button", {}, "Compare"), stop);
  const show = () => {
    const second = session.frame?.timelines[1];
    stop.hidden = !second;
    if (second && document.activeElement !== rule) rule.value = second.scene.rule;
  };
  return { element, show };
}

/** @param {Session} session */
export function rulePanel(session) {
  const fault = el("p", { class: "fault code", role: "alert" });
  const words = el("ul", { class: "words stack tight" });
  const names = el("datalist", { id: "rule-names" });
  const name = el("input", { list: "rule-names", spellcheck: "false", autocomplete: "off" });
  /** @type {Change} */
  const change = async (spec) => {
    try {
      const { warnings } = await session.ask("change", { spec, continues: false });
      warnings.forEach((/** @type {string} */ warning) => notify(warning));
      setText(fault, "");
    } catch (error) {
      setText(fault, capitalised(messageOf(error)));
      if (session.scene) parts.forEach((part) => session.scene && part.show(session.scene));
    }
  };
  const edges = kindAndValue(["Edges", "Size"], EDGES, defaultSize, (grid) => change({ grid }));
  const defaultValue = (/** @type {string} */ kind) => ({ alpha: "0.5", blocks: "8" })[kind] ?? "";
  const order = kindAndValue(["Update order", "Chance, or side"], ORDERS, defaultValue, (update) => change({ update }));
  /** @type {Part[]} */
  const parts = [
    boxes((spec) => change({ ...spec, update: session.scene?.update })),
    { element: edges.element, show: ({ grid }) => edges.show(grid) },
    { element: order.element, show: ({ update }) => order.show(update) },
    comparison(session),
  ];
  let shownRule = "";
  const show = () => {
    const { scene } = session;
    if (!scene) return;
    if (scene.rule !== shownRule || document.activeElement !== name) name.value = scene.rule;
    shownRule = scene.rule;
    setText(fault, "");
    parts.forEach((part) => part.show(scene));
    fill(words, ...scene.words.map((sentence) => el("li", { class: /->|=/.test(sentence) && "code" }, sentence)));
  };
  session.on("scene", show);
  show();
  catalogue().then(({ rules }) => fill(names, ...rules.map((value) => el("option", { value }))), showError);
  const rename = () =>
    name.value !== session.scene?.rule &&
    change({ rule: name.value, update: session.scene?.model ? null : session.scene?.update });
  const naming = form("row ends", rename, field("Rule, by notation or name", name), el("button", {}, "Apply"));
  return div("stack", naming, names, fault, ...parts.map((part) => part.element), words);
}
