// Requests, and the little that a page keeps on its device.
const PATIENCE = 10000;
export const page = document.body.dataset;
// A browser's addresses start with its device's own path, which only its cookie goes to.
export const base = page.base ? `/${page.base}` : "";

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

// Strings become text nodes, so users' text stays text.
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function parsed(html) {
  return make("template", { innerHTML: html }).content;
}

// What this page shows is no longer this person's to see, or no longer this campaign.
export function leave() {
  document.body.replaceChildren();
  location.reload();
  return new Promise(() => {});
}

// Throws unless the ledger itself answered. Not AbortSignal.timeout, which Safari 15 lacks.
export async function ask(path, body, patience = PATIENCE) {
  const control = new AbortController();
  const timer = setTimeout(() => control.abort(), patience);
  try {
    const response = await fetch(base + path, {
      method: body ? "POST" : "GET",
      body: body instanceof Blob ? body : body && JSON.stringify(body),
      headers: { "X-Ledger-Era": page.era },
      signal: control.signal,
    });
    if (response.status === 401) return leave();
    if (response.status === 429 || response.status >= 500) throw new Error(response.statusText);
    return await (path.startsWith("/api/") ? response.json() : response.text());
  } finally {
    clearTimeout(timer);
  }
}

// Shared by the device's tabs. Where storage is refused or full, it lasts as long as the page.
export function kept(name, initial) {
  const key = `ledger ${name}`;
  let unsaved;
  return {
    get() {
      try {
        return unsaved ?? JSON.parse(localStorage.getItem(key)) ?? initial;
      } catch {
        return initial;
      }
    },
    set(value) {
      try {
        localStorage.setItem(key, JSON.stringify(value));
        unsaved = undefined;
      } catch {
        unsaved = value;
      }
    },
  };
}

// The same, for this person in this campaign. It follows a player who has been renamed.
export function own(what, initial) {
  const named = (name) => kept(`${what} ${page.campaign} ${document.body.classList[1]} ${name}`, initial);
  const [mine, last] = [named(page.name), kept(`name ${what} ${base}`, page.name)];
  if (last.get() !== page.name) mine.set(named(last.get()).get());
  last.set(page.name);
  return mine;
}

// The tables that this browser has been let in to, by their paths, latest first.
export const tables = kept("tables", []);

// Calls made while it runs become one more run, so a slow answer never replaces a newer one.
export function serially(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work().catch(() => new Promise((done) => setTimeout(done, 1000, (again = true))));
    }
    running = false;
  };
}
