// Keeps a team's tasks and messages current. Only the parts that changed are replaced, so what is open stays open.
"use strict";

(() => {
  const list = document.querySelector("[data-team]");
  if (!list) return;
  let due = null;
  let asked = 0;

  function takeIn(page) {
    for (const part of page.querySelectorAll("[data-version]")) {
      const old = document.getElementById(part.id);
      if (old && old.dataset.version !== part.dataset.version) old.replaceWith(part);
    }
    const fresh = [];
    const newest = Number(list.querySelector("[data-row]")?.dataset.row ?? 0);
    for (const row of page.querySelectorAll("[data-row]")) {
      const old = document.getElementById(row.id);
      if (old) old.toggleAttribute("data-open", row.hasAttribute("data-open"));
      else if (Number(row.dataset.row) > newest) fresh.push(row);
    }
    if (fresh.length) list.querySelector(".empty")?.remove();
    list.prepend(...fresh);
  }

  async function refresh() {
    due = null;
    const turn = ++asked;
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok || response.redirected) return;
    const text = await response.text();
    if (turn === asked) takeIn(new DOMParser().parseFromString(text, "text/html"));
  }

  const soon = () => (due ??= setTimeout(refresh, 150));
  document.body.addEventListener("live-team", ({ detail }) => detail.team === Number(list.dataset.team) && soon());
  // The queue changes when a tool call waits for approval, and when the page has fallen behind.
  document.body.addEventListener("live-queue", soon);
  // Staff get no events for another owner's team.
  setInterval(() => list.querySelector("[data-open]") && soon(), 15000);
})();
