// Between a form and the values of its command. It knows no command: the server names each field.
import { $, $$, make } from "/static/net.js";

// Lists the people in each field that asks for some, and fills in what is known already.
export function fill(form, { people, mine, values }) {
  const offered = (field) => people.filter(({ id }) => !("mine" in field.dataset) || mine.includes(id));
  for (const select of $$("select[data-people]", form)) {
    const { was } = select.dataset;
    select.append(...offered(select).map(({ id, name }) => new Option(name, id)));
    if (was && !people.some(({ id }) => id === was)) select.append(new Option("As it is", was));
    if (was) select.value = was;
  }
  for (const list of $$("fieldset[data-name]", form)) {
    const { name, sort: type } = list.dataset;
    const choice = (person) => make("label", {}, make("input", { name, type, value: person.id }), make("span", {}, person.name));
    const among = type === "checkbox" && !("mine" in list.dataset) && $(".among", form);
    if (type === "number") list.append(...scores(name, offered(list), "mine" in list.dataset));
    else list.append(...offered(list).map((person) => (among ? paired(choice(person), person, among.dataset) : choice(person))));
    if (!among) $(".among", form)?.remove();
  }
  for (const field of form.elements) {
    const given = [values[field.name] ?? []].flat();
    if (!given.length || field.dataset.of) continue;
    if (isTicked(field)) field.checked = given.includes(field.value);
    else field.value = given.join(" ");
    // What is filled in for the user must be in their sight.
    if (field.type !== "hidden" && given.join("")) field.closest("details")?.setAttribute("open", "");
  }
  markPicks(form);
}

// A form that changes someone opens with what they have now, and sends only what differs.
export function showPresent(form, people) {
  const chosen = $$("[name=who]:checked", form);
  const { sheet } = (chosen.length === 1 && people.find(({ id }) => id === chosen[0].value)) || {};
  for (const name in people[0]?.sheet) {
    if (form.elements[name]) form.elements[name].value = form.elements[name].dataset.was = sheet?.[name] ?? "";
  }
  markPicks(form);
}

function picked(button) {
  const { value } = button.form.elements[button.parentNode.dataset.for];
  return button.closest(".words") ? (value.match(/[^\s,]+/g) ?? []).filter((word) => word !== "none") : [value];
}

// A chip puts its word in the field, or takes it out again.
export function pick(button) {
  const field = button.form.elements[button.parentNode.dataset.for];
  const { pick: word } = button.dataset;
  const others = button.closest(".words") ? picked(button).filter((one) => one !== word) : [];
  field.value = (picked(button).includes(word) ? others : [...others, word]).join(",");
  markPicks(button.form);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function markPicks(form) {
  for (const button of $$("[data-pick]", form)) {
    button.setAttribute("aria-pressed", picked(button).includes(button.dataset.pick));
  }
  for (const list of $$(".listed", form)) $("summary span", list).textContent = picked($("button", list)).join(", ");
}

// Beside a target, a second tick, as for those who saved. It makes them a target too.
function paired(chip, person, { name, label, sign }) {
  const target = $("input", chip);
  const tick = make("input", { name, type: "checkbox", value: person.id, ariaLabel: `${label}: ${person.name}` });
  tick.addEventListener("input", () => (target.checked ||= tick.checked));
  target.addEventListener("input", () => (tick.checked &&= target.checked));
  return make("div", { className: "pair" }, chip, make("label", {}, tick, make("span", {}, sign)));
}

// A box for each character, or group of like extras, with the number that they have now.
function scores(name, people, own) {
  const groups = new Map();
  for (const person of people.filter(({ group, score }) => group && !(own && score))) {
    groups.set(`${person.group}`, [...(groups.get(`${person.group}`) ?? []), person]);
  }
  return [...groups.values()].map((some) => {
    const [{ score, group, name: only }] = some;
    const title = (some.length > 1 ? `${group[0]} × ${some.length}` : only) + (group[1] ? " (hidden)" : "");
    const box = make("input", { name, value: score, inputMode: "decimal", autocomplete: "off" });
    Object.assign(box.dataset, { of: some.map(({ id }) => id).join(" "), was: score });
    box.addEventListener("focus", () => box.select());
    // A phone's number pad has no letters, and may have no minus.
    const key = (text, label, change) => {
      const onclick = () => {
        box.value = change(box.value);
        box.dispatchEvent(new Event("input", { bubbles: true }));
      };
      return make("button", { type: "button", ariaLabel: `${label}: ${title}`, onclick }, text);
    };
    const signed = (text) => (text.startsWith("-") ? text.slice(1) : `-${text.replace("out", "")}`);
    const label = make("label", {}, box, make("span", {}, title));
    const keys = [group[3] && key("Roll", "Roll", () => group[3]), key("±", "Sign", signed), !own && key("Out", "Out", () => "out")];
    return make("div", {}, label, ...keys.filter(Boolean));
  });
}

const isTicked = (field) => ["checkbox", "radio"].includes(field.type);
const valueOf = (field) => (isTicked(field) && !field.checked ? "" : field.value.trim());

// In an amendment, only what was changed.
const given = (form) => [...form.elements].filter((field) => field.name && !("choice" in field.dataset) && valueOf(field) !== (field.dataset.was ?? ""));

// Where a form has two buttons, `choice` is the one that was tapped. Until then it is the main one.
export function request(form, choice = $(".primary[data-choice]", form)) {
  const values = choice?.name ? { [choice.name]: true } : {};
  for (const field of given(form)) {
    const { name, dataset } = field;
    const value = valueOf(field);
    if (dataset.of) Object.assign((values[name] ??= {}), value && { [dataset.of]: value });
    else if (!value && "changes" in form.dataset) values[name] = ["none"];
    else if (!value) (values.unset ??= []).push(name);
    else if ("pair" in dataset) values[value.split("=")[0]] = value.split("=")[1];
    else (values[name] ??= []).push(...("several" in dataset ? value.split(/[\s,]+/) : [value]));
  }
  return { command: form.dataset.command, values };
}

// Whether there is enough to ask what it would do.
export function isReady(form) {
  const fields = given(form);
  const chosen = $$("fieldset[data-required]", form).every((list) => fields.some((f) => list.contains(f)));
  const numbered = !$(".keypad", form) || $(".keypad input", form).value || $("details", form)?.open;
  const changed = !$("[data-was]", form) || fields.some((f) => !["event", "who", "reason", "whole"].includes(f.name) || f.dataset.of);
  const begun = !("wanting" in form.dataset) || form.dataset.typed;
  return chosen && numbered && changed && begun && !$(":invalid", form);
}

// The entry as it was tapped in, for the list of those that are unsent.
export function label(form) {
  const rank = (field) => (field.closest("fieldset") ? 0 : "argument" in field.dataset ? 1 : 2);
  const said = given(form).sort((a, b) => rank(a) - rank(b)).map((field) => {
    const name = field.ariaLabel ?? field.labels?.[0]?.textContent.trim();
    const value = field.selectedOptions?.[0].text ?? valueOf(field);
    if (field.dataset.of) return `${name} ${value}`;
    if (rank(field) < 2) return isTicked(field) ? name : value;
    return `${field.name.replaceAll("_", " ")} ${isTicked(field) ? "" : value}`.trim();
  });
  return [form.dataset.label, ...said].join(" · ");
}
