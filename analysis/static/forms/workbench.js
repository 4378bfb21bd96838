// The form workbench. Each edit posts the whole list of items, and the reply says what to draw.
(() => {
  "use strict";

  const part = (name) => document.getElementById(`wb-${name}`);
  const root = document.getElementById("workbench");
  const [view, rows, picker] = ["view", "rows", "picker"].map(part);
  const search = picker.querySelector("input");
  const history = [];
  let codes = [];

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter(Boolean));
    return made;
  }

  async function ask(url, query, body) {
    const address = `${url}?${new URLSearchParams([...new FormData(view), ...Object.entries(query)])}`;
    const csrfmiddlewaretoken = root.querySelector("[name=csrfmiddlewaretoken]").value;
    const options = body && { method: "POST", body: new URLSearchParams({ ...body, csrfmiddlewaretoken }) };
    const reply = await fetch(address, options).catch(() => null);
    if (reply?.redirected) location.reload();
    return reply?.ok ? reply.json() : { refusal: "The server did not answer. Reload the page to see what is saved." };
  }

  // Edits go one at a time, and each starts from the list that the one before it left.
  let queue = Promise.resolve();
  function update(request, { undoable = true } = {}) {
    root.ariaBusy = "true";
    const mine = (queue = queue.then(async () => {
      const [before, body] = [codes, request?.()];
      const state = await ask(root.dataset.state, {}, body);
      Object.assign(part("refusal"), { hidden: !state.refusal, textContent: state.refusal ?? "" });
      const current = state.refusal && body ? await ask(root.dataset.state, {}) : state;
      if (body && undoable && !state.refusal) history.push(before);
      if (!current.refusal) await draw(current);
      if (queue === mine) root.ariaBusy = "false";
    }));
    return mine;
  }
  const edit = (change, options) =>
    update(() => ({ expected: codes.join("\n"), items: change([...codes]).join("\n") }), options);

  const moveTo = (code, place) =>
    edit((list) => {
      const to = Math.max(place(list), 0);
      return list.filter((each) => each !== code).toSpliced(to, 0, code);
    });

  function cells(item) {
    const badge = (text, tone) => element("span", { className: `ib-badge ib-${tone}` }, text);
    const number = (value) => element("td", { className: "n" }, value?.toFixed(2).replace("-0.00", "0.00"));
    return [
      element(
        "td",
        { className: "wb-name" },
        element("a", { href: item.url, target: "_blank", draggable: false }, item.code),
        item.role !== "scored" && badge(item.role, "neutral"),
        item.stimulus && badge(item.stimulus, "neutral"),
        item.unusable && badge("unusable", "bad"),
        item.stem && element("small", { title: item.stem }, item.stem),
      ),
      element("td", {}, item.content),
      element("td", {}, item.key),
      number(item.difficulty),
      number(item.information),
    ];
  }

  function row(item) {
    const { code } = item;
    const tool = (icon, label, onclick) =>
      element("button", { className: "wb-icon material-symbols-outlined", title: label, ariaLabel: label, onclick }, icon);
    const tools = element(
      "td",
      { className: "wb-tools" },
      tool("arrow_upward", `Move ${code} up`, () => moveTo(code, (list) => list.indexOf(code) - 1)),
      tool("arrow_downward", `Move ${code} down`, () => moveTo(code, (list) => list.indexOf(code) + 1)),
      tool("swap_horiz", `Replace ${code}`, () => openPicker(code)),
      tool("close", `Remove ${code}`, () => edit((list) => list.filter((each) => each !== code))),
    );
    const made = element("tr", { draggable: true }, element("td", { className: "n" }, " "), ...cells(item), tools);
    made.ondragstart = (event) => {
      dragged = made.sectionRowIndex;
      event.dataTransfer.setData("text/plain", code);
    };
    made.ondragover = (event) => {
      if (dragged === null) return;
      event.preventDefault();
      made.className = dragged < made.sectionRowIndex ? "wb-after" : "wb-before";
    };
    made.ondragleave = () => made.removeAttribute("class");
    made.ondragend = () => (dragged = null);
    made.ondrop = (event) => {
      event.preventDefault();
      made.removeAttribute("class");
      const place = made.sectionRowIndex;
      if (dragged !== null) moveTo(codes[dragged], () => place);
    };
    return made;
  }
  let dragged = null;

  // Rows that an edit leaves alone stay in the page, since laying them out again takes longer than all the rest.
  let shown = new Map();
  function drawRows(items) {
    const focused = rows.contains(document.activeElement) && document.activeElement;
    const keyed = items.map((item) => [JSON.stringify(item), item]);
    const wanted = new Map(keyed.map(([key, item]) => [key, shown.get(key) ?? row(item)]));
    for (const [key, old] of shown) if (!wanted.has(key)) old.remove();
    shown = wanted;
    [...wanted.values()].forEach((each, index) => {
      if (rows.children[index] !== each) rows.insertBefore(each, rows.children[index] ?? null);
      const number = each.firstChild.firstChild;
      if (number.data !== `${index + 1}`) number.data = index + 1;
    });
    if (focused) focused.focus();
  }

  // Moving lines within the same axes is three times as quick as drawing the chart, and shows the change better.
  function fitsFrame(chart, old, plot) {
    const frame = ({ guides, series }) => JSON.stringify([guides, series.map(({ name, x }) => [name, x])]);
    const values = chart.series.flatMap(({ y }) => y).filter((value) => value !== null);
    const [least, most, [low, high]] = [Math.min(...values), Math.max(...values), plot.layout.yaxis.range];
    const fills = low <= least && most <= high && most - least > 0.7 * (high - low);
    return fills && frame(chart) === frame(old) && chart.series.every(({ style }) => style !== "bars");
  }

  async function drawCharts(charts) {
    part("charts").hidden = !charts.length;
    const drawn = charts.map((chart, index) => {
      const figure = part("charts").children[index];
      const [data, fresh] = [figure.querySelector("script"), JSON.stringify(chart)];
      const [old, plot] = [data.textContent, figure.querySelector(".js-plotly-plot")];
      if (old === fresh) return null;
      data.textContent = fresh;
      if (!plot || !fitsFrame(chart, JSON.parse(old), plot)) return ItembankCharts.drawNow(figure);
      const atOnce = { transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
      return Plotly.animate(plot, { data: chart.series.map(({ y }) => ({ y })) }, atOnce);
    });
    await Promise.all(drawn);
  }

  async function draw(state) {
    // Plotly measures the page many times, which is quick only while nothing else has changed.
    await drawCharts(state.charts);
    codes = state.items.map((item) => item.code);
    drawRows(state.items);
    const pretest = state.items.filter((item) => item.role === "pretest").length;
    part("count").textContent = `${codes.length - pretest} scored${pretest ? `, ${pretest} pretest` : ""}`;
    part("undo").disabled = !history.length;
    part("repair").hidden = !state.items.some((item) => item.unusable);
    for (const name of ["status", "facts", "checks"]) part(name).innerHTML = state[name];
  }

  let replacing = null;
  let latest = null;

  function openPicker(code) {
    replacing = code;
    search.hidden = code !== null;
    picker.querySelector("h3").textContent = code === null ? "Add items" : `Replace ${code}`;
    picker.querySelector("tbody").replaceChildren();
    picker.showModal();
    suggest();
  }

  async function suggest() {
    const request = (latest = ask(root.dataset.candidates, replacing === null ? { q: search.value } : { item: replacing }));
    const { items = [], refusal } = await request;
    if (latest !== request) return;
    picker.querySelector("tbody").replaceChildren(...items.map(suggestion));
    const order = replacing === null ? "the most informative at the cut" : "the same content, then the most alike";
    picker.querySelector(".ib-note").textContent =
      refusal ?? (items.length ? `Those that suit the blueprint come first, then ${order}.` : "No item matches.");
  }

  function suggestion(item) {
    const old = replacing;
    function onclick() {
      if (old === null) return edit((list) => [...list, item.code]).then(suggest);
      picker.close();
      return edit((list) => list.map((code) => (code === old ? item.code : code)));
    }
    const label = old === null ? "Add" : "Use";
    const more = item.breaks.length > 3 ? ` and ${item.breaks.length - 3} more` : "";
    return element(
      "tr",
      {},
      ...cells(item),
      element("td", {}, item.breaks.length ? `Misses ${item.breaks.slice(0, 3).join(", ")}${more}` : "Met"),
      element("td", {}, element("button", { className: "ib-button", ariaLabel: `${label} ${item.code}`, onclick }, label)),
    );
  }

  let typing;
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(suggest, 200);
  };
  view.onchange = () => update();
  view.onsubmit = (event) => event.preventDefault();
  part("add").onclick = () => openPicker(null);
  part("undo").onclick = () => edit((list) => history.pop() ?? list, { undoable: false });
  part("repair").onclick = () => update(() => ({ replace_unusable: "yes" }), { undoable: false });
  update();
})();
