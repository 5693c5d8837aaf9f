// The sheet that a tap opens: its form, the result shown before it is confirmed, and the sending.
import { fill, isReady, pick, showPresent, label, request } from "/static/forms.js";
import { $, $$, base, ask, make, parsed } from "/static/net.js";
import { keepRefused, newKey, rest, send, sendAndSay, tell, toast, waiting, withAdvice } from "/static/outbox.js";

const UNREACHABLE = "The ledger can't be reached just now.";
const sheet = $("#sheet");
const body = $("#sheet-body");
let context = {}; // What the taps so far have chosen: who, before which event, among which people.
let pending;

const table = () => $("#bar").dataset;
const people = () => JSON.parse(context.people ?? table().people);
const offers = () => JSON.parse(table().offers);
const personOf = (id) => people().find((person) => person.id === id);
const nameOf = (id) => personOf(id)?.name ?? "";

// The page lags behind any Next that is still unsent.
function whoseTurn() {
  const passed = waiting().filter(({ command }) => ["next", "round"].includes(command));
  if (passed.some(({ command, values }) => command === "round" || values.who)) return undefined;
  return passed.length ? table().upcoming.split(" ")[passed.length - 1] : table().turn;
}

function say(form, lines, refused = false, advice = []) {
  $("output", form).replaceChildren(...withAdvice(lines, advice, 12));
  $("output", form).classList.toggle("long", lines.join().length > 100);
  $("output", form).classList.toggle("refused", refused);
  $("output", form).classList.toggle("early", !form.dataset.typed); // Nobody has erred yet.
}

function present(content, isForNow = false) {
  $("#in-the-present").hidden = !(isForNow && $("main.past"));
  body.replaceChildren(content);
  toast([]);
  rest();
  if (!sheet.open) sheet.showModal();
  sheet.scrollTop = 0;
}

const open = (id, data) => show(document.getElementById(id).content.cloneNode(true), data, id);

function show(content, { set = "{}", title: called, about, as, number }, id) {
  const [title, form, told] = ["h2", "form", ".about"].map((part) => $(part, content));
  const preset = JSON.parse(set);
  title.textContent = called ?? (title.textContent || nameOf(context.who));
  const said = about ?? context.about;
  if (told && said) told.textContent = said;
  if (context.before) {
    if (id === "sheet:menu") title.textContent = "Insert";
    $$("[data-placeless]", content).forEach((part) => part.remove());
    if (form?.elements.note) askForReason(form);
  } else {
    for (const sort of ["combat", "session"]) if (!table().open?.includes(sort)) $(`[data-form="${sort} end"]`, content)?.remove();
  }
  if ($("[data-why]", content)) dress(content);
  if (form) {
    const who = as ?? context.who;
    const [turn, { mine }] = [whoseTurn(), table()];
    // A player who takes a hit in an ally's turn was hardly hit by that ally.
    const mayAttack = turn && turn !== who && (!as || personOf(turn)?.npc);
    const attacks = form.dataset.command === "hit" && mayAttack && !context.before;
    const by = $("select[data-mine]", form) ? as : attacks ? turn : undefined;
    const values = { who: context.ticked ?? who, duplicate: who, by, before: context.before, ...preset };
    fill(form, { people: people(), mine: mine.split(" "), values });
    if (number && form.dataset.number) carry(form, number);
    if ("changes" in form.dataset) showPresent(form, people());
    // The tap has named the event already, and the text above says which.
    for (const field of $$("input[data-argument]:is([inputmode], [data-several])", form)) {
      if (field.name in preset) field.closest("label").hidden = !(field.required = false);
    }
    for (const list of $$("fieldset[data-mine]", form)) list.hidden = list.elements.length === 1;
    if ("wanting" in form.dataset && Object.keys(preset).some((name) => name !== "who")) form.dataset.typed = true;
    tickCritical(form);
    if ($(".encounters", form)) offerEncounters(form);
    form.dataset.key = newKey();
  }
  present(content, !context.before && (id === "sheet:menu" || "placed" in (form?.dataset ?? {})));
  if (!form) return $("[data-close]", body).focus();
  const typed = $$(".fields input:not([type])[required]", form);
  const first = $("[autofocus]", form) ?? typed.find((field) => field.offsetParent && !field.value);
  (first ?? $("[data-chooses] [name=text]", body) ?? $(".finish button", form)).focus({ preventScroll: true });
  if (form.dataset.command) preview(form);
}

// After a natural 20, the next hit on its target starts as a critical hit, in plain sight.
function tickCritical(form) {
  const { critical } = form.elements;
  if (form.dataset.command !== "hit" || !critical || context.before || critical.dataset.touched) return;
  const targets = $$("[name=who]:checked", form).map(({ value }) => value);
  critical.checked = targets.length === 1 && table().critical.split(" ").includes(targets[0]);
  if (critical.checked) $(".fields", form).prepend(critical.closest("label"));
}

