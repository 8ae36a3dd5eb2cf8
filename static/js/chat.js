// Enter sends, and Shift+Enter starts a new line. A refused message stays in the box.
"use strict";

const say = document.getElementById("say");
if (say) {
  const box = say.elements.text;
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    say.requestSubmit();
  });
  say.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.successful && box.value === detail.requestConfig.parameters.text) box.value = "";
  });
  document.getElementById("turns").addEventListener("htmx:afterSettle", () => {
    if (say.contains(document.activeElement)) say.scrollIntoView({ block: "nearest" });
  });
}
