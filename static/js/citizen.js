// Keeps the mood chart and the level on a citizen's page current.
"use strict";

(() => {
  const { body } = document;
  const id = Number(document.querySelector("[data-profile]").dataset.profile);
  const refresh = () => htmx.trigger(body, "citizen-changed");

  body.addEventListener("live-moods", ({ detail }) => detail.citizens.some((citizen) => citizen.id === id) && refresh());
  body.addEventListener("live-stale", refresh);
  body.addEventListener("live-level", ({ detail }) => detail.citizen === id && refresh());
  body.addEventListener("live-post", ({ detail }) => detail.author === id && refresh());

  // A refresh would close the list of earlier swings on its reader.
  const moods = document.getElementById("moods");
  moods.addEventListener("htmx:beforeSwap", (event) => moods.querySelector("details[open]") && event.preventDefault());

  // A mood settles with no event to say so, and the rest of the page should agree with the chart.
  moods.addEventListener("htmx:afterSwap", () => {
    const { mood } = moods.querySelector("header .mood").dataset;
    for (const element of document.querySelectorAll(`[data-citizen="${id}"][data-mood]`)) {
      element.dataset.mood = mood;
      if (element.matches(".mood")) element.textContent = mood;
    }
  });
})();
