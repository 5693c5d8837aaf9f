// Every entry is kept on the device, under its retry key, until the ledger has answered for it.
import { $, ask, kept, make, page, serially } from "/static/net.js";

const box = kept(`unsent ${page.campaign} ${document.body.classList[1]} ${page.name}`, []);
const sending = new Set();
let fading;

export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16)); // randomUUID needs HTTPS.
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function toast(lines, refused = false) {
  const shown = lines.length > 5 ? [...lines.slice(0, 4), `And ${lines.length - 4} more.`] : lines;
  $("#toast").textContent = shown.join("\n");
  $("#toast").classList.toggle("failed", refused);
  clearTimeout(fading);
  fading = setTimeout(() => $("#toast").replaceChildren(), 2500 + 35 * shown.join().length);
}

export const waiting = (line) => box.get().find((entry) => `${entry.line}` === `${line}`);

function forget(entry) {
  box.set(box.get().filter((other) => other.key !== entry.key));
  draw();
}

// Gives the ledger's answer, or nothing if the entry is still unsent.
export async function send(entry) {
  if (sending.has(entry.key)) return;
  sending.add(entry.key);
  if (!box.get().some((other) => other.key === entry.key)) box.set([...box.get(), entry]);
  draw();
  const reply = await ask("/api/run", { line: entry.line, key: entry.key }).catch(() => {});
  sending.delete(entry.key);
  if (!reply) return draw();
  forget(entry);
  return { said: [`${reply.error}.`], printed: reply.error, ...reply };
}

export async function sendAndSay(entry) {
  const reply = await send(entry);
  if (reply) toast(reply.said, !reply.ok);
}

// An entry whose answer was lost may be in the log, and must not be offered for discarding.
const reconcile = serially(async () => {
  for (const entry of box.get().filter(({ key }) => !sending.has(key))) {
    if ((await ask(`/api/stored?key=${entry.key}`)).stored) {
      forget(entry);
      toast([`It was stored after all: ${entry.label}`]);
    }
  }
});

function row(entry) {
  const busy = sending.has(entry.key);
  const button = (text, onclick) => make("button", { onclick, disabled: busy }, text);
  return make(
    "li",
    { className: busy ? "notice sending" : "notice unsent" },
    make("p", {}, make("b", {}, busy ? "Sending: " : "Not sent: "), entry.label),
    button("Retry", () => sendAndSay(entry)),
    button("Discard", () => forget(entry)),
  );
}

function draw() {
  $("#unsent").replaceChildren(...box.get().map(row));
}

document.addEventListener("pushed", reconcile);
addEventListener("storage", ({ key }) => key?.startsWith("ledger unsent") && draw());
draw();
