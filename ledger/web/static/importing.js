// Each change of a choice sends the file again, to show what it would do. Only Import records it.
import { $, ask, make, serially } from "/static/net.js";
import { newKey } from "/static/outbox.js";

const [form, shown] = [$("#import"), $("#imported")];
let file, key;

const send = serially(async () => {
  const sent = new URLSearchParams([...new FormData(form), ["file", file.name], ["key", key ?? ""]]);
  const [sentFile, said] = [file, await ask(`/api/import?${sent}`, file, 600000).catch(() => ({ error: "The ledger can't be reached. Try again" }))];
  if (sentFile !== file) return;
  if (said.html) shown.innerHTML = said.html;
  else shown.prepend(make("p", { className: "said refused" }, `${said.error}.`));
  if (said.html && !form.elements.what.value) form.elements.what.value = $("[data-what]", shown).dataset.what;
  if (!said.html && key) $("[data-import]", shown).disabled = false;
});

function preview() {
  key = undefined;
  $("[data-import]", shown)?.setAttribute("disabled", "");
  if (file) send();
}

form?.addEventListener("submit", (event) => event.preventDefault());
form?.addEventListener("change", async ({ target }) => {
  if (target.type === "file" && target.files[0]) {
    const wasUsed = Boolean(file);
    // A copy, so that what is imported is what was shown.
    file = new File([await target.files[0].arrayBuffer()], target.files[0].name);
    target.value = "";
    shown.replaceChildren(make("p", { className: "said" }, `Reading ${file.name}…`));
    // What the last file held says nothing about this one.
    if (wasUsed) for (const choice of form.elements.what) choice.checked = false;
  }
  preview();
});
form?.addEventListener("click", ({ target }) => {
  if (target.dataset.offer) {
    for (const [name, value] of Object.entries(JSON.parse(target.dataset.offer))) form.elements[name].value = value;
    preview();
  } else if ("import" in target.dataset) {
    [target.disabled, key] = [true, key ?? newKey()];
    send();
  }
});
// A file may have been chosen before this script arrived.
if (form) $("[type=file]", form).dispatchEvent(new Event("change", { bubbles: true }));
