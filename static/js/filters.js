// A filter applies as soon as it is chosen.

// On a closed list each arrow or letter is a change, and applying that would reload the page
// before the second option could be reached. Such a choice waits for Enter, or for leaving the list.
let stepping = false;
let waiting = null;

function noteKey(event) {
  if (event.key === "Enter" && event.target === waiting) {
    event.preventDefault();
    apply(waiting);
  }
  stepping = event.key !== "Enter";
  setTimeout(() => (stepping = false));
}

function apply(select) {
  waiting = null;
  select.form.requestSubmit();
}

document.addEventListener("keydown", noteKey);
document.addEventListener("keypress", noteKey);
document.addEventListener("change", ({ target }) => {
  if (!target.matches(".filters select")) return;
  if (stepping) waiting = target;
  else apply(target);
});
document.addEventListener("focusout", ({ target }) => {
  if (target === waiting) apply(target);
});

// Blank filters stay out of the address, so that it is fit to share.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
}, true);
