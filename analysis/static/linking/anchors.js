// Redraws the link whenever an anchor, the method or the cut changes.
(() => {
  "use strict";

  const form = document.getElementById("anchors");
  const redraw = () =>
    Itembank.redraw(document.getElementById("preview"), form.dataset.preview, { method: "POST", body: new FormData(form) });

  form.addEventListener("change", ({ target }) => target.name === "reason" || redraw());
  // Enter in the cut's box asks for a redraw, not for a new run.
  form.elements.cut.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    redraw();
  });
  document.getElementById("drop-flagged")?.addEventListener("click", () => {
    for (const box of form.querySelectorAll("tr.ib-caution input")) box.checked = true;
    redraw();
  });
})();
