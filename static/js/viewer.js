// Runs before the first paint, so that neither the wrong theme nor the wrong time zone flashes.

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

{
  const cookie = `fleet_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
  const isStored = () => document.cookie.split("; ").includes(cookie);
  const wasStored = isStored();
  document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
  // This page was written before the server knew the zone. Without cookies it never will.
  if (!wasStored && isStored() && "reload" in document.currentScript.dataset) location.reload();
}
