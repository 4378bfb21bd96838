// Keeps the page and the stored draft in step, one field at a time.
import { ask, debounced } from "./dom.js";

const WORDING = ["stimulus", "stimulus_text", "stem", "answer", "rationale", "references", "change"];
const PAUSE = 350;
const RETRY = 3000;

export class Saver {
  // For each field: what the server last held, what the page showed for that, and a value that was refused.
  base = {};
  synced = {};
  refused = {};
  queue = Promise.resolve();
  soon = debounced(() => this.save(), PAUSE);
  later = debounced(() => this.save(), RETRY);

  // Each field can `read` and `write`. The page is told through `show`, `report` and `settle`.
  constructor(fields, state, page) {
    Object.assign(this, { fields, page, url: state.urls.save_item, isNew: !state.urls.item });
    for (const name in fields) this.adopt(name, state.sheet[name]);
    if (this.isNew) this.synced.answer = this.synced.content = null;
  }

  typed = (name) => JSON.stringify(this.fields[name].read());
  isDirty = (name) => this.typed(name) !== this.synced[name];

  get unsaved() {
    return this.isNew && !this.page.hasText() ? [] : Object.keys(this.fields).filter(this.isDirty);
  }

  adopt(name, value) {
    this.fields[name].write(value);
    this.base[name] = value;
    this.synced[name] = this.typed(name);
  }

  // Resolves once everything that can be saved has been.
  save() {
    this.queue = this.queue.then(async () => {
      let problem;
      while (!problem && this.nextBatch().length) problem = await this.send(this.nextBatch());
      if (problem) this.later();
      const refusal = this.unsaved.map((name) => this.refused[name]?.refusal).find(Boolean);
      this.page.report(problem ?? refusal ?? "");
    });
    return this.queue;
  }

  // Takes in what others have saved, and tries again whatever was refused.
  refresh() {
    this.refused = {};
    if (!this.isNew) this.queue = this.queue.then(() => this.send([]));
    return this.save();
  }

  // Each detail goes alone, so that a code which is taken does not hold up the wording.
  nextBatch() {
    const waiting = this.unsaved.filter((name) => this.refused[name]?.typed !== this.typed(name));
    const wording = this.unsaved.filter((name) => WORDING.includes(name));
    return wording.some((name) => waiting.includes(name)) ? wording : waiting.slice(0, 1);
  }

  async send(names) {
    const each = (value) => Object.fromEntries(names.map((name) => [name, value(name)]));
    const typed = each(this.typed);
    const reply = await ask(this.url, { changes: each((name) => JSON.parse(typed[name])), base: each((name) => this.base[name]) });
    if (reply.isPassing) return reply.refusal;
    for (const name of names) this.refused[name] = reply.refusal && { typed: typed[name], refusal: reply.refusal };
    if (reply.refusal) return;

    for (const [name, stored] of Object.entries(reply.sheet)) {
      if (reply.clashes.includes(name)) continue;
      if (name in typed) [this.base[name], this.synced[name]] = [stored, typed[name]];
      else if (JSON.stringify(stored) === JSON.stringify(this.base[name])) continue;
      else if (!this.isDirty(name)) this.adopt(name, stored);
      else if (this.isNew) this.base[name] = stored;
    }
    [this.url, this.isNew] = [reply.urls.save_item, false];
    this.page.show(reply);
    for (const name of reply.clashes) {
      const keepsMine = await this.page.settle(name, reply.sheet[name], reply.author);
      if (keepsMine) [this.base[name], this.synced[name]] = [reply.sheet[name], null];
      else this.adopt(name, reply.sheet[name]);
    }
  }
}