function askForReason(form) {
  const field = form.elements.note.closest("label");
  [field.firstChild.textContent, $("small", field).textContent] = ["Reason", "Why it is entered late."];
  $(".fields", form).append(field);
}

// What was keyed for a hit turns out to be for something else.
function carry(form, number) {
  const field = form.elements[form.dataset.number];
  field.value = number;
  field.closest("details")?.setAttribute("open", "");
  form.dataset.typed = true;
}

// On a character's sheet, the names that are ticked under Who.
function ticked() {
  const some = $("[data-why]", body) ? $$("[name=who]:checked", body).map(({ value }) => value) : [];
  return some.length ? some : undefined;
}

function runner(text, run, values, label) {
  const button = make("button", { type: "button" }, text);
  Object.assign(button.dataset, { run, values: JSON.stringify(values), label });
  return button;
}

// One that last had a duration, an effect or a secret opens its form, where those can be seen.
function conditionChip(values) {
  if (Object.keys(values).length === 1) return runner(values.condition, "condition", values, values.condition);
  for (const key of ["until", "through"]) if (values[key] === "self") values[key] = context.who;
  const button = make("button", { type: "button" }, `${values.condition}…`);
  Object.assign(button.dataset, { form: "condition", set: JSON.stringify(values), about: "Filled in as it was last time." });
  return button;
}

// A character's own sheet: the way to their reasons, their counters, and conditions as switches.
function dress(content) {
  $("[data-why]", content).href = `${base}/why/${context.who}`;
  const own = (what) => JSON.parse($(`[data-who="${context.who}"]`)?.dataset[what] ?? "[]");
  for (const button of $$(".quick [data-does]", content)) button.hidden = !own("can").includes(button.dataset.does);
  const spend = (label, index) => runner(`Spend ${label} (${own("left")[index]})`, "spend", { label }, `Spend ${label}`);
  $(".counters", content).append(...own("counters").map(spend));
  const theirs = own("conditions");
  const others = offers().conditions.filter(({ condition }) => !theirs.includes(condition));
  const buttons = theirs.map((off) => runner(off, "condition", { off }, `No longer ${off}`));
  buttons.push(...others.slice(0, 5).map(conditionChip));
  buttons.forEach((button, index) => button.setAttribute("aria-pressed", index < theirs.length));
  $(".conditions", content).append(...buttons);
}

// A tap on an encounter names the combat after it, which brings its foes in.
function offerEncounters(form) {
  const pick = (title) => ({ target }) => {
    for (const button of buttons) button.setAttribute("aria-pressed", button === target);
    form.elements.name.value = title;
    preview(form);
  };
  const buttons = offers().encounters.map((title) => make("button", { type: "button", onclick: pick(title) }, title));
  $(".encounters", form).append(...buttons);
}

// Once the page has the new fight's foes, it goes to the table, which asks for the initiatives.
function leadOn() {
  if (!sessionStorage.fightFrom || Number(table().known) < Number(sessionStorage.fightFrom)) return;
  if (!$("main.table")) return location.assign(`${base}/`);
  delete sessionStorage.fightFrom;
  if (sheet.open) return;
  context = {};
  open("form:initiative", {});
}

function preview(form) {
  clearTimeout(pending);
  const asked = request(form);
  if (!isReady(form)) return say(form, []);
  $("output", form).classList.add("stale");
  pending = setTimeout(async () => {
    const reply = await ask("/api/run", { ...asked, values: { ...asked.values, dry_run: true } }).catch(() => {});
    if (JSON.stringify(request(form)) !== JSON.stringify(asked) || form.dataset.sent) return;
    $("output", form).classList.remove("stale");
    say(form, reply?.said ?? ["It will be kept here until it can be sent."], reply?.ok === false, reply?.ok ? [] : reply?.advice);
  }, 120);
}

const isResting = () => document.body.classList.contains("resting");

async function confirm(form, button) {
  if (form.dataset.sent) return;
  form.dataset.sent = button.disabled = true;
  const entry = { key: form.dataset.key, ...request(form, button), label: label(form) };
  const reply = await send(entry);
  const showing = sheet.open && form.isConnected;
  if (reply && !reply.ok && showing) {
    delete form.dataset.sent;
    button.disabled = false;
    $("output", form).classList.remove("stale");
    form.dataset.typed = true;
    return say(form, reply.said, true, reply.advice);
  }
  if (reply) tell(reply);
  if (reply && !reply.ok) keepRefused(entry, reply);
  if (showing) sheet.close();
  rest();
  if (form.dataset.command === "combat start" && !context.before && reply?.events) sessionStorage.fightFrom = reply.events.at(-1);
  leadOn();
}

