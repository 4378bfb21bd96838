// Sends a reviewer's own answer in the form that scoring takes.
document.querySelector("form[data-attempt]")?.addEventListener("submit", ({ target: form }) => {
  form.elements.response.value = JSON.stringify(ItembankItem.readResponse(form));
});
