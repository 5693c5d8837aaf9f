// Restoring one of the ledger's copies or an uploaded file, and renaming or removing a campaign.
// What would lose events is asked twice.
import { $, ask, base, leave } from "/static/net.js";

const box = $("#restoring");
const UNREACHABLE = { error: "The ledger can't be reached just now" };
let chosen;

async function restore(force) {
  const [status, anyway] = [$("[role=status]", box), $("[data-force]", box).parentNode];
  const address = `${box.dataset.address}&copy=${encodeURIComponent(chosen.copy ?? "")}${force ? "&force=1" : ""}`;
  [status.textContent, anyway.hidden] = ["Restoring…", true];
  const said = await ask(address, chosen.file ?? {}, 600000).catch(() => UNREACHABLE);
  const loss = said.dropped ? " If you restore it anyway, the present log is kept in a file beside the database." : "";
  [status.textContent, anyway.hidden] = [said.ok ? said.said : `${said.error}.${loss}`, !said.dropped];
  status.classList.toggle("refused", !said.ok);
  status.scrollIntoView({ block: "center" });
  if (said.ok && $("#start")) setTimeout(() => location.reload(), 1500);
}

box?.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.copy) chosen = { copy: dataset.copy };
  if (dataset.copy || "force" in dataset) restore("force" in dataset);
});
box?.addEventListener("change", ({ target }) => {
  chosen = { file: target.files[0] };
  target.value = "";
  if (chosen.file) restore(false);
});

const renaming = $("#renaming");
renaming?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const values = { name: renaming.elements.name.value };
  const reply = await ask("/api/run", { command: "campaign rename", values }).catch(() => UNREACHABLE);
  if (reply.ok) location.reload();
  else $("[role=status]", renaming).textContent = reply.said ?? `${reply.error}.`;
});
renaming?.addEventListener("click", async ({ target: { dataset } }) => {
  if (!dataset.remove || !confirm(`Remove “${dataset.remove}”? An export of it is kept, but everyone's links will stop working.`)) return;
  dispatchEvent(new Event("leaving")); // Or the table would close this page before it has the answer.
  const reply = await ask("/api/remove", { https: location.protocol === "https:" }, 600000).catch(() => UNREACHABLE);
  alert(reply.said ?? `${reply.error}.`);
  if (reply.path) location.replace(`${base.replace(/[^/]+$/, reply.path)}/`);
  else leave();
});
