// The mood map. `society.web.visitors.mood_map` draws it first, by the same formula.
"use strict";

(() => {
  const SVG = "http://www.w3.org/2000/svg";
  const MOST_DOTS = 1000;
  const REFRESH_MS = 15000;
  const map = document.querySelector(".map");
  const layer = map.querySelector(".dots");
  const dots = new Map([...layer.children].map((dot) => [Number(dot.dataset.citizen), dot]));

  function addDot(id) {
    const dot = document.createElementNS(SVG, "circle");
    dot.dataset.citizen = id;
    dot.setAttribute("r", map.dataset.radius);
    dot.append(document.createElementNS(SVG, "title"));
    dots.set(id, layer.appendChild(dot));
  }

  document.body.addEventListener("live-moods", ({ detail: { citizens } }) => {
    for (const { id, name, mood, pad, active } of citizens) {
      if (!active) {
        dots.get(id)?.remove();
        dots.delete(id);
      } else if (!dots.has(id) && dots.size < MOST_DOTS) addDot(id);
      const dot = dots.get(id);
      if (!dot) continue;
      dot.dataset.mood = mood;
      dot.setAttribute("cx", 150 + 140 * pad[0]);
      dot.setAttribute("cy", 110 - 100 * pad[1]);
      dot.firstElementChild.textContent = `${name}: ${mood}`;
    }
    for (const row of document.querySelectorAll(".legend li")) {
      const count = layer.querySelectorAll(`[data-mood="${row.dataset.mood}"]`).length;
      row.querySelector("b").textContent = count;
      row.classList.toggle("none", !count);
    }
  });

  async function refresh() {
    const response = await fetch(map.dataset.moods).catch(() => null);
    if (response?.ok) document.body.dispatchEvent(new CustomEvent("live-moods", { detail: await response.json() }));
  }

  if (dots.size < Number(map.dataset.total)) refresh();
  document.body.addEventListener("live-stale", refresh);
  setInterval(() => !document.hidden && "connected" in document.body.dataset && refresh(), REFRESH_MS);
})();
