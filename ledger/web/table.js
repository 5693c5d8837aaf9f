// Keeps the page up with the log, and moves it through the story. The server renders everything.
const slider = document.getElementById("place");
const now = document.getElementById("now");
const state = document.getElementById("state");
const offline = document.getElementById("offline");
let known = null; // The log's receipt: another log may have the same length.
let loading = false;
let stale = false;

const following = () => slider.value === slider.max;

async function get(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(10000) });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

// One request at a time, so that a slow answer never replaces a newer one.
async function refresh() {
  stale = true;
  now.disabled = following();
  if (loading) return;
  loading = true;
  try {
    while (stale) {
      stale = false;
      const query = following() ? "" : `?place=${slider.value}`;
      state.innerHTML = await (await get(`/state${query}`)).text();
    }
  } catch {
    known = null; // The next poll tries again.
  } finally {
    loading = false;
  }
}

async function poll() {
  try {
    const answer = await get("/head");
    const head = await answer.json();
    offline.hidden = true;
    if (answer.headers.get("ETag") !== known) {
      const wasFollowing = following();
      known = answer.headers.get("ETag");
      slider.max = head.last;
      if (wasFollowing) slider.value = head.last;
      refresh();
    }
  } catch {
    offline.hidden = false;
  }
  setTimeout(poll, 400);
}

slider.addEventListener("input", refresh);
now.addEventListener("click", () => {
  slider.value = slider.max;
  refresh();
});
poll();
