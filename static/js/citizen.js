// Keeps the mood chart and the level on a citizen's page current.
"use strict";

(() => {
  const { body } = document;
  const id = Number(document.querySelector("[data-profile]").dataset.profile);
  const refresh = () => htmx.trigger(body, "citizen-changed");

  body.addEventListener("live-moods", ({ detail }) => detail.citizens.some((citizen) => citizen.id === id) && refresh());
  body.addEventListener("live-level", ({ detail }) => detail.citizen === id && refresh());
  body.addEventListener("live-post", ({ detail }) => detail.author === id && refresh());

  // A refresh would close the list of earlier swings on its reader.
  const moods = document.getElementById("moods");
  moods.addEventListener("htmx:beforeSwap", (event) => moods.querySelector("details[open]") && event.preventDefault());
})();
