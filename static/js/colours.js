// Charts take their colours from the style sheet, so that both themes are defined in one place.

export function colour(variable, className = "") {
  const probe = Object.assign(document.createElement("span"), { className, hidden: true });
  probe.style.color = `var(--${variable})`;
  document.body.append(probe);
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

export const statusColour = (status) => colour("status", `is-${status}`);
