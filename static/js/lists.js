// Keeping a reader's place in a list that loads more as it scrolls: after Back, a link to a later row, or a long absence.
// A page has at most one [data-list]. It and each [data-part="name"] are read again when the page has fallen behind.
"use strict";

const lists = (() => {
  const MOST_EXTRA_PAGES = 25; // for what has arrived above the reader meanwhile
  const list = document.querySelector("[data-list]");
  const storageKey = `place ${location.pathname}${location.search}`;
  const moreIn = (rows) => rows.querySelector("a.more[hx-get]");
  const rowsOf = (rows) => [...rows.children].filter((row) => !row.matches(".more, .last-row, .empty"));
  const keyOf = (row) => row.id || row.dataset.post || (row.querySelector("a") ?? row).getAttribute("href");
  const rowIn = (rows, key) => rowsOf(rows).find((row) => keyOf(row) === key);
  let pages = 1;

  async function read(address, headers) {
    const response = await fetch(address, { headers, cache: "no-store" });
    if (response.status === 404 && address === location.href) location.reload(); // it was hidden meanwhile
    if (!response.ok || response.redirected) throw new Error(`${address} gave ${response.status}`);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  function dropRepeats(rows) {
    const seen = new Set();
    for (const row of rowsOf(rows)) seen.has(keyOf(row)) ? row.remove() : seen.add(keyOf(row));
  }

  function changed() {
    dropRepeats(list);
    htmx.process(list);
    list.dispatchEvent(new Event("list-changed"));
  }

  // Loads pages into `rows` until it has each of `keys`, and says how many that took.
  async function extend(rows, keys, most) {
    let loaded = 0;
    for (let more; loaded < most && !keys.every((key) => rowIn(rows, key)) && (more = moreIn(rows)); loaded++) {
      const row = more.closest(".last-row") ?? more;
      row.remove(); // or htmx might load the same page
      try {
        rows.append(...(await read(more.getAttribute("hx-get"), { "HX-Request": "true" })).body.children);
      } catch (error) {
        rows.append(row);
        throw error;
      }
    }
    return loaded;
  }

  // The rows on screen, and how far down it each is. None while the top of the list shows.
  function place() {
    const scrolled = list && list.getBoundingClientRect().top < 0;
    const boxes = scrolled ? rowsOf(list).map((row) => [keyOf(row), row.getBoundingClientRect()]) : [];
    const shown = boxes.filter(([, box]) => box.height && box.top < innerHeight && box.bottom > 0);
    return { pages, rows: shown.map(([key, box]) => [key, box.top]) };
  }

  const reach = (rows, was) => extend(rows, was.rows.map(([key]) => key), was.pages + MOST_EXTRA_PAGES);

  function goTo({ rows }) {
    const [key, top] = rows.find(([key]) => rowIn(list, key)) ?? [];
    if (key) scrollBy(0, rowIn(list, key).getBoundingClientRect().top - top);
  }

  // Makes a change without moving what the reader is looking at.
  function steadily(change) {
    const was = place();
    change();
    goTo(was);
  }

  async function arrive() {
    const returned = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    const was = returned && JSON.parse(sessionStorage.getItem(storageKey));
    const linked = location.hash.slice(1);
    if (was?.rows?.length) {
      pages += await reach(list, was).finally(changed);
      goTo(was);
    } else if (!was && linked.startsWith("reply-") && !document.getElementById(linked)) {
      pages += await extend(list, [linked], Infinity).finally(changed);
      if (document.getElementById(linked)) location.replace(location.hash); // which scrolls, and makes it the :target
    }
  }

  async function reread() {
    const parts = [...document.querySelectorAll("[data-part]")];
    if (!list && !parts.length) return;
    const page = await read(location.href);
    const rows = list && page.querySelector("[data-list]");
    if (rows) pages = 1 + (await reach(rows, place()));
    const focused = document.activeElement;
    const focusedRow = list && rowsOf(list).find((row) => row.contains(focused));
    steadily(() => {
      for (const part of parts) {
        const fresh = page.querySelector(`[data-part="${part.dataset.part}"]`);
        fresh ? part.replaceChildren(...fresh.children) : part.remove();
        htmx.process(part);
      }
      list?.replaceChildren(...(rows?.children ?? []));
      if (list) changed();
    });
    if (focusedRow) rowIn(list, keyOf(focusedRow))?.querySelector("a:not([tabindex])")?.focus({ preventScroll: true });
  }

  list?.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (!detail.shouldSwap || !detail.requestConfig.elt.matches(".more")) return;
    pages++;
    queueMicrotask(changed); // once, just after the swap
  });
  if (list) addEventListener("pagehide", () => sessionStorage.setItem(storageKey, JSON.stringify(place())));

  const loaded = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  const arrived = loaded.then(() => list && arrive()).catch(() => toast("The rest of the list could not be loaded."));
  return { arrived, reread, steadily };
})();
