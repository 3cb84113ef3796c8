// Draws each figure with Plotly, which is fetched only by pages that have one, after their text.
import { colour, statusColour } from "./colours.js";

const CONFIG = {
  displayModeBar: false,
  doubleClick: false,
  showTips: false,
  showSendToCloud: false,
  plotlyServerURL: "",
};
const touch = matchMedia("(pointer: coarse)");
let loading;

function loadPlotly() {
  return (loading ??= new Promise((onload, onerror) => {
    const src = document.querySelector("[data-plotly]").dataset.plotly;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
}

function coloured(trace) {
  const color = statusColour(trace.meta);
  const pattern = trace.meta === "unknown" ? { shape: "/", size: 5, fgcolor: color, bgcolor: colour("card") } : {};
  if (trace.stackgroup) return { ...trace, fillcolor: color, fillpattern: pattern, line: { ...trace.line, color } };
  const stems = trace.error_y && { error_y: { ...trace.error_y, color } };
  return { ...trace, ...stems, marker: { ...trace.marker, color, pattern } };
}

function themed(layout, width) {
  const axis = { automargin: true, gridcolor: colour("line"), zeroline: false, separatethousands: true, ticklabelstandoff: 5 };
  return {
    // A finger that drags means to scroll the page.
    dragmode: touch.matches ? false : "zoom",
    ...layout,
    width,
    uirevision: "kept",
    shapes: layout.shapes?.map((shape) => ({ ...shape, line: { ...shape.line, color: colour("text") } })),
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("muted") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { l: 4, r: 8, t: 4, b: 4 },
    showlegend: false,
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("text") } },
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
}

function listen(figure, plot) {
  plot.on("plotly_click", ({ points: [point] }) => {
    const link = point.customdata ?? plot.layout.meta?.links[point.pointIndex];
    if (link) location.assign(link);
  });
  plot.on("plotly_relayout", () => plot.classList.toggle("zoomed", !plot.layout.xaxis.autorange));
  figure.addEventListener("change", () => draw(figure));
  figure.addEventListener("click", ({ target }) => {
    if (target.matches("button")) Plotly.relayout(plot, { "xaxis.autorange": true });
  });
}

function draw(figure) {
  const plot = figure.lastElementChild;
  const { data, layout } = JSON.parse(figure.dataset.figure);
  const ticks = figure.querySelectorAll("input");
  const traces = data.filter((_, index) => ticks[index].checked).map(coloured);
  const isNew = !plot.data;
  Plotly.react(plot, traces, themed(layout, figure.clientWidth), CONFIG);
  if (isNew) listen(figure, plot);
}

function drawAll() {
  const figures = document.querySelectorAll(".chart");
  // Printing waits for nothing, so once Plotly is here the charts are drawn at once.
  if (window.Plotly) figures.forEach(draw);
  else if (figures.length) loadPlotly().then(drawAll);
}

document.addEventListener("fleet:redraw", drawAll);
matchMedia("print").addEventListener("change", drawAll);
addEventListener("resize", drawAll);
drawAll();
