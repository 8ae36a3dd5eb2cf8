// The socket, and the updates that apply to posts and moods wherever they are shown.
// Each message is also fired on <body> as `live-<kind>` (and `live-stimulus-<id>`), for hx-trigger and page scripts.
"use strict";

(() => {
  const { body } = document;
  const all = (selector) => document.querySelectorAll(selector);
  const fire = (name, detail) => body.dispatchEvent(new CustomEvent(name, { detail }));
  const on = (kind, listener) => body.addEventListener(`live-${kind}`, ({ detail }) => listener(detail));
  if (!("lastEvent" in body.dataset)) return;

  let last = Number(body.dataset.lastEvent);
  let failures = 0;

  function connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/live?after=${last}`);
    socket.onopen = () => {
      failures = 0;
      body.dataset.connected = "";
      for (const id of ["offline", "crowded"]) document.getElementById(id).hidden = true;
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.kind === "refused") failures = 5;
      else last = message.event;
      fire(`live-${message.kind}`, message);
      if (message.kind === "stimulus") fire(`live-stimulus-${message.stimulus}`, message);
    };
    socket.onclose = ({ code }) => {
      document.getElementById("crowded").hidden = code !== 4429;
      delete body.dataset.connected;
      document.getElementById("offline").hidden = failures === 0 || code === 4429;
      setTimeout(connect, Math.min(500 * 2 ** failures++, 8000) * (0.75 + Math.random() / 2));
    };
  }
  document.addEventListener("DOMContentLoaded", connect);

  on("stale", () => {
    document.getElementById("stale").hidden = !document.querySelector("[data-feed], [data-thread]");
    for (const kind of ["queue", "status", "news", "anchor", "payment"]) fire(`live-${kind}`, {});
    for (const region of all("[hx-trigger*='live-stimulus']")) {
      fire(region.getAttribute("hx-trigger").match(/live-stimulus[-\d]*/)[0], {});
    }
  });

  on("moods", ({ citizens }) => {
    const labels = new Map(citizens.map(({ id, mood }) => [String(id), mood]));
    for (const element of all("[data-citizen][data-mood]")) {
      const label = labels.get(element.dataset.citizen);
      if (!label) continue;
      element.dataset.mood = label;
      if (element.matches(".mood")) element.textContent = label;
    }
  });

  on("counts", ({ posts }) => {
    for (const [id, [replies, up, down, boosts, emoji]] of Object.entries(posts)) {
      for (const counts of all(`[data-post="${id}"] .counts`)) {
        const [link, ups, downs, ...rest] = counts.children;
        [link.lastChild.data, ups.lastChild.data, downs.lastChild.data] = [replies, up, down].map((n) => ` ${n}`);
        for (const old of rest) old.remove();
        if (boosts) {
          const figure = counts.appendChild(ups.cloneNode(true));
          figure.querySelector("use").setAttribute("href", "#boost");
          figure.querySelector("svg").ariaLabel = figure.querySelector("title").textContent = "Boosts";
          figure.lastChild.data = ` ${boosts}`;
        }
        for (const [title, glyph, count] of emoji) {
          counts.append(Object.assign(document.createElement("span"), { title, textContent: `${glyph} ${count}` }));
        }
      }
    }
  });

  on("hidden", ({ post, hidden }) => {
    if (!hidden) return;
    for (const text of all(`[data-post="${post}"] .text, [data-quotes="${post}"]`)) {
      text.textContent = "This post is hidden.";
      text.classList.add("muted");
    }
  });

  // New posts go straight into a feed only when its reader is at the top and not using it.
  const feed = document.querySelector("[data-feed='newest']");
  const button = document.querySelector("[data-show-waiting]");
  const MOST_WAITING = 100;
  const waiting = [];
  if (!feed) return;

  function showWaiting() {
    if (waiting.length > MOST_WAITING) return location.reload();
    feed.querySelector(".empty")?.remove();
    for (const post of waiting.splice(0)) {
      post.hidden = false;
      post.classList.add("arrived");
    }
    button.hidden = true;
  }

  on("post", (post) => {
    const { enclave, author, minLevel, noReplies } = feed.dataset;
    if (enclave && Number(enclave) !== post.enclave) return;
    if (author && Number(author) !== post.author) return;
    if (post.level < Number(minLevel) || (post.parent && noReplies !== undefined)) return;
    if (feed.querySelector(`[data-post="${post.id}"]`)) return;
    // A waiting post is already in the page, hidden, so that its counts and moods stay current.
    if (waiting.length < MOST_WAITING) {
      feed.insertAdjacentHTML("afterbegin", post.html);
      feed.firstElementChild.hidden = true;
      htmx.process(feed.firstElementChild);
    }
    waiting.push(feed.firstElementChild);
    const atTop = feed.getBoundingClientRect().top >= 0;
    const inUse = feed.contains(document.activeElement) || !getSelection().isCollapsed;
    if (atTop && !inUse && waiting.length === 1) return showWaiting();
    button.textContent = `${waiting.length} new post${waiting.length === 1 ? "" : "s"}`;
    button.hidden = false;
  });

  button.addEventListener("click", () => {
    showWaiting();
    feed.scrollIntoView();
    feed.querySelector("header a")?.focus({ preventScroll: true });
    document.activeElement.matches(":focus-visible") || document.activeElement.blur();
  });
})();
