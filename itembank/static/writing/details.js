// The item's codes, enemies, attributes and shared passage.
import { announce, ask, byId, debounced, icon, make, say } from "./dom.js";

const knownAttributes = JSON.parse(byId("editor-attributes").textContent);
const optionText = (select, value) => select.querySelector(`[value="${value ?? ""}"]`)?.text.trim() ?? "";

// A field whose values are shown as chips that can be removed.
function chips(label, list, textOf, home) {
  let values = [];
  const remove = (value) => (set(values.filter((each) => each !== value)), home.focus());
  const set = (wanted) => (field.write(wanted), announce(list));
  const field = {
    label,
    read: () => values,
    write(stored) {
      values = [...new Set(stored)].sort((first, second) => (first < second ? -1 : 1));
      list.replaceChildren(...values.map((value) => make("li", {}, textOf(value), icon("close", `Remove ${textOf(value)}`, () => remove(value)))));
    },
    describe: (stored) => stored.map(textOf).join("\n"),
    add: (value) => set([...values, value]),
  };
  return field;
}

const otherCodes = chips("other codes", byId("other-code-chips"), (id) => optionText(byId("other-codes"), id), byId("other-codes"));
const enemies = chips("enemies", byId("enemy-chips"), String, byId("enemy-finder").querySelector("input"));

function addOtherCode() {
  const select = byId("other-codes");
  if (select.value) otherCodes.add(Number(select.value));
  select.value = "";
}
byId("add-code").onclick = addOtherCode;

function foundRow({ code, url, excerpt, likeness }, button) {
  const name = url ? make("a", { href: url, target: "_blank" }, code) : make("b", {}, code);
  return make("li", {}, make("div", {}, name, likeness && make("span", { className: "ib-badge" }, `${likeness}% alike`), make("p", {}, excerpt)), button);
}

export function itemRow(found) {
  const isEnemy = enemies.read().includes(found.code);
  const button = make("button", { type: "button", className: "ib-button", ariaDisabled: isEnemy }, isEnemy ? "An enemy" : "Make enemies");
  button.onclick = () => {
    enemies.add(found.code);
    Object.assign(button, { textContent: "An enemy", ariaDisabled: true });
  };
  return foundRow(found, !byId("details").disabled && button);
}

function finder(panel, rowOf) {
  const input = panel.querySelector("input");
  const look = async () => {
    const typed = input.value.trim();
    const { found = [], refusal } = typed ? await ask(`${panel.dataset.url}?${new URLSearchParams({ q: typed })}`) : {};
    if (typed !== input.value.trim()) return;
    const rows = found.map(rowOf).filter(Boolean);
    panel.querySelector(".ed-found").replaceChildren(...(typed && !rows.length ? [make("li", {}, refusal ?? "Nothing found.")] : rows));
  };
  input.oninput = debounced(look, 250);
}
finder(byId("enemy-finder"), (found) => found.code !== byId("code").value && itemRow(found));

let stimulus = "";
let sharedText = "";
function setPassage(code, text) {
  [stimulus, byId("stimulus_text").value] = [code, text];
  byId("stimulus_text").focus();
  announce(byId("stimulus_text"));
}
byId("passage-newer").querySelector("button").onclick = () => setPassage(stimulus, sharedText);
if (byId("passage-finder")) {
  const share = ({ code, text }) => make("button", { type: "button", className: "ib-button", onclick: () => setPassage(code, text) }, "Use this");
  finder(byId("passage-finder"), (found) => foundRow(found, share(found)));
  byId("passage-remove").onclick = () => setPassage("", "");
}

export function showPassage({ passage, sheet }) {
  sharedText = passage?.text;
  byId("passage-name").textContent = sheet.stimulus || "(optional)";
  const others = passage?.others && `${passage.others} other item${passage.others > 1 ? "s share" : " shares"}`;
  say(byId("passage-note"), others ? `${others} this passage. Your own drafts follow your changes; the rest keep their wording until they are edited.` : "");
  byId("passage-newer").hidden = !passage?.text || passage.text === sheet.stimulus_text;
  if (byId("passage-finder")) [byId("passage-finder").hidden, byId("passage-remove").hidden] = [Boolean(passage), !passage];
}

const attributeBoxes = () => [...byId("attributes").querySelectorAll("input")];

function attributeBox(name) {
  const known = attributeBoxes().find((input) => input.name === name);
  if (known) return known;
  const values = Object.hasOwn(knownAttributes, name) ? knownAttributes[name] : [];
  const suggestions = make("datalist", { id: `values-${attributeBoxes().length}` }, ...values.map((value) => new Option(value)));
  const input = make("input", { name, maxLength: 1000, autocomplete: "off" });
  input.setAttribute("list", suggestions.id);
  byId("attributes").append(make("div", {}, make("label", {}, name[0].toUpperCase() + name.slice(1).replaceAll("_", " "), input), suggestions));
  return input;
}
Object.keys(knownAttributes).filter(Boolean).forEach(attributeBox);

byId("add-attribute").onclick = () => {
  const name = byId("attribute-name");
  if (name.value.trim()) attributeBox(name.value.trim()).focus();
  name.value = "";
};

export const detailFields = {
  stimulus: { label: "choice of passage", read: () => stimulus, write: (code) => (stimulus = code), describe: String },
  code: { label: "item code", read: () => byId("code").value.trim(), write: (code) => (byId("code").value = code), describe: String },
  content: {
    label: "content area",
    read: () => Number(byId("content-code").value) || null,
    write: (id) => (byId("content-code").value = id ?? ""),
    describe: (id) => optionText(byId("content-code"), id),
  },
  other_codes: otherCodes,
  enemies,
  attributes: {
    label: "attributes",
    read: () => Object.fromEntries(attributeBoxes().map((input) => [input.name, input.value.trim()]).filter(([, value]) => value)),
    write(stored) {
      for (const input of attributeBoxes()) input.value = "";
      for (const [name, value] of Object.entries(stored)) if (name) attributeBox(name).value = value;
    },
    describe: (stored) => Object.entries(stored).map((pair) => pair.join(": ")).join("\n"),
  },
};
