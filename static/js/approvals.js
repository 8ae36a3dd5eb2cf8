// The approval queue by keyboard and by thumb. A decision is sent at once and the page moves on without waiting;
// the server holds it for a few seconds, in which it can be undone.
//
// A card is open; `hidden`, once decided here; or `data-closed`, once decided elsewhere or expired. One that expires
// while it is being edited stays open, since approving an edit revives it.
"use strict";

(() => {
  const [queue, dock, said, undoButton, aftermath] = ["queue", "dock", "said", "undo", "aftermath"].map((id) => document.getElementById(id));
  const narrow = matchMedia("(max-width: 55.99rem)");
  const undoTime = queue.dataset.undoSeconds * 1000;
  const limit = Number(queue.dataset.limit);
  const decisions = []; // what `u` takes back, newest last
  const requests = new WeakMap(); // a card's latest request; its next one waits for it
  let current = null;
  let scrolledTo = null;
  let undoTimer;
  let failed = null; // the decision whose failure has just moved the mark

  const cards = () => [...queue.children];
  const cardOf = (id) => document.getElementById(`draft-${id}`);
  const isOpen = (card) => !card.hidden && !("closed" in card.dataset);
  const tick = (card) => card.querySelector(".select input");
  // One that is being edited is left out, or its edit would be lost.
  const selected = () => cards().filter((card) => isOpen(card) && tick(card).checked && !card.querySelector("[open]"));
  const whose = (group) => (group.length > 1 ? `${group.length} drafts` : `\u2068${group[0].querySelector("h2").textContent}\u2069’s draft (${group[0].querySelector(".handle").textContent})`);
  const say = (words) => (said.textContent = words);

  // Moving about

  function mark(card) {
    current?.removeAttribute("aria-current");
    current = card ?? null;
    current?.setAttribute("aria-current", "true");
  }

  function goTo(card) {
    mark(card);
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest" });
    if (card && !inSight(card)) card.querySelector(".text").scrollIntoView({ block: "nearest" });
    scrolledTo = scrollY;
  }

  function neighbour(step) {
    const all = step > 0 ? cards() : cards().reverse();
    return all.slice(all.indexOf(current) + 1).find(isOpen);
  }

  function inSight(card) {
    const { top, bottom } = card.querySelector(".text").getBoundingClientRect();
    const covered = Math.max(0, document.querySelector(".top").getBoundingClientRect().bottom);
    return bottom > covered + 12 && top < dock.getBoundingClientRect().top - 24;
  }

  function refreshDock() {
    const several = selected().length;
    const none = !cards().some(isOpen);
    if (!current?.isConnected || current.hidden) mark(cards().find(isOpen));
    dock.toggleAttribute("data-several", several > 0);
    for (const label of dock.querySelectorAll("[data-how-many]")) label.textContent = several ? `${several} selected` : "";
    for (const button of dock.querySelectorAll(".verdicts button")) button.disabled = none;
    queue.hidden = cards().every((card) => card.hidden);
    document.getElementById("all-done").hidden = !none || !document.getElementById("later").hidden;
  }

  // Editing, and giving a reason

  function unfold(card, name) {
    const editor = card.querySelector(`[data-editor="${name}"]`);
    closeEditors(card);
    editor.open = true;
    editor.querySelector("summary").textContent = "Cancel";
  }

  function openEditor(card, name) {
    const field = card.querySelector(`[name="${name}"]`);
    unfold(card, name);
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
    field.form.scrollIntoView({ block: "nearest" });
    fits(card);
    refreshDock();
  }

  function closeEditors(card) {
    for (const editor of card.querySelectorAll("[data-editor]")) {
      const summary = editor.querySelector("summary");
      summary.textContent = summary.dataset.label ??= summary.textContent;
      editor.open = false;
    }
  }

  function cancelEditing(card) {
    closeEditors(card);
    card.querySelector("textarea").value = card.querySelector(".text").textContent;
    showProblem(card, "");
    goTo(card);
    refreshDock();
    catchUp();
  }

  function fits(card) {
    const field = card.querySelector("textarea");
    const length = [...field.value.trim()].length; // in code points, as the server counts
    const fitting = length > 0 && length <= limit;
    const counter = card.querySelector("[data-length]");
    counter.textContent = `${length} of ${limit} characters`;
    counter.classList.toggle("danger", !fitting);
    field.setAttribute("aria-invalid", !fitting);
    return fitting;
  }

  function showProblem(card, words) {
    Object.assign(card.querySelector("[data-problem]"), { textContent: words, hidden: !words });
  }

  // Talking to the server

  async function ask(url, options) {
    const response = await fetch(url, { ...options, headers: { "HX-Request": "true" } }).catch(() => {
      throw new Error("The site cannot be reached. Try again in a moment.");
    });
    if (response.headers.has("HX-Redirect")) throw new Error("You are signed out. Reload the page to sign in.");
    if (response.headers.has("X-Refusal")) throw new Error(await response.text());
    if (!response.ok) throw new Error("That did not work. Reload the page and try again.");
    return response.json();
  }

  function send(group, fields) {
    const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken: dock.elements.csrfmiddlewaretoken.value });
    for (const card of group) {
      body.append("draft", card.dataset.draft);
      body.append("seen", card.querySelector(".text").textContent);
    }
    const request = { done: false };
    const earlier = Promise.all(group.map((card) => requests.get(card)?.answered));
    for (const card of group) requests.set(card, request);
    request.answered = earlier
      .then(() => ask(dock.action, { method: "POST", body, keepalive: true }))
      .catch(({ message }) => {
        const unchanged = fields.decision === "undo" ? { state: "decided", outcome: "The undo failed." } : { state: "pending" };
        return { drafts: group.map((card) => ({ id: card.dataset.draft, problem: message, ...unchanged })) };
      })
      .then(({ drafts }) => {
        request.done = true;
        const returned = [];
        for (const report of drafts) {
          const card = group.find((each) => each.dataset.draft === String(report.id));
          if (requests.get(card) !== request) continue;
          answered(card, report, fields);
          if (report.problem && !card.hidden) returned.push(card);
        }
        if (returned.length) returnTo(returned, fields.decision);
        refreshDock();
        catchUp();
      });
  }

  // Trying again must decide the same drafts, not the next. Whoever is typing elsewhere is left to it.
  function returnTo(group, decision) {
    raiseShield();
    if (current?.querySelector("[open]") && !group.includes(current)) return;
    if (group.length > 1) select(group, true);
    refreshDock();
    goTo(group[0]);
    failed = { decision, at: Date.now() };
  }

  function answered(card, report, fields) {
    if (fields.decision === "undo" && report.state === "pending" && card.hidden) bringBack([card]);
    if (report.problem) say(`${whose([card])}: ${report.problem}`);
    if (report.problem && fields.decision !== "undo") {
      for (const decision of decisions) decision.group = decision.group.filter((each) => each !== card);
      undoButton.hidden = true;
      card.hidden = false;
      const typed = ["text", "reason"].find((name) => name in fields);
      if (report.state === "pending" || typed === "text") showProblem(card, report.problem);
      if (typed) unfold(card, typed);
    }
    if (!report.problem && fields.decision === "restore") say(`Restored the text of ${whose([card])}.`);
    update(card, report);
  }

  function update(card, { state, outcome, text, edited, left, held_up: heldUp, final }) {
    const pending = state === "pending";
    if (pending && card.hidden) {
      queue.append(card); // undone elsewhere; at the end, it moves nothing
      card.hidden = false;
    }
    if (card.hidden && heldUp && card.dataset.told !== outcome) {
      card.dataset.told = outcome;
      say(`${whose([card])}. ${outcome}`);
    }
    const revivable = state === "expired" && card.querySelector('[data-editor="text"]').open;
    const closed = !pending && !revivable && !card.hidden;
    write(card.querySelector("[data-approve-edit]"), `${revivable ? "Revive and approve" : "Approve"} with this edit`);
    card.toggleAttribute("data-closed", closed);
    card.toggleAttribute("data-final", Boolean(final));
    const note = !closed ? "" : state === "expired" ? outcome : `Already decided. ${outcome}`;
    write(card.querySelector(".elsewhere"), note);
    if (left) write(card.querySelector("[data-left]"), pending ? left : state);
    if (text !== undefined && write(card.querySelector(".text"), text)) {
      card.querySelector(".original").hidden = !edited;
      if (!card.querySelector("[open]")) card.querySelector("textarea").value = text;
      if (!card.hidden) raiseShield();
    }
    if (card.hidden && final) card.remove();
  }

  // Only a change is written, so that a selection survives and nothing is announced twice.
  function write(element, words) {
    const differs = element.textContent !== words;
    if (differs) element.textContent = words;
    return differs;
  }

  let catchingUp = false;
  let behind = false;
  let lastAftermath;

  async function catchUp() {
    behind = true;
    if (catchingUp) return;
    catchingUp = true;
    while (behind) {
      behind = false;
      await fetchChanges().catch(() => {}); // live.js says when the site is away, and the timer tries again
      await new Promise((resume) => setTimeout(resume, 300));
    }
    catchingUp = false;
  }

  async function fetchChanges() {
    const watched = cards().filter((card) => !("final" in card.dataset)).slice(-200);
    const settled = new Map(watched.filter((card) => requests.get(card)?.done !== false).map((card) => [card, requests.get(card)]));
    const query = new URLSearchParams(location.search);
    for (const card of watched) query.append("draft", card.dataset.draft);
    const changes = await ask(`${queue.dataset.changes}?${query}`);
    for (const report of changes.drafts) {
      // The answer is out of date for a card that was decided here while it was on its way.
      const card = cardOf(report.id);
      if (settled.has(card) && settled.get(card) === requests.get(card)) update(card, report);
    }
    for (const html of changes.cards) {
      const card = Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
      if (!cardOf(card.dataset.draft)) queue.append(card);
    }
    const later = document.getElementById("later");
    query.delete("draft");
    query.set("cursor", changes.next);
    Object.assign(later, { hidden: !changes.next, search: query });
    write(document.getElementById("total"), `${changes.total} waiting`);
    if (changes.aftermath !== lastAftermath && !aftermath.contains(document.activeElement)) {
      aftermath.innerHTML = lastAftermath = changes.aftermath;
    }
    refreshDock();
  }

  // Deciding

  function decide(group, fields) {
    for (const card of group) {
      closeEditors(card);
      showProblem(card, "");
      card.hidden = true;
      tick(card).checked = false;
      delete card.dataset.told;
    }
    if (!current || current.hidden) goTo(neighbour(1) ?? neighbour(-1));
    else goTo(current);
    decisions.push({ group, at: Date.now() });
    say(`${fields.decision === "approve" ? "Approved" : "Rejected"} ${whose(group)}.`);
    undoButton.hidden = false;
    clearTimeout(undoTimer);
    undoTimer = setTimeout(() => (undoButton.hidden = true), undoTime);
    refreshDock();
    send(group, fields);
  }

  // A key or the dock never decides a draft that the reader cannot see, or one other than the marked one.
  function ready() {
    if (!current) return false;
    if (!isOpen(current)) goTo(neighbour(1) ?? neighbour(-1) ?? current);
    else if (!inSight(current)) goTo(current);
    else return true;
    return false;
  }

  function submit(form, decision) {
    const card = form.closest(".draft");
    const { text, reason } = form.elements;
    if (!isOpen(card)) return;
    if (decision === "restore") return send([card], { decision });
    if (text && !fits(card)) return showProblem(card, `A post has from 1 to ${limit} characters.`);
    mark(card);
    decide([card], { decision, ...(text && { text: text.value, revive: 1 }), ...(reason && { reason: reason.value }) });
  }

  function decideChosen(decision) {
    // So soon after the mark went back, another decision was meant for the draft that it left.
    if (failed && failed.decision !== decision && Date.now() - failed.at < SHIELD_TIME) return;
    if (selected().length) return decide(selected(), { decision });
    if (!ready()) return;
    // With its editor open, a draft is decided with what was typed.
    const button = current.querySelector(`[open] [value="${decision}"]`);
    if (button) submit(button.form, decision);
    else decide([current], { decision });
  }

  function bringBack(group) {
    for (const card of group) card.hidden = false;
    refreshDock();
    goTo(group[0]);
    say(`Took back ${whose(group)}.`);
  }

  function undo() {
    const last = decisions.pop();
    if (!last) return say("There is nothing to undo.");
    if (!last.group.length) return undo();
    const group = last.group.filter((card) => card.isConnected);
    undoButton.hidden = true;
    if (!group.length) return say(`It is too late to undo ${whose(last.group)}.`);
    // Later than this, only the server knows: a draft that waits for its turn can still be taken back.
    if (Date.now() - last.at < undoTime) bringBack(group);
    send(group, { decision: "undo" });
  }

  function select(group, checked) {
    for (const card of group.filter(isOpen)) tick(card).checked = checked;
    refreshDock();
  }

  const moves = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
  const keys = {
    a: () => decideChosen("approve"),
    r: (shift) => (shift ? ready() && openEditor(current, "reason") : decideChosen("reject")),
    e: () => ready() && openEditor(current, "text"),
    x: (shift) => (shift ? select(cards(), true) : current && select([current], !tick(current).checked)),
    u: undo,
    escape: () => select(cards(), false),
  };

  document.addEventListener("keydown", (event) => {
    const { target, ctrlKey, metaKey, altKey, shiftKey, repeat, isComposing } = event;
    const key = event.key.toLowerCase();
    if (isComposing || altKey) return;
    if (target.closest("[data-editor][open]")) {
      const form = target.closest("[data-editor]").querySelector("form");
      if (key === "escape") cancelEditing(target.closest(".draft"));
      if (key === "enter" && (ctrlKey || metaKey)) {
        event.preventDefault();
        submit(form, form.querySelector("button").value);
      }
      return;
    }
    if (ctrlKey || metaKey || target.closest(".menu[open]")) return;
    if (target.closest("#calls") && !(key in moves)) return; // `a` on a tool call must not approve a draft
    if (key in moves && neighbour(moves[key])) {
      event.preventDefault();
      goTo(neighbour(moves[key]));
    } else if (key in keys) {
      event.preventDefault();
      if (!repeat) keys[key](shiftKey); // a key held down must not approve the whole queue
    }
  });

  queue.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(event.target, event.submitter.value);
  });
  queue.addEventListener("click", (event) => {
    const editor = event.target.closest("summary")?.parentElement;
    if (!editor) return;
    event.preventDefault();
    if (editor.open) cancelEditing(editor.closest(".draft"));
    else openEditor(editor.closest(".draft"), editor.dataset.editor);
  });
  queue.addEventListener("focusin", ({ target }) => mark(target.closest(".draft")));
  queue.addEventListener("input", ({ target }) => (target.name === "text" ? fits(target.closest(".draft")) : refreshDock()));
  dock.addEventListener("submit", (event) => {
    event.preventDefault();
    decideChosen(event.submitter.value);
  });
  undoButton.addEventListener("click", undo);

  // On a phone the dock's buttons follow the reader: they decide the first draft in sight.
  addEventListener("scroll", () => {
    if (!narrow.matches || scrollY === scrolledTo || current?.querySelector("[open]")) return;
    scrolledTo = null;
    mark(cards().find((card) => isOpen(card) && inSight(card)) ?? current);
  }, { passive: true });

  // A tool call that arrives pushes every draft down.
  new MutationObserver(raiseShield).observe(document.getElementById("calls"), { childList: true });
  dock.prepend(document.getElementById("toasts")); // where they cover none of its buttons

  document.body.addEventListener("live-queue", catchUp);
  // The socket tells of one's own drafts only, and time left runs down with no event.
  setInterval(() => document.hidden || catchUp(), "everyone" in queue.dataset ? 5000 : 30000);
  document.addEventListener("visibilitychange", () => document.hidden || catchUp());
  document.body.classList.add("deciding");
  refreshDock();
})();
