// Before the table: following a link, and starting a campaign.
import { $, ask } from "/static/net.js";

const UNREACHABLE = "The ledger can't be reached. Check the Wi-Fi, and try again.";

async function join() {
  if (location.pathname !== "/join") return;
  try {
    const response = await fetch(`/api/join?scheme=${location.protocol}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${encodeURIComponent(location.hash.slice(1))}` },
    });
    // Replacing the address takes the token out of sight, and out of the Back button.
    if (response.ok) return location.replace("/");
    const said = await response.json();
    $("h1").textContent = said.error;
    $("#hint").textContent = said.hint;
  } catch {
    $("#hint").textContent = UNREACHABLE;
    setTimeout(join, 2000);
  }
}

$("#start")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = Object.assign($("button", event.target), { disabled: true });
  const said = await ask("/api/start", Object.fromEntries(new FormData(event.target))).catch(() => {});
  if (said?.ok) return location.reload();
  $("#hint").textContent = said ? `${said.error}.` : UNREACHABLE;
  button.disabled = false;
});
addEventListener("hashchange", join);
join();
