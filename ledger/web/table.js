// Keeps the page up with the log, and moves it through the story. The server renders everything.
const slider = document.getElementById("place");
const now = document.getElementById("now");
const state = document.getElementById("state");
const offline = document.getElementById("offline");
let known = Number(state.dataset.known);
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
    known = 0; // The next poll tries again.
  } finally {
    loading = false;
  }
}

async function poll() {
  try {
    const head = await (await get("/head")).json();
    offline.hidden = true;
    if (head.known !== known) {
      const wasFollowing = following();
      known = head.known;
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
