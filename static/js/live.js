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
  let handled = lists.arrived;
  let debating = null;

  // One at a time, so that none is applied to a list that is about to be replaced.
  async function handle(message) {
    if (message.kind === "debate") return gatherDebates();
    if (message.kind === "stale") await lists.reread().catch(() => (document.getElementById("stale").hidden = false));
    fire(`live-${message.kind}`, message);
    if (message.kind === "stimulus") fire(`live-stimulus-${message.stimulus}`, message);
  }

  // Every session may move a stance. htmx's `throttle` would drop the last move, and its `delay` might never end.
  function gatherDebates() {
    debating ??= setTimeout(() => {
      debating = null;
      fire("live-debate", {});
    }, 2000);
  }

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
      handled = handled.then(() => handle(message));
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
    for (const kind of ["queue", "status", "news", "anchor", "payment", "debate"]) fire(`live-${kind}`, {});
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

  on("hidden", ({ post, hidden, text, thread_html }) => {
    lists.steadily(() => {
      for (const words of all(`[data-post="${post}"] .text, [data-quotes="${post}"]`)) {
        words.textContent = hidden ? "This post is hidden." : text;
        words.classList.toggle("muted", hidden);
      }
      // A thread drew these while it was hidden, without its counts and links.
      for (const card of hidden ? [] : all(`[data-post="${post}"][data-withheld]`)) {
        card.insertAdjacentHTML("afterend", thread_html);
        const restored = card.nextElementSibling;
        restored.className = card.className;
        card.remove();
        htmx.process(restored);
      }
    });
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

  function isMissing(post) {
    const { enclave, author, debate, minLevel, noReplies, outside } = feed.dataset;
    if (enclave && Number(enclave) !== post.enclave) return false;
    if (author && !author.split(" ").includes(String(post.author))) return false;
    if (outside && (outside === "only") !== post.outside) return false;
    if (debate && Number(debate) !== post.debate) return false;
    if (post.level < Number(minLevel) || (post.parent && noReplies !== undefined)) return false;
    return !feed.querySelector(`[data-post="${post.id}"]`);
  }

  on("stale", () => {
    waiting.length = 0;
    button.hidden = true;
  });

  on("hidden", (post) => {
    if (post.hidden || !isMissing(post)) return;
    const older = [...feed.children].find((card) => Number(card.dataset.post) < post.id);
    if (!older && feed.querySelector(".more")) return; // its place is in a part not yet loaded
    lists.steadily(() => {
      feed.querySelector(".empty")?.remove();
      older ? older.insertAdjacentHTML("beforebegin", post.html) : feed.insertAdjacentHTML("beforeend", post.html);
    });
    htmx.process(feed);
  });

  on("post", (post) => {
    if (!isMissing(post)) return;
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
