// One gesture sends one form. The server sees to that too (runtime/once.py), but a browser shows only the answer to
// its last post, and a new secret is in the answer to the first.
"use strict";

const SHIELD_TIME = 500; // as in once.css

function raiseShield() {
  document.querySelector(".shield")?.remove();
  const shield = Object.assign(document.createElement("div"), { className: "shield" });
  shield.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays where it is
  document.body.append(shield);
}

(() => {
  const PATIENCE = 10000; // after which a person who stopped the page from loading may send it again
  let leaving = null;

  addEventListener("submit", ({ target }) => target.method === "post" && raiseShield(), { capture: true });
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method !== "post") return;
    if (leaving?.by === event.submitter && Date.now() - leaving.at < PATIENCE) event.preventDefault();
    else leaving = { by: event.submitter, at: Date.now() };
  });
  for (const name of ["pageshow", "input"]) addEventListener(name, () => (leaving = null));

  // A form that htmx sent stays on the page, and may be sent again on purpose: it gets a new key.
  addEventListener("htmx:beforeOnLoad", ({ detail: { requestConfig, xhr } }) => {
    const { elt, verb } = requestConfig;
    if (verb !== "post" || !elt.matches("form, button")) return;
    raiseShield();
    const key = elt.closest("form")?.elements.once;
    if (key && xhr.status < 400) key.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  });
})();
