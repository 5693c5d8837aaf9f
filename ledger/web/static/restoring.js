// Restoring one of the ledger's copies, or an uploaded file. What would lose events is asked twice.
import { $, ask } from "/static/net.js";

const box = $("#restoring");
let chosen;

async function restore(force) {
  const [status, anyway] = [$("[role=status]", box), $("[data-force]", box).parentNode];
  const address = `${box.dataset.address}&copy=${encodeURIComponent(chosen.copy ?? "")}${force ? "&force=1" : ""}`;
  [status.textContent, anyway.hidden] = ["Restoring…", true];
  const said = await ask(address, chosen.file ?? {}, 600000).catch(() => ({ error: "The ledger can't be reached just now" }));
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
