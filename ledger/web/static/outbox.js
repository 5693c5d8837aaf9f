// Every entry is kept on the device, under its retry key, until the ledger has answered for it.
import { $, ask, make, own, serially } from "/static/net.js";

const box = own("unsent", []);
const sending = new Set();
const DOUBLE_TAP = 350;
let fading, resting;

export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16)); // randomUUID needs HTTPS.
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// The second half of a double tap must not land on whatever is under the finger by then.
export function rest() {
  document.body.classList.add("resting");
  clearTimeout(resting);
  resting = setTimeout(() => document.body.classList.remove("resting"), DOUBLE_TAP);
}

// The first lines as text, the rest to be opened, and then a button for each piece of advice.
export function withAdvice(lines, advice = []) {
  const buttons = advice.slice(0, 3).map(({ label, onclick, ...data }) => {
    const button = make("button", { type: "button", className: "advice", onclick }, label);
    Object.assign(button.dataset, data);
    return button;
  });
  const [first, more] = lines.length > 5 ? [lines.slice(0, 4), lines.slice(4)] : [lines, []];
  const folded = more.length && make("details", {}, make("summary", {}, `And ${more.length} more`), more.join("\n"));
  return [first.join("\n"), folded, ...buttons].filter(Boolean);
}

// What is to be copied, opened or taken back `stays` until it is closed.
export function toast(lines, refused = false, advice = [], stays = lines.length > 5) {
  const close = stays ? [{ label: "Close", onclick: () => toast([]) }] : [];
  $("#toast").replaceChildren(...withAdvice(lines, [...advice.slice(0, 3 - close.length), ...close]));
  $("#toast").classList.toggle("failed", refused);
  $("#toast").classList.toggle("stays", stays);
  clearTimeout(fading);
  if (!stays) fading = setTimeout(() => $("#toast").replaceChildren(), (advice.length ? 12000 : 2500) + 35 * lines.join().length);
}

export const tell = (reply) => toast(reply.said, !reply.ok, reply.advice, reply.receipt ? true : undefined);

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
  if (reply) tell(reply);
  return reply;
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

async function retry(entry) {
  if (!(await sendAndSay(entry))) toast([`Still not sent: ${entry.label}. The ledger can't be reached.`], true);
}

function discard(entry) {
  const onclick = () => {
    box.set([...box.get(), entry]);
    toast([]);
    rest();
    draw();
  };
  forget(entry);
  toast([`Discarded: ${entry.label}`], false, [{ label: "Bring it back", onclick }], true);
}

function row(entry) {
  const busy = sending.has(entry.key);
  const button = (text, onclick) => make("button", { onclick: () => (rest(), onclick(entry)), disabled: busy }, text);
  return make(
    "li",
    { className: busy ? "notice sending" : "notice unsent" },
    make("p", {}, make("b", {}, busy ? "Sending: " : "Not sent: "), entry.label),
    button("Retry", retry),
    button("Discard", discard),
  );
}

function draw() {
  $("#unsent").replaceChildren(...box.get().map(row));
}

document.addEventListener("pushed", reconcile);
addEventListener("storage", ({ key }) => key?.startsWith("ledger unsent") && draw());
draw();
