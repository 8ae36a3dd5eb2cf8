// The citizen form's presets, tags and slider values. Without this, the server does the same on a round trip.
"use strict";

(() => {
  // The dashboard holds still while it has the focus, which a click on Pause should not leave behind.
  let pointing = false;
  document.addEventListener("pointerdown", () => (pointing = true));
  document.addEventListener("keydown", () => (pointing = false));
  document.getElementById("cards")?.addEventListener("htmx:afterSettle", ({ target }) => {
    if (pointing && target.contains(document.activeElement)) document.activeElement.blur();
  });

  const form = document.getElementById("designer");
  if (!form) return;
  const sliders = [...form.querySelectorAll("input[type=range]")];
  const { topics } = form.elements;
  const typedTopics = () => (topics?.value ?? "").split(/[,;\n，；、،]/).map((topic) => topic.trim()).filter(Boolean);

  function reflect() {
    for (const slider of sliders) slider.parentElement.querySelector(".value").textContent = slider.valueAsNumber.toFixed(2);
    const traits = sliders.map((slider) => slider.valueAsNumber).join(" ");
    for (const preset of form.querySelectorAll("[name=preset]")) preset.ariaPressed = preset.dataset.traits === traits;
    const typed = typedTopics().map((topic) => topic.toLowerCase());
    for (const tag of form.querySelectorAll("[name=tag]")) tag.ariaPressed = typed.includes(tag.value);
  }

  form.addEventListener("click", (event) => {
    const button = event.target.closest("[name=preset], [name=tag]");
    if (!button) return;
    event.preventDefault();
    if (button.name === "preset") {
      button.dataset.traits.split(" ").forEach((value, index) => (sliders[index].value = value));
    } else {
      const others = typedTopics().filter((topic) => topic.toLowerCase() !== button.value);
      topics.value = (button.ariaPressed === "true" ? others : [...others, button.value]).join(", ");
    }
    form.dispatchEvent(new Event("input"));
  });
  form.addEventListener("input", reflect);
  reflect();

  // After Back or a reload, the browser refills the form but not the preview.
  addEventListener("pageshow", () => setTimeout(() => {
    const fields = [...form.querySelectorAll("textarea, input[type=text], input[type=range]")];
    const same = (field) => field.type === "range" ? field.valueAsNumber === Number(field.defaultValue) : field.value === field.defaultValue;
    if (!fields.every(same)) form.dispatchEvent(new Event("input"));
  }));
})();
