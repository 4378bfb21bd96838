// The rows of options, steps, pairs, accepted answers or rubric levels, for each type of item.
import { announce, byId, icon, make } from "./dom.js";

const MOST_ROWS = 26;
const blank = (count, more) => Array.from({ length: count }, () => ({ text: "", ...more }));
const letter = (index) => String.fromCharCode(65 + index);
const choice = { title: "Options", noun: "option", mark: "radio", rich: true, start: () => blank(4), settings: ["reasons", "partial", "max"] };
const typedIn = { title: "Accepted answers", noun: "answer", scored: true, start: () => blank(1) };
const rubric = { title: "Rubric", noun: "level", rich: true, scored: true, settings: ["max"], help: "Say what earns each score. People mark the responses, and their scores are imported." };
const KINDS = {
  "single-choice": { ...choice, help: "Select the right one." },
  "multiple-response": { ...choice, mark: "checkbox", help: "Tick each right one.", settings: [...choice.settings, "limit"] },
  "true-false": { ...choice, title: "Answer", fixed: true, help: "Is the statement true or false?", start: () => [{ text: "True" }, { text: "False" }], settings: ["reasons", "max"] },
  "inline-choice": { ...choice, start: () => blank(3, { gap: "1" }), help: "Each list appears in the question where its mark, such as [[1]], stands. Select the right option of each." },
  numeric: { ...typedIn, settings: ["unit"], help: "Anything within the tolerance either side is right. Put [[1]] in the question to place the box there." },
  "short-text": { ...typedIn, settings: [], help: "List each spelling that earns credit. Put [[1]] in the question to place the box there." },
  ordering: { ...choice, title: "Steps", noun: "step", mark: null, help: "Write them in the right order. Candidates get them shuffled." },
  matching: { ...choice, title: "Pairs", noun: "pair", mark: null, start: () => blank(3), help: "Leave a prompt empty to add a match that fits nothing. Candidates get the matches in alphabetical order." },
  "constructed-response": { ...rubric, start: () => [2, 1, 0].map((points) => ({ text: "", points })) },
  "score-only": { ...rubric, start: () => [] },
};
const SHARING_ROWS = ["single-choice", "multiple-response", "ordering"];

let answer;
// What was typed under each type, so that trying another loses nothing.
const setAside = {};
const kind = () => KINDS[answer.type];
const hasGaps = () => answer.type === "inline-choice";
const wholeNumber = ({ value, min, max }) => (value === "" ? null : Math.min(Math.max(Math.round(value), min), max));

function usualPoints(row) {
  if (kind().noun === "level") return 0;
  return row.right || !kind().mark ? 1 : answer.type === "multiple-response" ? -1 : 0;
}

function box(row, name, ariaLabel, placeholder, rich) {
  const oninput = ({ target }) => (row[name] = target.value);
  const element = make(rich ? "textarea" : "input", { value: row[name] ?? "", ariaLabel, placeholder, oninput, className: `ed-${name}` });
  element.maxLength = name === "tolerance" ? 40 : rich ? 5000 : 200;
  element.toggleAttribute("data-markdown", Boolean(rich));
  return element;
}

function marker(row, index, name) {
  const input = make("input", { type: kind().mark, name: `right-${hasGaps() ? row.gap : ""}`, checked: row.right, ariaLabel: `${name} is right` });
  input.oninput = () => {
    if (kind().mark === "radio") for (const other of answer.rows) other.right &&= hasGaps() && other.gap !== row.gap;
    row.right = input.checked;
    byId("rows").querySelectorAll(".ed-points input").forEach((points, place) => (points.placeholder = usualPoints(answer.rows[place])));
  };
  return make("label", { className: "ed-tick ed-mark" }, input, letter(index));
}

function pointsBox(row, name) {
  const input = make("input", { type: "number", min: kind().scored ? 0 : -100, max: 100, value: row.points ?? "", placeholder: usualPoints(row), ariaLabel: `Points for ${name.toLowerCase()}` });
  input.oninput = () => (row.points = wholeNumber(input));
  return make("span", { className: "ed-points" }, input, "pts");
}

function rowElement(row, index) {
  const { noun, mark, rich, fixed, scored } = kind();
  const name = `${noun[0].toUpperCase()}${noun.slice(1)} ${mark ? letter(index) : index + 1}`;
  const exactCase = make("input", { type: "checkbox", checked: row.case_sensitive, oninput: () => (row.case_sensitive = exactCase.checked) });
  const rises = index > 0 && (!hasGaps() || answer.rows[index - 1].gap === row.gap);
  const up = icon("arrow_upward", `Move ${name.toLowerCase()} up`, () => change(() => answer.rows.splice(index - 1, 2, row, answer.rows[index - 1]), index - 1, ".ed-icon:enabled"));
  up.disabled = !rises;
  const line = make(
    "div",
    { className: "ed-row" },
    mark ? marker(row, index, name) : !scored && make("b", { className: "ed-mark" }, String(index + 1)),
    box(row, "text", name, answer.type === "matching" ? "Prompt" : name, rich),
    answer.type === "matching" && box(row, "match", `Match for pair ${index + 1}`, "Its match", true),
    answer.type === "numeric" && "±",
    answer.type === "numeric" && box(row, "tolerance", `Tolerance of answer ${index + 1}`, "0"),
    answer.type === "short-text" && make("label", { className: "ed-tick" }, exactCase, "Exact case"),
    (scored || answer.partial) && pointsBox(row, name),
    !fixed && !scored && up,
    !fixed && icon("close", `Remove ${name.toLowerCase()}`, () => change(() => answer.rows.splice(index, 1), index)),
  );
  const hasReason = byId("reasons").checked && kind().settings.includes("reasons");
  return make("div", { className: "ed-answer" }, line, hasReason && box(row, "rationale", `Rationale for ${name.toLowerCase()}`, "Why it is right or wrong", true));
}

