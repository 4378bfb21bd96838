// Makes the candidate's view of an item work, and reads the response from it in the form that the API takes.
(() => {
  const viewIn = (element) => (element.matches(".item-view") ? element : element.querySelector(".item-view"));

  function readResponse(element) {
    const view = viewIn(element);
    const typed = view.querySelector("textarea, input[type=text]");
    if (typed) return typed.value;
    const picks = [...view.querySelectorAll("input:checked, select, [data-option]")];
    return picks.map((pick) => pick.dataset.option ?? pick.value).filter(Boolean);
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".item-steps [data-move]");
    if (!button) return;
    const step = button.closest("li");
    // Moving the neighbour leaves the focus on the button.
    if (button.dataset.move === "up") step.previousElementSibling && step.after(step.previousElementSibling);
    else step.nextElementSibling && step.before(step.nextElementSibling);
    const steps = [...step.parentElement.children];
    const place = `${step.dataset.option} is now ${steps.indexOf(step) + 1} of ${steps.length}.`;
    step.closest(".item-view").querySelector(".item-announcement").textContent = place;
    step.dispatchEvent(new Event("change", { bubbles: true }));
  });

  document.addEventListener("change", ({ target }) => {
    const view = target.closest(".item-view[data-limit]");
    if (!view) return;
    const isFull = view.querySelectorAll("input:checked").length >= Number(view.dataset.limit);
    for (const box of view.querySelectorAll("input")) box.disabled = isFull && !box.checked;
  });

  window.ItembankItem = { readResponse };
})();
