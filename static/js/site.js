// Behaviour that every page shares. Pages work without it.
"use strict";

function toast(text, seconds = 6) {
  const note = Object.assign(document.createElement("p"), { className: "toast", textContent: text });
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), seconds * 1000);
  return note;
}

// The server words a refusal as plain text; anything else is a fault.
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  toast(xhr.getResponseHeader("X-Refusal") ? xhr.responseText : "That did not work. Reload the page and try again.");
});
document.addEventListener("htmx:sendError", () => {
  if (document.getElementById("offline").hidden) toast("The site cannot be reached. Try again in a moment.");
});

// A region marked data-gentle is not refreshed while the reader is using it; it catches up afterwards.
document.addEventListener("htmx:beforeSwap", (event) => {
  const region = event.detail.target;
  if (!region.hasAttribute("data-gentle") || event.detail.requestConfig.elt !== region) return;
  const selection = getSelection();
  const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
  if (selected || region.contains(document.activeElement) || region.querySelector(".why:not(:empty)")) {
    event.preventDefault();
    clearTimeout(region.retry);
    region.retry = setTimeout(() => htmx.ajax("GET", region.getAttribute("hx-get"), { source: region }), 3000);
  }
});

// A second click on "Why?" closes the answer.
document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, target } = event.detail;
  if (!elt.hasAttribute("data-toggles-why")) return;
  const open = target.hasChildNodes();
  elt.setAttribute("aria-expanded", !open);
  if (open) {
    event.preventDefault();
    target.replaceChildren();
    if (!elt.matches(":focus-visible")) elt.blur(); // or a gentle region would go on waiting for its reader
  }
});

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});
document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// The same wording as the `ago` template tag.
setInterval(() => {
  for (const time of document.querySelectorAll("time[data-ago]")) {
    const minutes = Math.floor((Date.now() - Date.parse(time.dateTime)) / 60000);
    if (minutes >= 1 && minutes < 1440) time.textContent = minutes < 60 ? `${minutes}m ago` : `${Math.floor(minutes / 60)}h ago`;
  }
}, 20000);
