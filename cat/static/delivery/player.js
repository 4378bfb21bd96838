// The staff test player: a client of the delivery API like any other, but with the site's login for a token.
(() => {
  "use strict";

  const form = document.querySelector("[data-sitting]");
  const part = (selector) => form.querySelector(selector);
  let state, itemDeadline, isBusy;

  async function send(method, path = "", body) {
    if (isBusy) return;
    isBusy = true;
    const headers = { "Content-Type": "application/json", "X-CSRFToken": form.csrfmiddlewaretoken.value };
    const reply = await fetch(form.dataset.sitting + path, { method, headers, body: JSON.stringify(body) }).catch(() => null);
    const content = (await reply?.json().catch(() => null)) ?? { error: "The server did not answer. Try again." };
    isBusy = false;
    if (reply?.status === 409) await send("GET");
    else if (!content.error) show(content);
    part("[role=alert]").textContent = content.error ?? "";
    part("[role=alert]").hidden = !content.error;
  }

  function show(next) {
    const { item, position, result, status, item_seconds } = next;
    if (position !== state?.position) {
      itemDeadline = item_seconds && Date.now() + 1000 * item_seconds;
      part("[data-item]").innerHTML = item?.html ?? "";
      part("h2").focus();
    }
    state = next;
    part("h2").textContent = item ? `Question ${position} · ${item.code}` : `The test is ${status}`;
    part("[data-elsewhere]").hidden = !item?.held_elsewhere;
    part("[data-during]").hidden = !item;
    part("[data-after]").hidden = Boolean(item);
    part("[data-result]").hidden = !result;
    if (result) showResult(result);
    showClocks();
  }

  function showResult({ passed, theta, se, reported_score, items }) {
    const decision = passed === null ? "None" : passed ? "Pass" : "Fail";
    const facts = { Decision: decision, Score: reported_score, Theta: theta?.toFixed(3), Error: se?.toFixed(3), Items: items };
    const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const known = Object.entries(facts).filter(([, value]) => value != null);
    part("[data-result]").replaceChildren(...known.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  }

  function showClocks() {
    const clock = (end, what) => {
      const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
      return `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left for ${what}`;
    };
    const deadline = state?.deadline && Date.parse(state.deadline);
    const clocks = [itemDeadline && clock(itemDeadline, "this question"), deadline && clock(deadline, "the test")];
    part("[role=timer]").textContent = clocks.filter(Boolean).join(" · ");
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const answer = state.item.held_elsewhere
      ? { score: Number(form.score.value) }
      : { response: ItembankItem.readResponse(part("[data-item]")) };
    send("PUT", `answers/${state.position}/`, answer);
  });
  part("[data-end]").addEventListener("click", () => send("POST", "end/"));
  setInterval(() => (Date.parse(state?.deadline) < Date.now() ? send("GET") : showClocks()), 1000);
  send("GET");
})();
