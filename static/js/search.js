// The search box: "/" or Ctrl-K to reach it, arrows to choose, Escape to leave.

const box = document.getElementById("search");
const input = box.querySelector("input");

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea, select");
  if ((event.key === "/" && !typing) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
    event.preventDefault();
    input.focus();
    input.select();
  }
});

box.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [input, ...box.querySelectorAll("a")];
  stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
});

// Safari does not focus a link that is clicked, and the list would close under the pointer.
box.querySelector("#hits").addEventListener("mousedown", (event) => event.preventDefault());
