// Small behaviours that any page may ask for through data attributes.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const redraw = () => document.dispatchEvent(new Event("fleet:redraw"));
prefersDark.addEventListener("change", redraw);

function switchTheme() {
  const root = document.documentElement;
  const current = root.dataset.theme ?? (prefersDark.matches ? "dark" : "light");
  root.dataset.theme = localStorage.theme = current === "dark" ? "light" : "dark";
  redraw();
}

async function textToCopy({ copy, copyFrom }) {
  if (!copyFrom) return copy;
  const reply = await fetch(copyFrom, { redirect: "error" });
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.text();
}

async function copy(button) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    const text = await textToCopy(button.dataset);
    // Browsers offer the clipboard only over HTTPS and on loopback.
    if (!navigator.clipboard) return prompt("Copy this:", text);
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Could not copy";
  }
  setTimeout(() => (button.textContent = label), 2000);
}

function showFieldsOfKind() {
  for (const part of document.querySelectorAll("[data-kind]")) {
    part.hidden = part.dataset.kind !== part.closest("form").elements.kind.value;
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy], [data-copy-from]")) copy(target);
  if (target.matches("[data-switch-theme]")) switchTheme();
  if (target.matches("[data-print]")) print();
});

document.addEventListener("change", showFieldsOfKind);
showFieldsOfKind();

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