function draw() {
  const { title, help, noun, settings, fixed } = kind();
  byId("answer-title").textContent = title;
  byId("answer-help").textContent = help;
  Object.assign(byId("add-row"), { textContent: hasGaps() ? "Add a gap" : `Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`, hidden: fixed, disabled: answer.rows.length + (hasGaps() ? 2 : 1) > MOST_ROWS });
  for (const label of document.querySelectorAll("[data-setting]")) label.hidden = !settings.includes(label.dataset.setting);
  if (noun === "level") byId("max").parentElement.hidden = answer.rows.length > 0;
  for (const name of ["type", "unit", "max", "limit"]) byId(name).value = answer[name] ?? "";
  byId("partial").value = answer.partial ? "yes" : "";
  byId("rows").replaceChildren(...answer.rows.flatMap((row, index) => withGapHeading(rowElement(row, index), row, index)));
}

function withGapHeading(element, { gap }, index) {
  if (!hasGaps()) return [element];
  const add = () => change(() => answer.rows.splice(index + 1, 0, { text: "", gap }), index + 1);
  const more = make("button", { type: "button", className: "ed-link", onclick: add, disabled: answer.rows.length >= MOST_ROWS }, `Add an option to gap ${gap}`);
  const place = make("button", { type: "button", className: "ed-link", onclick: () => placeGap(gap) }, `Put [[${gap}]] at the cursor in the question`);
  const heading = make("div", { className: "ed-title" }, make("h3", {}, `Gap ${gap}`), place);
  return [answer.rows[index - 1]?.gap !== gap && heading, element, answer.rows[index + 1]?.gap !== gap && more].filter(Boolean);
}

// Redraws the rows after `action`, and puts the focus in the row at `index`.
function change(action, index, control = ".ed-text") {
  action();
  draw();
  if (index !== undefined) (byId("rows").querySelectorAll(".ed-answer")[index]?.querySelector(control) ?? byId("add-row")).focus();
  announce(byId("rows"));
}

function addRow() {
  if (!hasGaps()) return answer.rows.push({ text: "" });
  const gap = String(Math.max(0, ...answer.rows.map((row) => row.gap)) + 1);
  answer.rows.push(...blank(2, { gap }));
  placeGap(gap);
}

// The mark moves, if the question has it already.
function placeGap(gap) {
  const [stem, mark] = [byId("stem"), `[[${gap}]]`];
  const [before, after] = [stem.value.slice(0, stem.selectionEnd), stem.value.slice(stem.selectionEnd)].map((text) => text.replaceAll(mark, ""));
  if ((before + after).includes(mark)) return;
  stem.value = before + mark + after;
  stem.selectionStart = stem.selectionEnd = before.length + mark.length;
  announce(stem);
}

function switchType(type) {
  setAside[answer.type] = answer;
  const carries = SHARING_ROWS.includes(type) && SHARING_ROWS.includes(answer.type);
  const keepsKey = type === "multiple-response" || answer.rows.filter((row) => row.right).length === 1;
  const carried = answer.rows.map(({ text, rationale, right }) => ({ text, rationale, right: Boolean(right) && keepsKey }));
  answer = carries ? { type, rows: carried } : (setAside[type] ?? { type, rows: KINDS[type].start() });
}

byId("add-row").onclick = () => change(addRow, answer.rows.length);
byId("type").oninput = ({ target }) => change(() => switchType(target.value));
byId("partial").oninput = ({ target }) => change(() => (answer.partial = Boolean(target.value)));
byId("reasons").oninput = draw;
byId("unit").oninput = ({ target }) => (answer.unit = target.value);
for (const name of ["max", "limit"]) byId(name).oninput = ({ target }) => (answer[name] = wholeNumber(target));

export const answerField = {
  label: "answer",
  read: () => answer,
  write(stored) {
    const focused = [...byId("rows").querySelectorAll("input, textarea, button")].indexOf(document.activeElement);
    answer = structuredClone(stored);
    byId("reasons").checked ||= answer.rows.some((row) => row.rationale);
    draw();
    byId("rows").querySelectorAll("input, textarea, button")[focused]?.focus();
  },
  describe({ type, rows, partial, max, limit, unit }) {
    const line = (row) =>
      [row.right ? "✓" : "•", row.text, row.match && `→ ${row.match}`, row.tolerance && `± ${row.tolerance}`, row.case_sensitive && "(exact case)", row.points != null && `(${row.points} pts)`, row.rationale && `\n    ${row.rationale}`];
    const heading = [byId("type").querySelector(`[value="${type}"]`)?.text, partial && "(partial credit)", max && `out of ${max}`, limit && `choosing up to ${limit}`, unit && `in ${unit}`];
    return [heading, ...rows.map(line)].map((parts) => parts.filter(Boolean).join(" ")).join("\n");
  },
};
