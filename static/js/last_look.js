// Remembers when this browser last looked at Fleet before its present visit.

const NEW_VISIT_MS = 30 * 60_000;

function note() {
  if (document.hidden) return;
  if (Date.now() - localStorage.lookedAt > NEW_VISIT_MS) localStorage.lastLook = localStorage.lookedAt;
  localStorage.lookedAt = Date.now();
  const link = document.querySelector("[data-last-look]");
  if (!link || !localStorage.lastLook) return;
  const address = new URL(link.dataset.lastLook, location);
  address.searchParams.set("from", new Date(Number(localStorage.lastLook)).toISOString());
  Object.assign(link, { href: address, hidden: false });
}

document.addEventListener("fleet:redraw", note);
note();
