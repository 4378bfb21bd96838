// The blueprint editor. As the table is typed, the server says what each row covers or what is wrong with it.
(() => {
  "use strict";

  const form = document.getElementById("blueprint");
  const body = form.querySelector("tbody");
  const fields = (row) => [...row.querySelectorAll("input, select")];
  const value = (field) => (field.type === "checkbox" ? (field.checked ? "yes" : "no") : field.disabled ? "" : field.value);

  function add(cells) {
    const row = form.querySelector("template").content.firstElementChild.cloneNode(true);
    fields(row).forEach((field, index) => Object.assign(field, { value: cells[index], checked: cells[index] !== "no" }));
    row.querySelector("button").onclick = () => {
      row.remove();
      changed();
    };
    body.append(row);
    return row;
  }

  let timer;
  function changed() {
    for (const row of body.rows) {
      const allowed = row.querySelector("select").selectedOptions[0]?.dataset.allows.split(" ") ?? [];
      for (const field of row.querySelectorAll("[data-column]")) field.disabled = !allowed.includes(field.dataset.column);
    }
    form.elements.rows.value = JSON.stringify([...body.rows].map((row) => fields(row).map(value)));
    clearTimeout(timer);
    timer = setTimeout(preview, 200);
  }

  async function preview() {
    const sent = form.elements.rows.value;
    const reply = await fetch(form.dataset.preview, { method: "POST", body: new FormData(form) }).catch(() => null);
    if (!reply?.ok || reply.redirected) return;
    const { notes, attributes } = await reply.json();
    if (sent !== form.elements.rows.value) return;
    notes.forEach(({ tone, text }, index) => {
      body.rows[index].className = tone === "neutral" ? "" : `ib-${tone}`;
      body.rows[index].querySelector("output").textContent = text;
    });
    document.getElementById("bp-attributes").replaceChildren(...attributes.map((name) => new Option(name)));
    document.getElementById("bp-names").textContent = attributes.join(", ");
  }

  JSON.parse(document.getElementById("bp-rows").textContent).forEach(add);
  form.addEventListener("input", changed);
  document.getElementById("bp-add").onclick = () => {
    const name = fields(add([`C${body.rows.length + 1}`, "count", "", "", "", "", "yes"]))[0];
    name.focus();
    name.select();
    changed();
  };
  changed();
})();
