// Keeps a list of news and signals current, by reading the page again when one arrives or moves on.
"use strict";

(() => {
  const GATHER_MS = 1000;
  const panel = document.querySelector("[data-stimuli]");
  const button = document.querySelector("[data-show-stimuli]");
  const rowsIn = (root) => [...root.querySelectorAll("[data-stimulus]")];
  const shown = ({ dataset }) => panel.querySelector(`[data-stimulus="${dataset.stimulus}"]`);
  const inUse = (region) => region.contains(document.activeElement) || !getSelection().isCollapsed;
  let latest = null;
  let due = null;

  function showNew() {
    const rows = rowsIn(latest);
    // With no row in common there may be a gap between the two lists, so the new one takes over.
    if (rows.some(shown)) panel.querySelector(".stimuli").prepend(...rows.filter((row) => !shown(row)));
    else if (panel.querySelector(".stimuli")) panel.querySelector(".stimuli").replaceChildren(...latest.querySelector(".stimuli").children);
    else panel.replaceChildren(...latest.children);
    htmx.process(panel);
    button.hidden = true;
  }

  function takeIn(page) {
    latest = page.querySelector("[data-stimuli]");
    for (const part of page.querySelectorAll("[data-version]")) {
      const old = document.getElementById(part.id);
      if (old.dataset.version === part.dataset.version || old.contains(document.activeElement)) continue;
      old.replaceWith(part);
      htmx.process(part);
    }
    const rows = rowsIn(latest);
    for (const row of rows) shown(row)?.querySelector(".row").replaceWith(row.querySelector(".row"));
    const fresh = rows.filter((row) => !shown(row)).length;
    if (!fresh) return;
    if (panel.getBoundingClientRect().top >= 0 && !inUse(panel)) return showNew();
    button.textContent = `${fresh}${fresh === rows.length ? " or more" : ""} new`;
    button.hidden = false;
  }

  async function refresh() {
    due = null;
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok || response.redirected) return;
    takeIn(new DOMParser().parseFromString(await response.text(), "text/html"));
  }

  for (const kind of ["stimulus", "news"]) {
    document.body.addEventListener(`live-${kind}`, () => (due ??= setTimeout(refresh, GATHER_MS)));
  }
  document.body.addEventListener("live-stale", () => (button.hidden = true));
  button.addEventListener("click", ({ detail: byPointer }) => {
    showNew();
    scrollTo(0, 0);
    if (!byPointer) panel.querySelector("a").focus({ preventScroll: true });
  });
})();
