// Folding replies, and placing new ones. Replies are a flat list in reading order, each with its depth.
"use strict";

(() => {
  const thread = document.querySelector("[data-thread]");
  if (!thread) return;
  const button = document.querySelector("[data-show-replies]");
  const depth = (element) => Number(element.dataset.depth);
  const replies = () => [...thread.querySelectorAll(".reply")];
  const folds = new Set();
  const waiting = () => thread.querySelectorAll(".reply[hidden]");

  function beneath(reply) {
    const found = [];
    for (let next = reply.nextElementSibling; next && depth(next) > depth(reply); next = next.nextElementSibling) found.push(next);
    return found;
  }

  function applyFolds() {
    let foldedAt = Infinity;
    for (const reply of replies()) {
      const folded = reply.classList.toggle("folded", folds.has(reply.id));
      reply.classList.toggle("inside-fold", depth(reply) > foldedAt);
      if (depth(reply) <= foldedAt) foldedAt = folded ? depth(reply) : Infinity;
      let fold = reply.querySelector(".fold");
      if (!fold) {
        fold = Object.assign(document.createElement("button"), { type: "button", className: "fold" });
        reply.querySelector("header").append(fold);
      }
      fold.textContent = folded ? `+${beneath(reply).length + 1}` : "−";
      fold.setAttribute("aria-expanded", !folded);
      fold.setAttribute("aria-label", folded ? `Show ${fold.textContent} folded` : "Fold this reply and those beneath it");
    }
  }

  thread.addEventListener("click", ({ target }) => {
    if (!target.matches(".fold")) return;
    const { id } = target.closest(".reply");
    folds.delete(id) || folds.add(id);
    applyFolds();
  });
  thread.addEventListener("list-changed", applyFolds);
  document.body.addEventListener("live-hidden", applyFolds);
  document.body.addEventListener("live-stale", () => (button.hidden = !waiting().length));
  applyFolds();

  function reveal(reply) {
    thread.querySelector(".empty")?.remove();
    reply.hidden = false;
    reply.querySelector(".post").classList.add("arrived");
  }

  document.body.addEventListener("live-post", ({ detail: post }) => {
    const parent = post.parent === Number(thread.dataset.thread) ? thread : document.getElementById(`reply-${post.parent}`);
    if (!parent || document.getElementById(`reply-${post.id}`)) return;
    const first = thread.dataset.order === "new";
    const siblings = parent === thread ? replies() : beneath(parent);
    const after = (!first && siblings.at(-1)) || parent;
    if (!first && after.nextElementSibling?.matches(".more")) return; // its place is in a part not yet loaded
    after.insertAdjacentHTML(after === thread ? "afterbegin" : "afterend", post.reply_html);
    const reply = document.getElementById(`reply-${post.id}`);
    reply.dataset.indent = Math.min(depth(reply) - depth(thread) - 1, 5);
    const movesNothing = !reply.nextElementSibling?.matches(".reply") || reply.getBoundingClientRect().top > innerHeight;
    reply.hidden = true;
    htmx.process(reply);
    applyFolds();
    if (movesNothing && !parent.hidden) reveal(reply);
    const count = waiting().length;
    button.textContent = `${count} new ${count === 1 ? "reply" : "replies"}`;
    button.hidden = !count;
  });

  button.addEventListener("click", () => {
    const arrived = waiting();
    arrived.forEach(reveal);
    button.hidden = true;
    arrived[0]?.querySelector("header a").focus();
  });
})();
