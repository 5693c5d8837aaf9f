// Requests, and the little that a page keeps on its device.
const PATIENCE = 10000;
export const page = document.body.dataset;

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
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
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
