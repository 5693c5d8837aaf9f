// Before the table: following a link, finding one's way back, and choosing a campaign.
import { $, ask, make, page, tables } from "/static/net.js";

const UNREACHABLE = "The ledger can't be reached. Check the Wi-Fi, and try again.";
const HANDOVER = 3 * 3600 * 1000;
const arrival = () => ({ https: location.protocol === "https:", paths: tables.get().map(({ base }) => base.slice(3)) });
const [, here = "", rest] = location.pathname.match(/^(\/t\/[^/]+)?(.*)/);

// Replacing the address takes a link's token out of sight, and out of the Back button.
function enter({ path, handover }, address = "/") {
  const base = `/t/${path}`;
  tables.set([{ base, handover, until: handover && Date.now() + HANDOVER }, ...tables.get().filter((one) => one.base !== base)]);
  location.replace(`${base}${address}${handover && `#in=${handover}`}`);
  if (base === here && handover) location.reload();
}

async function join(token, handover) {
  const headers = token ? { Authorization: `Bearer ${encodeURIComponent(token)}` } : {};
  const said = await (await fetch("/api/join", { method: "POST", headers, body: JSON.stringify({ ...arrival(), handover }) })).json();
  if (said.ok) enter(said, token ? "/" : rest + location.search);
  return said;
}

async function follow() {
  try {
    const said = await join(location.hash.slice(1) || "none");
    if (!said.ok) [$("h1").textContent, $("#hint").textContent] = [said.error, said.hint];
  } catch {
    $("#hint").textContent = UNREACHABLE;
    setTimeout(follow, 2000);
  }
}

async function findTheWay() {
  const handover = location.hash.match(/^#in=(.+)/)?.[1];
  if (handover && (await join("", handover)).ok) return;
  const others = tables.get().filter(({ base }) => base !== here);
  if (page.shut === "for good") tables.set(others);
  const known = others.filter(({ title }) => title);
  if (!here && known.length === 1) return location.replace(known[0].base + rest + location.search);
  if (!here && known.length) [$("h1").textContent, $("#hint").textContent] = ["Your tables", ""];
  $("#tables").append(...known.map(({ base, title }) => make("a", { className: "button", href: base + (here ? "/" : rest + location.search) }, title)));
}

async function choose(button, choice) {
  button.disabled = true;
  const said = await ask("/api/start", { ...arrival(), ...choice }).catch(() => {});
  if (said?.ok) return enter(said);
  $("#hint").textContent = said ? `${said.error}.` : UNREACHABLE;
  button.disabled = false;
}

$("#start")?.addEventListener("submit", (event) => {
  event.preventDefault();
  choose($("button", event.target), Object.fromEntries(new FormData(event.target)));
});
document.addEventListener("click", ({ target }) => target.dataset.campaign && choose(target, { campaign: target.dataset.campaign }));

if (location.pathname === "/join") {
  addEventListener("hashchange", follow);
  follow();
} else if ("shut" in page) findTheWay();
else if (here) $("#tables")?.append(make("a", { className: "button", href: `${here}/` }, "The table"));
