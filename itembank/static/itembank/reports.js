// Makes a report's tables sortable and starts its charts, on the site and in a saved file.
var Itembank = (() => {
  "use strict";

  const collator = new Intl.Collator("en", { numeric: true });
  const number = (words) => Number(words.replaceAll(",", "").replace("∞", "Infinity"));

  function sorted(rows, heading, sign) {
    const numeric = heading.classList.contains("n");
    const compare = numeric ? (a, b) => (a === b ? 0 : a - b) : collator.compare;
    const keyed = rows.map((row) => {
      const words = row.cells[heading.cellIndex].textContent;
      const key = numeric ? number(words) : words;
      return { row, key, blank: !words || Number.isNaN(key) };
    });
    keyed.sort((a, b) => a.blank - b.blank || (a.blank ? 0 : sign * compare(a.key, b.key)));
    return keyed.map(({ row }) => row);
  }

  function startTable(figure) {
    const table = figure.querySelector("table");
    if (!table) return;
    const [shown, rest] = table.tBodies;
    const search = figure.querySelector("input");
    const [previous, next] = figure.querySelectorAll("[data-step]");
    const size = shown.rows.length;
    let rows = [...shown.rows, ...rest.rows];
    let matches = rows;
    let start = 0;
    const wordsOf = new Map();

    function show() {
      rest.append(...shown.rows);
      shown.append(...matches.slice(start, start + size));
      describe();
    }

    function describe() {
      if (!search) return;
      const end = start + shown.rows.length;
      const [from, to, count] = [start + 1, end, matches.length].map((each) => each.toLocaleString("en"));
      figure.querySelector("output").textContent = matches.length ? `${from}–${to} of ${count}` : "No row matches";
      previous.disabled = start === 0;
      next.disabled = end === matches.length;
    }

    function words(row) {
      if (!wordsOf.has(row)) wordsOf.set(row, [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
      return wordsOf.get(row);
    }

    function narrow() {
      const wanted = search?.value.trim().toLowerCase();
      matches = wanted ? rows.filter((row) => words(row).includes(wanted)) : rows;
      start = 0;
      show();
    }

    table.tHead.addEventListener("click", ({ target }) => {
      const heading = target.closest("th");
      const descending = heading.ariaSort === "ascending";
      for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
      heading.ariaSort = descending ? "descending" : "ascending";
      rows = sorted(rows, heading, descending ? -1 : 1);
      narrow();
    });
    search?.addEventListener("input", narrow);
    for (const button of search ? [previous, next] : []) {
      button.addEventListener("click", () => {
        start += size * button.dataset.step;
        show();
      });
    }
    // Paper gets every row, in the order chosen.
    addEventListener("beforeprint", () => rows.forEach((row) => rest.append(row)));
    addEventListener("afterprint", show);
    describe();
  }

  const charts = (root) => [...root.querySelectorAll(".ib-chart")];

  function start(root) {
    root.querySelectorAll(".ib-table").forEach(startTable);
    charts(root).forEach((figure) => ItembankCharts.watch(figure));
  }

  const latest = new WeakMap();

  // Replace an element's content with what a view sends through `fragment`. Only the latest request is shown.
  async function redraw(element, url, options) {
    const request = fetch(url, options);
    latest.set(element, request);
    const reply = await request;
    const html = await reply.text();
    if (latest.get(element) !== request) return;
    // A whole page means a refusal, or a login that has lapsed.
    const page = new DOMParser().parseFromString(html, "text/html");
    if (reply.redirected) return location.reload();
    charts(element).forEach((figure) => ItembankCharts.forget(figure));
    element.classList.add("ib-blocks");
    element.replaceChildren(...(reply.ok ? page.body.childNodes : [page.querySelector(".ib-refusal") ?? reply.statusText]));
    start(element);
    // Drawn before the browser next paints, so that nothing flickers.
    await Promise.all(charts(element).map((figure) => ItembankCharts.drawNow(figure)));
  }

  start(document);
  return { redraw };
})();
