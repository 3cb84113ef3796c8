// Keeps the page current by morphing in a fresh copy, and says so when it cannot.

const EVERY_MS = 10_000;
const refresher = document.getElementById("refresher");
const offline = document.getElementById("offline");
let refreshedAt = new Date();

function refresh() {
  if (!document.hidden) htmx.trigger(refresher, "refresh");
}

function complain(why) {
  const since = refreshedAt.toLocaleString("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" });
  offline.textContent = `${why} This page is as it was on ${since}.`;
  offline.hidden = false;
}

refresher.addEventListener("htmx:after:request", (event) => {
  const { status } = event.detail.ctx.response;
  if (status === 200) {
    refreshedAt = new Date();
    offline.hidden = true;
  } else {
    event.preventDefault();
    complain(status === 401 ? "You are signed out: reload to sign in." : `Fleet answered with error ${status}.`);
  }
});
refresher.addEventListener("htmx:error", () => complain("Fleet cannot be reached."));
refresher.addEventListener("htmx:after:swap", () => document.dispatchEvent(new Event("fleet:redraw")));
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, EVERY_MS);
