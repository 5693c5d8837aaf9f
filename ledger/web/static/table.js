// Keeps a page up with the log, and moves the table through the story. The server renders it all.
import { $, $$, base, tables, ask, leave, page, parsed, serially } from "/static/net.js";

const SILENCE = 12000; // The server sends a sign of life every five seconds.
const isTable = location.pathname === `${base}/`;
const address = () => location.pathname.slice(base.length) + location.search;
let wanted = address();
let latest; // The last push.
let source, watchdog, dragging, turn;

// Morphing keeps the focus, the scroll, what is unfolded and what is half typed.
function show(parts) {
  const callbacks = {
    beforeNodeMorphed: (old) => !(old.hasAttribute?.("data-keep") || (dragging && old.id === "place")),
    beforeAttributeUpdated: (name) => name !== "open",
  };
  for (const part of parts) {
    const old = document.getElementById(part.id);
    if (old) Idiomorph.morph(old, part, { callbacks });
  }
}

const following = () => isTable && wanted === "/";

const refresh = serially(async () => {
  const asked = wanted;
  if (following() && latest) return show($$("#main, #top", parsed(latest.html)));
  const fetched = parsed(await ask(asked, undefined, 120000));
  const main = $("#main", fetched);
  if (!main || (following() && latest)) return;
  const here = main.dataset.here;
  show([main, ...$$("#top", fetched)]);
  // The address names an event, which no correction moves, and never a slider's place.
  if (here && asked === wanted && !dragging) history.replaceState(null, "", base + (wanted = here));
  if (following() && latest) refresh();
});

function go(to) {
  if (to !== address()) history.pushState(null, "", base + to);
  wanted = to;
  refresh();
}

function setOnline(online) {
  document.body.classList.toggle("is-offline", !online);
  clearTimeout(watchdog);
  watchdog = setTimeout(online ? lost : connect, online ? SILENCE : 1000);
}

function lost() {
  source?.close();
  setOnline(false);
  // A stream doesn't tell why it failed. If we are shut out, this leaves the page.
  ask("/api/here").catch(() => {});
}

// A player's page stays on their own character.
function followTheTurn() {
  const card = following() && $(document.body.classList.contains("player") ? ".own.turn" : ".fighter.turn");
  if (card && card.id !== turn) card.scrollIntoView({ block: "nearest" });
  turn = card?.id;
}

function connect() {
  source?.close();
  clearTimeout(watchdog);
  // A browser has six connections for all its tabs, so one out of sight gives its own back.
  if (document.hidden) return;
  watchdog = setTimeout(lost, SILENCE);
  source = new EventSource(`${base}/events${isTable ? "?table" : ""}`);
  source.onerror = lost;
  source.addEventListener("beat", () => setOnline(true));
  source.onmessage = ({ data }) => {
    latest = JSON.parse(data);
    if (latest.era !== page.era) return leave();
    setOnline(true);
    show($$(following() ? "[data-live]" : "[data-live]:not(#main, #top)", parsed(latest.html)));
    followTheTurn();
    if (!following() && latest.stamp !== page.stamp) refresh();
    page.stamp = latest.stamp;
    document.dispatchEvent(new CustomEvent("pushed", { detail: latest }));
  };
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-go][aria-disabled=false]");
  if (button) go(button.dataset.go);
});
document.addEventListener("input", ({ target }) => {
  if (target.id !== "place") return;
  if (!dragging) history.pushState(null, "", base + address());
  dragging = true;
  wanted = `/?near=${target.value}`;
  refresh();
});
for (const type of ["change", "pointerup", "touchend"]) {
  document.addEventListener(type, () => {
    if (!dragging) return;
    dragging = false;
    refresh();
  });
}
document.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: "#previous", ArrowDown: "#previous", ArrowRight: "#following", ArrowUp: "#following" };
  if (event.target.id !== "place" || !way[event.key] || event.altKey) return;
  event.preventDefault();
  $(way[event.key]).click();
});
addEventListener("popstate", () => {
  if (wanted === address()) return;
  wanted = address();
  refresh();
});
addEventListener("leaving", () => {
  source?.close();
  clearTimeout(watchdog);
});
addEventListener("offline", lost);
addEventListener("online", connect);
addEventListener("pageshow", (event) => event.persisted && connect());
document.addEventListener("visibilitychange", connect);

connect();

if (base) {
  const { handover, until } = tables.get().find((one) => one.base === base) ?? {};
  const title = `${page.title}: ${page.name ? (document.body.classList[1] === "gm" ? "the GM's screen" : page.name) : "watching"}`;
  tables.set([{ base, title, handover, until }, ...tables.get().filter((one) => one.base !== base)]);
  // A QR scanner's "open in browser" takes only the address along, so for a while that lets one
  // other browser in. The GM's addresses get shared, so there only the first page has it.
  if (Date.now() < until && !location.hash && document.body.classList[1] !== "gm") history.replaceState(null, "", `#in=${handover}`);
}

// A part that is slow to make comes after the rest of its page, and only once.
for (const part of $$("[data-load]")) {
  ask(part.dataset.load, undefined, 120000).then((html) => {
    part.replaceChildren(...($(`#${part.id}`, parsed(html)) ?? part).childNodes);
    showLatest();
  }, () => {});
}
const showLatest = () => $$(".picture").forEach((picture) => (picture.scrollLeft = picture.scrollWidth));
showLatest();
