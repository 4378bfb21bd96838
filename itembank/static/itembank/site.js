// Small behaviours that pages ask for with data attributes.
(() => {
  "use strict";

  // Unfold would copy a chosen file's name into the nearest text field, whichever that is.
  document.addEventListener("change", (event) => event.target.type === "file" && event.stopPropagation(), true);

  for (const form of document.querySelectorAll("form[data-submit-on-change]")) {
    form.addEventListener("change", ({ target }) => target.matches("select") && form.requestSubmit());
  }

  document.addEventListener("click", ({ target }) => {
    for (const menu of document.querySelectorAll(".ib-dropdown[open]")) menu.open = menu.contains(target);
  });

  for (const all of document.querySelectorAll("[data-tick-all]")) {
    all.addEventListener("change", () => {
      for (const box of document.getElementsByName(all.dataset.tickAll)) box.checked = all.checked;
    });
  }

  // Follows an unfinished run, and reloads its page when it ends.
  async function follow(panel) {
    const reply = await fetch(panel.dataset.progress).catch(() => null);
    if (reply?.redirected) return location.reload();
    if (reply?.ok) {
      const { ended, progress, step, unattended } = await reply.json();
      if (ended) return location.reload();
      panel.querySelector("progress").value = progress;
      panel.querySelector("output").textContent = step;
      panel.querySelector("[data-unattended]").hidden = !unattended;
    }
    setTimeout(follow, 500, panel);
  }
  document.querySelectorAll("[data-progress]").forEach(follow);
})();
