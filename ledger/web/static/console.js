// The GM's command line.
import { $, ask, make, serially } from "/static/net.js";
import { newKey, send } from "/static/outbox.js";

const entered = [];
let back = 0;

const offer = serially(async () => {
  const form = $("form[data-console]");
  if (!form) return;
  const input = form.elements.line;
  const line = input.value;
  const { offers } = await ask(`/api/complete?line=${encodeURIComponent(line.slice(0, 1000))}`);
  const choose = (spelling) => () => {
    const inQuotes = line.split('"').length % 2 === 0;
    input.value = `${line.replace(inQuotes ? /"[^"]*$/ : /\S*$/, "")}${spelling} `;
    input.focus();
    offer();
  };
  const button = ([text, spelling]) => make("button", { type: "button", onclick: choose(spelling) }, text);
  if (input.value === line) $(".offers", form).replaceChildren(...(line ? offers : []).map(button));
});

const inConsole = (type, listener) =>
  $("#sheet").addEventListener(type, (event) => {
    const form = event.target.closest("form[data-console]");
    if (form) listener(event, form, form.elements.line);
  });

inConsole("input", offer);
inConsole("keydown", (event, form, input) => {
  const offers = $(".offers", form).children;
  if (event.target !== input) return;
  if (event.key === "Tab" && !event.shiftKey && offers.length === 1) offers[0].click();
  else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    back = Math.max(0, Math.min(entered.length, back + (event.key === "ArrowUp" ? 1 : -1)));
    input.value = entered[entered.length - back] ?? "";
  } else return;
  event.preventDefault();
});
inConsole("submit", async (event, form, input) => {
  const line = input.value;
  const answer = make("span", {}, "…");
  const log = $("pre", form);
  entered.push(line);
  back = 0;
  input.value = "";
  $(".offers", form).replaceChildren();
  log.append(make("b", {}, `\n\n› ${line}\n`), answer);
  const reply = await send({ key: newKey(), line, label: line });
  answer.textContent = reply?.printed ?? "Not sent. It waits behind this sheet, to retry or discard.";
  answer.className = reply?.ok ? "" : "refused";
  log.scrollTop = log.scrollHeight;
});
