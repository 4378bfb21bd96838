// The item editor: joins its fields to the saver, and shows what the server says of the draft.
import { answerField } from "./answers.js";
import { detailFields, itemRow, showPassage } from "./details.js";
import { ask, byId, debounced, make, say } from "./dom.js";
import { Saver } from "./saving.js";
import "./toolbar.js";

const textField = (id, label) => ({ label, isText: true, read: () => byId(id).value, write: (text) => (byId(id).value = text), describe: String });
const decisions = [...document.querySelectorAll("[name=change]")];
const fields = {
  stimulus_text: textField("stimulus_text", "passage"),
  stem: textField("stem", "question"),
  answer: answerField,
  rationale: textField("rationale", "rationale"),
  references: textField("references", "references"),
  change: {
    label: "kind of change",
    read: () => decisions.find((input) => input.checked)?.value ?? "",
    write: (value) => decisions.forEach((input) => (input.checked = input.value === value)),
    describe: String,
  },
  ...detailFields,
};
let state = JSON.parse(byId("editor-state").textContent);
let shownPreview;

function show(next) {
  state = next;
  const { urls, preview, faults, hints, decision, sheet } = state;
  history.replaceState(null, "", urls.edit_item);
  document.querySelector("h1").textContent = document.querySelector(".ib-bar nav span").textContent = `Edit ${sheet.code}`;
  document.title = `Edit ${sheet.code} · Itembank`;
  // The server has sanitised these two. The preview is left alone if it can be, to keep an answer being tried.
  if (preview !== shownPreview) {
    byId("preview").innerHTML = shownPreview = preview;
    findSimilar();
  }
  byId("key").lastElementChild.innerHTML = state.key;
  byId("outcome").textContent = "";

  const check = (tone, label) => (text) => make("li", { className: `ib-${tone}` }, make("span", { className: "ib-badge" }, label), text);
  const ready = faults.length || !state.can_submit ? [] : [check("good", "Ready")("It can go to review.")];
  const checks = [...faults.map(check("neutral", "To do")), ...ready, ...hints.map(check("caution", "Hint"))];
  byId("checks").querySelector("ul").replaceChildren(...checks);
  byId("checks").hidden = !checks.length;
  byId("key").hidden = false;
  Object.assign(byId("discard"), { href: urls.discard_draft, hidden: !state.can_discard });

  const forcedBy = decision?.forced_by ?? [];
  byId("decision").hidden = !decision;
  for (const input of decisions) input.parentElement.hidden = forcedBy.length > 0;
  say(byId("forced"), forcedBy.length ? `You changed ${forcedBy.join(" and ")}, so this is a change of substance. The item needs new statistics before it counts again.` : "");
  showPassage(state);
}

function report(problem) {
  say(byId("refusal"), problem && `Not saved. ${problem}`);
  byId("saved").textContent = problem ? "Not saved" : saver.isNew ? "" : "All changes saved";
}

// Resolves to true if this person's version is to be kept. Closing the dialog settles nothing, so it reopens.
function settle(name, theirs, author) {
  const field = fields[name];
  const dialog = byId("clash-dialog");
  byId("clash-title").textContent = `The ${field.label} changed while you were editing`;
  byId("theirs-title").textContent = name in detailFields || !author ? "Saved meanwhile" : `Saved by ${author}`;
  byId("theirs").value = field.describe(theirs);
  Object.assign(byId("mine"), { value: field.describe(field.read()), readOnly: !field.isText });
  byId("combine").hidden = !field.isText;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (!dialog.returnValue) return dialog.showModal();
      if (field.isText) field.write(byId("mine").value);
      resolve(dialog.returnValue === "mine");
    };
  });
}

const findSimilar = debounced(async () => {
  const { found = [] } = await ask(state.urls.similar_items);
  byId("similar").querySelector("ul").replaceChildren(...found.map(itemRow));
  byId("similar").hidden = !found.length;
}, 700);

const tryAnswer = debounced(async () => {
  const { outcome = "" } = await ask(state.urls.try_item, { response: ItembankItem.readResponse(byId("preview")) });
  byId("outcome").textContent = outcome;
}, 200);

const hasText = () => [...document.querySelectorAll("[data-markdown], .ed-text")].some((box) => !["", "True", "False"].includes(box.value.trim()));
const saver = new Saver(fields, state, { show, report, settle, hasText });
byId("passage").open = Boolean(state.sheet.stimulus || state.sheet.stimulus_text);
if (saver.isNew) showPassage(state);
else show(state);
// The theme keeps the page hidden until it has loaded, so `autofocus` would do nothing.
if (saver.isNew) window.addEventListener("load", () => requestAnimationFrame(() => byId("stem").focus()));

// A code or an attribute is saved when it is finished, so that the audit trail does not hold each letter of it.
function edited({ type, target }) {
  if (!saver.unsaved.length) return saver.soon();
  if (type === "input" && target.matches("#details input")) return;
  byId("saved").textContent = "Saving…";
  saver.soon();
}
for (const type of ["input", "change"]) {
  document.querySelector(".ed-main").addEventListener(type, edited);
  byId("preview").addEventListener(type, tryAnswer);
}

byId("submit").onclick = async () => {
  await saver.refresh();
  if (saver.unsaved.length) return;
  if (saver.isNew) return byId("stem").focus();
  if (!state.can_submit) return (byId("saved").textContent = "Nothing has changed");
  if (!state.faults.length) return location.assign(state.urls.submit_item);
  say(byId("refusal"), `Not ready yet. ${state.faults.join(" ")}`);
};
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
  event.preventDefault();
  saver.refresh();
});
document.addEventListener("visibilitychange", () => (document.hidden ? saver.save() : saver.refresh()));
window.addEventListener("beforeunload", (event) => saver.unsaved.length && (saver.save(), event.preventDefault()));
