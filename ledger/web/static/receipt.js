// A phone keeps a receipt, and takes a newer one only after asking whether the log continues it.
import { $, ask, kept, own, make, page, serially } from "/static/net.js";

// Before format 3, a phone kept one receipt for each name.
const older = kept(`receipt ${page.name.toLowerCase()}`, null).get();
const memory = own("receipt", older?.receipt?.startsWith(page.campaign) ? older : { receipt: null, broken: null, news: [] });
let present;
let checked = false; // Until then, a kept notice may hold words that have been withdrawn.

const update = (change) => {
  memory.set({ ...memory.get(), ...change });
  draw();
};

const check = serially(async () => {
  const { receipt, events = [] } = memory.get();
  if (receipt && receipt !== present) {
    const since = await ask(`/api/since?receipt=${encodeURIComponent(receipt)}&kept=${events}`);
    const now = memory.get();
    // Another tab may have been first, or the notices dismissed meanwhile.
    if (now.receipt !== receipt || `${now.events ?? []}` !== `${events}`) return void check();
    const broken = now.broken ?? (since.continues ? null : receipt);
    update({ receipt: since.receipt, broken, ...(since.news && { news: since.news, events: since.events, title: since.title }) });
  }
  checked = true;
  update(receipt ? {} : { receipt: present });
});

function notice(sort, title, paragraphs, change) {
  const text = make("div", { tabIndex: 0 }, make("b", {}, title), ...paragraphs.map((one) => make("p", {}, one)));
  return make("div", { className: `notice ${sort}` }, text, make("button", { onclick: () => update(change) }, "Dismiss"));
}

function draw() {
  const { broken, title = "Corrected since you last looked" } = memory.get();
  const news = checked ? memory.get().news : [];
  const shown = JSON.stringify([broken, news]);
  const notices = $("#notices");
  if (notices.dataset.shown === shown) return;
  notices.dataset.shown = shown;
  notices.replaceChildren();
  if (broken) {
    const why = "Events that it saw are gone or changed, as after restoring an older backup. Show the GM its receipt:";
    notices.append(notice("alarm", "The log no longer continues what this phone saw", [why, broken], { broken: null }));
  }
  if (news.length) notices.append(notice("news", title, [...news].reverse(), { news: [], events: [] }));
}

document.addEventListener("pushed", ({ detail }) => {
  present = detail.receipt;
  // The server says when the story has only been added to, which spares asking.
  if (checked && detail.follows && memory.get().receipt === detail.follows) update({ receipt: present });
  check();
});
addEventListener("storage", draw);
draw();
