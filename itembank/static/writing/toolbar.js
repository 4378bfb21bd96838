// Formatting for whichever Markdown box last had the focus.
import { ask, byId, say } from "./dom.js";

const MOST_IMAGE_BYTES = 5_000_000;
const toolbar = byId("toolbar");
const buttons = [...toolbar.children];
const imageDialog = byId("image-dialog");
const imageForm = imageDialog.querySelector("form");
const formulaDialog = byId("formula-dialog");
let lastBox;
const box = () => (lastBox?.isConnected ? lastBox : byId("stem"));
const selected = () => box().value.slice(box().selectionStart, box().selectionEnd);

// Only this command, of the ways to insert text, can be undone with Ctrl+Z.
function insert(text) {
  box().focus();
  document.execCommand("insertText", false, text);
}

function insertBlock(text) {
  const before = box().value.slice(0, box().selectionStart);
  insert(`${before === "" || before.endsWith("\n\n") ? "" : before.endsWith("\n") ? "\n" : "\n\n"}${text}\n\n`);
}

function wrap(open, close = open) {
  // Markdown ignores marks that have a space inside them, and a double click selects one.
  const [, lead, words, trail] = selected().match(/^(\s*)(.*?)(\s*)$/s);
  const start = box().selectionStart + lead.length;
  const end = start + words.length;
  const around = (open === "*" ? /(?<!\*)\*$|\*{3}$/.test(box().value.slice(0, start)) : box().value.slice(0, start).endsWith(open)) && box().value.startsWith(close, end);
  if (around && words) box().setSelectionRange(start - open.length, end + close.length);
  insert(around && words ? words : lead + open + (words || "text") + close + trail);
  const from = around && words ? start - open.length : start + open.length;
  box().setSelectionRange(from, from + (words || "text").length);
}

const list = (mark) => insertBlock((selected().trim() || "First\nSecond").split(/\n+/).map((line, index) => `${mark(index)} ${line}`).join("\n"));

function table([heading, ...rows]) {
  const line = (cells) => `| ${cells.map((cell) => cell.trim().replaceAll("|", "\\|")).join(" | ")} |`;
  insertBlock([heading, heading.map(() => "---"), ...rows].map(line).join("\n"));
}

function openImageDialog(files) {
  imageForm.reset();
  say(imageForm.querySelector("[role=alert]"), "");
  imageDialog.showModal();
  if (!files) return;
  imageForm.elements.image.files = files;
  imageForm.elements.alt.focus();
}

const TOOLS = {
  bold: () => wrap("**"),
  italic: () => wrap("*"),
  sub: () => wrap("<sub>", "</sub>"),
  sup: () => wrap("<sup>", "</sup>"),
  bullets: () => list(() => "-"),
  numbers: () => list((index) => `${index + 1}.`),
  table: () => table([["Heading", "Heading"], ["Cell", "Cell"], ["Cell", "Cell"]]),
  formula: () => ((formulaDialog.returnValue = ""), formulaDialog.showModal()),
  image: () => openImageDialog(),
};

formulaDialog.onclose = ({ target: { returnValue } }) => returnValue && (returnValue.startsWith("$$") ? insertBlock : insert)(returnValue);
imageForm.querySelector("[data-close]").onclick = () => imageDialog.close();
imageForm.onsubmit = async (event) => {
  event.preventDefault();
  const isTooLarge = imageForm.elements.image.files[0].size > MOST_IMAGE_BYTES;
  const { refusal, reference } = isTooLarge ? { refusal: "An image may be at most 5 MB." } : await ask(imageForm.dataset.url, new FormData(imageForm));
  if (refusal) return say(imageForm.querySelector("[role=alert]"), refusal);
  if (!imageDialog.open) return;
  imageDialog.close();
  insert(`![${imageForm.elements.alt.value.trim().replace(/[[\]\\*_$`]/g, "\\$&")}](${reference})`);
};

// The toolbar is one stop for the Tab key, and the arrow keys move along it.
function rove(button) {
  for (const each of buttons) each.tabIndex = each === button ? 0 : -1;
}
rove(buttons[0]);
toolbar.addEventListener("focusin", ({ target }) => rove(target));
toolbar.onclick = ({ target }) => TOOLS[target.dataset.tool]?.();
toolbar.onkeydown = (event) => {
  const place = buttons.indexOf(event.target);
  const next = { ArrowRight: buttons[(place + 1) % buttons.length], ArrowLeft: buttons.at(place - 1), Home: buttons[0], End: buttons.at(-1), Escape: box() }[event.key];
  if (next) event.preventDefault();
  next?.focus();
};

const inBox = (listener) => (event) => event.target.matches("[data-markdown]") && listener(event);
document.addEventListener("focusin", inBox(({ target }) => (lastBox = target)));
document.addEventListener("keydown", inBox((event) => {
  const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && { b: TOOLS.bold, i: TOOLS.italic }[event.key];
  const action = event.altKey && event.key === "F10" ? () => toolbar.querySelector("[tabindex='0']").focus() : shortcut;
  if (!action) return;
  event.preventDefault();
  action();
}));
document.addEventListener("paste", inBox((event) => {
  const text = event.clipboardData.getData("text/plain").replace(/[\r\n]+$/, "");
  const rows = text.split(/\r?\n/).map((line) => line.split("\t"));
  // A word processor's lettered list has tabs too, but is no table.
  const isTable = rows.length > 1 && rows.every((row) => row.length > 1 && row.length === rows[0].length) && event.clipboardData.getData("text/html").includes("<table");
  if (isTable) table(rows);
  else if (!text && event.clipboardData.files.length) openImageDialog(event.clipboardData.files);
  else return;
  event.preventDefault();
}));
