// One square for each node, on a canvas, because ten thousand elements would make the page slow.
import { colour, statusColour } from "./colours.js";

const OUT = new Set(["down", "repairing", "drained"]);
let map;

function cellSize(nodes) {
  return nodes <= 600 ? 18 : nodes <= 3000 ? 12 : nodes <= 15000 ? 8 : 5;
}

function paint(canvas, nodeset, size, columns) {
  const [width, height] = [columns * size, Math.ceil(nodeset.ids.length / columns) * size];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [colours, card, side] = [map.statuses.map(statusColour), colour("card"), size - (size > 8 ? 2 : 1)];
  Object.assign(pen, { strokeStyle: card, lineWidth: side / 5 });
  nodeset.statuses.forEach((status, index) => {
    const [x, y] = [(index % columns) * size, Math.floor(index / columns) * size];
    pen.fillStyle = colours[status];
    pen.fillRect(x, y, side, side);
    // A hole marks an out node for those who cannot go by its colour.
    if (OUT.has(map.statuses[status]) && size > 5) {
      pen.fillStyle = card;
      pen.fillRect(x + side / 3, y + side / 3, side / 3, side / 3);
    } else if (map.statuses[status] === "unknown") {
      pen.stroke(new Path2D(`M${x},${y + side}l${side},${-side}`));
    }
  });
}

function block(holder, nodeset, size, caption) {
  const columns = Math.max(1, Math.floor(holder.clientWidth / size));
  const canvas = Object.assign(document.createElement("canvas"), { role: "img" });
  canvas.ariaLabel = `The nodes of ${nodeset.name}. The links above the map list them.`;
  paint(canvas, nodeset, size, columns);
  const under = (event) => Math.floor(event.offsetY / size) * columns + Math.floor(event.offsetX / size);
  canvas.onmousemove = (event) => {
    const index = under(event);
    const name = nodeset.names[index];
    canvas.title = caption.value = name ? `${name}: ${map.statuses[nodeset.statuses[index]]}` : "";
  };
  canvas.onclick = (event) => {
    const { nodeLink, at } = holder.dataset;
    const id = nodeset.ids[under(event)];
    if (id) location.assign(nodeLink + id + (at && `?${new URLSearchParams({ at })}`));
  };
  return [Object.assign(document.createElement("h3"), { textContent: nodeset.name }), canvas];
}

function draw() {
  const holder = document.getElementById("node-map");
  if (!holder || !map) return;
  const size = cellSize(map.nodesets.reduce((sum, nodeset) => sum + nodeset.ids.length, 0));
  const caption = Object.assign(document.createElement("output"), { value: "Click a node to open it." });
  holder.replaceChildren(...map.nodesets.flatMap((nodeset) => block(holder, nodeset, size, caption)), caption);
}

async function load() {
  const source = document.getElementById("node-map")?.dataset.source;
  // The last map stays when there is no new one. The page's own refresh reports the trouble.
  const reply = source && (await fetch(source, { redirect: "error" }).catch(() => null));
  if (reply?.ok) map = await reply.json();
  draw();
}

document.addEventListener("fleet:redraw", load);
addEventListener("resize", draw);
load();
