export const byId = (id) => document.getElementById(id);

// Children that are strings become text, never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const icon = (name, ariaLabel, onclick) =>
  make("button", { type: "button", className: "ed-icon material-symbols-outlined", ariaLabel, title: ariaLabel, onclick }, name);

// Tells the editor of a change that was not typed.
export const announce = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

export function say(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

export function debounced(action, milliseconds) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...values);
  };
}

// The server's reply. If there is none, a refusal that is marked as worth trying again.
export async function ask(url, body) {
  // Logging in again in another tab changes the cookie's token, but not this page's.
  const token = document.cookie.match(/(?:^|; )(?:__Host-)?csrftoken=([^;]+)/)?.[1] ?? byId("editor").dataset.token;
  const sending = body && { method: "POST", headers: { "X-CSRFToken": token }, body: body instanceof FormData ? body : JSON.stringify(body) };
  const reply = await fetch(url, sending).catch(() => null);
  if (reply?.headers.get("Content-Type") === "application/json") return reply.json();
  if (reply?.status === 404) return { refusal: "This item is no longer available to you." };
  const loggedOut = reply?.redirected || reply?.status === 403;
  const refusal = loggedOut ? "You have been logged out. Log in again in another tab, and keep this one open." : "The server cannot be reached. Keep this page open.";
  return { refusal, isPassing: true };
}