function run({ run, values = "{}", label }) {
  if (isResting()) return;
  if (!sheet.open && $("main.past")) return toast(["This is the past. Tap Now first."], true);
  const who = sheet.open ? (run !== "spend" && ticked()) || [context.who] : [];
  const asked = { command: run, values: { ...JSON.parse(values), ...(sheet.open && { who }) } };
  rest();
  sheet.close();
  sendAndSay({ key: newKey(), ...asked, label: [label, ...who.map(nameOf)].join(" · ") });
}

async function invite(request, form) {
  const reply = await ask("/api/invite", { ...request, origin: location.origin }).catch(() => {});
  const refusal = [reply ? `${reply.error}.` : UNREACHABLE];
  if (!reply?.ok) return form ? say(form, refusal, true) : toast(refusal, true);
  return reply.html ? present(parsed(reply.html)) : sheet.close();
}

// A player disputes an event, and the GM corrects it. A plain dispute needs no network.
async function inspect(number, about) {
  const content = parsed(await ask(`/event/${number}`, undefined, 4000).catch(() => ""));
  context = { people: $(".event", content)?.dataset.people };
  if ($(".event", content)) show(content, {});
  else if (document.body.classList.contains("gm")) toast([UNREACHABLE], true);
  else open("form:dispute", { set: JSON.stringify({ event: number }), about });
}

async function offer(input) {
  const line = encodeURIComponent(`${input.dataset.offers} "${input.value}`);
  const found = await ask(`/api/complete?line=${line}`).catch(() => ({ offers: [] }));
  input.list?.replaceChildren(...found.offers.map(([text]) => new Option(text)));
}

function press(form, key) {
  const input = $(".keypad input", form);
  input.value = key ? (input.value + key).slice(0, input.maxLength) : input.value.slice(0, -1);
  form.dataset.typed = true;
  preview(form);
}

document.addEventListener("click", ({ target }) => {
  if (target === sheet && !isResting() && !$("form[data-typed]", body)) sheet.close();
  const button = target.closest("button");
  const row = target.closest("tr[id]"); // An event in an audit.
  if (row && getSelection().isCollapsed) inspect(row.id.slice(1), `#${row.id.slice(1)} ${$("td p", row).textContent}`);
  if (!button) return;
  const data = button.dataset;
  const number = sheet.open && $(".keypad input", body)?.value;
  if (data.run === "spend" && number) {
    open("form:spend", { set: JSON.stringify({ ...JSON.parse(data.values), units: number }) });
  } else if (data.does && (number || !data.run)) {
    context.ticked = ticked();
    open(`form:${data.does}`, { number });
  } else if (data.sheet || data.form) {
    if (sheet.open) context.ticked ??= ticked();
    else context = { who: data.who };
    if (data.before) Object.assign(context, { before: data.before, about: data.about });
    open(data.sheet ? `sheet:${data.sheet}` : `form:${data.form}`, data);
  } else if (data.run) run(data);
  else if (data.event) inspect(data.event, button.textContent);
  else if (data.invite) invite(JSON.parse(data.invite));
  else if ("key" in data) press(button.form, data.key);
  else if (data.pick) pick(button);
  else if ("close" in data) sheet.close();
});
sheet.addEventListener("input", ({ target, target: { form } }) => {
  if (!form) return;
  if (target.checked && ["all", "off"].includes(target.name)) {
    for (const person of $$(".chips input", form)) person.checked = false; // It stands for names.
  }
  if ("either" in target.dataset) for (const other of $$("[data-either]", form)) if (other !== target) other.value = "";
  if (target.dataset.offers) offer(target);
  if (target.name === "critical") target.dataset.touched = true;
  if (target.name === "who") tickCritical(form);
  if (target.name === "who" && "changes" in form.dataset) showPresent(form, people());
  form.dataset.typed = true;
  if (form.dataset.command) preview(form);
});
// Enter must not choose between two buttons.
sheet.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-chooses] input")) event.preventDefault();
});
sheet.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.dataset.command) confirm(form, event.submitter ?? $(".finish button", form));
  if (form.dataset.invite) {
    invite({ ...JSON.parse(form.dataset.invite), ...Object.fromEntries(new FormData(form)) }, form);
  }
});
sheet.addEventListener("focusin", ({ target }) => {
  if (target.readOnly) target.select();
  if (target.dataset.offers) offer(target);
});
// Someone else's event may change what this one would do.
document.addEventListener("pushed", () => {
  const form = sheet.open && $("form[data-command]:not([data-sent])", body);
  if (form) preview(form);
  leadOn();
});
