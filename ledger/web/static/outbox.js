// Every entry is kept on the device, under its retry key, until the ledger has stored it, or its
// author has seen why not.
import { $, ask, make, own, serially } from "/static/net.js";

const box = own("unsent", []);
const sending = new Set();
const DOUBLE_TAP = 350;
let fading, resting;
let queue = Promise.resolve();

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
export function withAdvice(lines, advice = [], most = 5) {
  const buttons = advice.slice(0, 3).map(({ label, onclick, ...data }) => {
    const button = make("button", { type: "button", className: "advice", onclick }, label);
    Object.assign(button.dataset, data);
    return button;
  });
  const [first, more] = lines.length > most ? [lines.slice(0, most - 1), lines.slice(most - 1)] : [lines, []];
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
const isWaiting = (entry) => !entry.refusal;
export const waiting = () => box.get().filter(isWaiting);

function keep(entry) {
  const entries = box.get();
  const isThere = entries.some(({ key }) => key === entry.key);
  box.set(isThere ? entries.map((other) => (other.key === entry.key ? entry : other)) : [...entries, entry]);
  draw();
}

function forget(entry) {
  box.set(box.get().filter((other) => other.key !== entry.key));
  draw();
}

// Nobody may be looking at a refusal by the time that it comes, so the entry stays with it.
export const keepRefused = (entry, reply) => keep({ ...entry, refusal: reply.said.join(" ") });

async function post(entry) {
  const reply = await ask("/api/run", { ...asked(entry), key: entry.key }).catch(() => {});
  return reply && { said: [`${reply.error}.`], printed: reply.error, ...reply };
}

// Entries go in the order of their making, as a hit depends on the turn that came before it.
async function sendInOrder(entry) {
  const entries = box.get();
  const place = entries.findIndex(({ key }) => key === entry.key);
  for (const earlier of place < 0 ? [] : entries.slice(0, place).filter(isWaiting)) {
    if (!box.get().some(({ key }) => key === earlier.key)) continue; // Discarded meanwhile.
    const reply = await post(earlier);
    if (!reply) return;
    if (reply.ok) forget(earlier);
    else keepRefused(earlier, reply);
  }
  const reply = await post(entry);
  if (reply) forget(entry);
  return reply;
}

// Gives the ledger's answer, or nothing if the entry is still unsent.
export async function send(entry) {
  if (sending.has(entry.key)) return;
  sending.add(entry.key);
  keep({ ...entry, refusal: undefined });
  const reply = await (queue = queue.then(() => sendInOrder(entry)));
  sending.delete(entry.key);
  draw();
  return reply;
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
  const reply = await sendAndSay(entry);
  if (!reply) toast([`Still not sent: ${entry.label}. The ledger can't be reached.`], true);
  else if (!reply.ok) keepRefused(entry, reply);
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
    make("p", {}, make("b", {}, busy ? "Sending: " : entry.refusal ? "Refused: " : "Not sent: "), entry.label, entry.refusal ? make("small", {}, ` ${entry.refusal}`) : ""),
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
