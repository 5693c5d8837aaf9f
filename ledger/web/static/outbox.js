// Every entry is kept on the device, under its retry key, until the ledger has answered for it.
import { $, ask, make, own, serially } from "/static/net.js";

const box = own("unsent", []);
const sending = new Set();
let fading;

export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16)); // randomUUID needs HTTPS.
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// The lines as text, and then a button for each piece of advice.
export function withAdvice(lines, advice = []) {
  const buttons = advice.slice(0, 3).map(({ label, ...data }) => {
    const button = make("button", { type: "button", className: "advice" }, label);
    Object.assign(button.dataset, data);
    return button;
  });
  return [lines.join("\n"), ...buttons].filter(Boolean);
}

export function toast(lines, refused = false, advice = []) {
  const shown = lines.length > 5 ? [...lines.slice(0, 4), `And ${lines.length - 4} more.`] : lines;
  $("#toast").replaceChildren(...withAdvice(shown, advice));
  $("#toast").classList.toggle("failed", refused);
  clearTimeout(fading);
  fading = setTimeout(() => $("#toast").replaceChildren(), (advice.length ? 12000 : 2500) + 35 * shown.join().length);
}

const asked = ({ line, command, values }) => ({ line, command, values });
const same = (one, other) => JSON.stringify(asked(one)) === JSON.stringify(asked(other));
export const waiting = (request) => box.get().find((entry) => same(entry, request));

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
  const reply = await ask("/api/run", { ...asked(entry), key: entry.key }).catch(() => {});
  sending.delete(entry.key);
  if (!reply) return draw();
  forget(entry);
  return { said: [`${reply.error}.`], printed: reply.error, ...reply };
}

export async function sendAndSay(entry) {
  const reply = await send(entry);
  if (reply) toast(reply.said, !reply.ok, reply.advice);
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
