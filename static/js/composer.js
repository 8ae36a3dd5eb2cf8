// The composer's character count, and the balance that the chosen tier leaves.
"use strict";

(() => {
  const form = document.querySelector("[data-composer]");
  if (!form) return;
  const count = form.querySelector("[data-count]");
  const after = form.querySelector("[data-after]");
  const button = form.querySelector("button");
  const balance = Number(form.querySelector("[data-balance]").dataset.balance);
  const limit = Number(form.elements.text.dataset.limit);
  const figure = (number) => number.toLocaleString("en");

  function showCount() {
    const length = [...form.elements.text.value.trim()].length; // code points, as the server counts
    count.textContent = `${figure(length)} of ${figure(limit)}${length > limit ? `: ${figure(length - limit)} too many` : ""}`;
    count.classList.toggle("danger", length > limit);
  }

  function showPrice() {
    const tier = form.querySelector("[name=tier]:checked");
    if (!tier) return;
    const left = balance - Number(tier.dataset.price);
    after.textContent = left < 0 ? `, ${figure(-left)} too few.` : `, and ${figure(left)} after this.`;
    button.textContent = `Send for ${tier.dataset.price} credits`;
  }

  form.addEventListener("input", showCount);
  form.addEventListener("change", showPrice);
  form.addEventListener("submit", ({ submitter }) => submitter === button && (button.textContent = "Sending…"));
  // Also after Back, when the browser has put back what was typed.
  addEventListener("pageshow", () => {
    showCount();
    showPrice();
  });
})();
