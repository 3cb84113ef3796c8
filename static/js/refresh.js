// Keeps the page current by morphing in a fresh copy, and says so when it cannot.

const EVERY_MS = 10_000;
const refresher = document.getElementById("refresher");
const offline = document.getElementById("offline");
let refreshedAt = new Date();

function refresh() {
  // A refresh would undo a selection that someone is about to copy.
  if (!document.hidden && getSelection().isCollapsed) htmx.trigger(refresher, "refresh");
}

function complain(why) {
  offline.textContent = `${why} This page is as it was at ${refreshedAt.toLocaleTimeString()}.`;
  offline.hidden = false;
}

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `fleet_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

if (refresher) {
  refresher.addEventListener("htmx:after:request", (event) => {
    const { status } = event.detail.ctx.response;
    if (status === 200) {
      refreshedAt = new Date();
      offline.hidden = true;
    } else {
      event.preventDefault();
      complain(status === 401 ? "You are signed out." : `Fleet answered with error ${status}.`);
    }
  });
  refresher.addEventListener("htmx:error", () => complain("Fleet cannot be reached."));
  refresher.addEventListener("htmx:after:swap", () => document.dispatchEvent(new Event("fleet:redraw")));
  document.addEventListener("visibilitychange", refresh);
  setInterval(refresh, EVERY_MS);
  // The first page of a visit was written before the server knew the zone.
  if (refresher.dataset.zone !== zone) {
    htmx.process(refresher);
    refresh();
  }
}
