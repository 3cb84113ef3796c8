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
  if (loading) return;
  const src = document.querySelector("[data-plotly]").dataset.plotly;
  loading = Object.assign(document.createElement("script"), { src, onload: drawAll });
  // The next refresh tries again.
  loading.onerror = () => (loading = loading.remove());
  document.head.append(loading);
}

function coloured(trace) {
  const color = statusColour(trace.meta);
  const pattern = trace.meta === "unknown" ? { shape: "/", size: 5, fgcolor: color, bgcolor: colour("card") } : {};
  if (trace.stackgroup) return { ...trace, fillcolor: color, fillpattern: pattern, line: { ...trace.line, color } };
  const stems = trace.error_y && { error_y: { ...trace.error_y, color } };
  // Plotly picks a colour for text that suits the hatching's lines, not the gaps between them.
  const textfont = trace.meta === "unknown" ? { ...trace.textfont, color: colour("text") } : trace.textfont;
  return { ...trace, ...stems, textfont, marker: { ...trace.marker, color, pattern } };
}

function themed(layout, width, closeUp) {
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
    // Without a revision of its own, the axis would stay fixed after a close-up.
    yaxis: { ...axis, ...layout.yaxis, uirevision: false, ...(closeUp && { range: [0, closeUp] }) },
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
    if (!target.matches("button")) return;
    const closeUp = plot.classList.toggle("close-up", target.name === "close-up");
    draw(figure);
    if (!closeUp) Plotly.relayout(plot, { "xaxis.autorange": true });
    // The button that was pressed hides itself, which would drop the keyboard's place.
    figure.querySelector(closeUp ? "[name=reset]" : "[name=close-up]").focus();
  });
}

function draw(figure) {
  const plot = figure.lastElementChild;
  const { data, layout } = JSON.parse(figure.dataset.figure);
  const ticks = figure.querySelectorAll("input");
  const traces = data.filter((_, index) => ticks[index].checked).map(coloured);
  const isNew = !plot.data;
  const closeUp = plot.classList.contains("close-up") && layout.meta.close_up;
  Plotly.react(plot, traces, themed(layout, figure.clientWidth, closeUp), CONFIG);
  if (isNew) listen(figure, plot);
}

function drawAll() {
  const figures = document.querySelectorAll(".chart");
  // Printing waits for nothing, so once Plotly is here the charts are drawn at once.
  if (window.Plotly) figures.forEach(draw);
  else if (figures.length) loadPlotly();
}

document.addEventListener("fleet:redraw", drawAll);
matchMedia("print").addEventListener("change", drawAll);
addEventListener("resize", drawAll);
drawAll();
