// Draws each figure with Plotly, which is fetched only by pages that have one, after their text.
import { colour, statusColour } from "./colours.js";

const CONFIG = {
  displayModeBar: false,
  responsive: true,
  showTips: false,
  showSendToCloud: false,
  plotlyServerURL: "",
};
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

function themed(layout) {
  const axis = { automargin: true, gridcolor: colour("line"), zeroline: false, ticklabelstandoff: 5 };
  return {
    ...layout,
    uirevision: "kept",
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("muted") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { l: 4, r: 8, t: 4, b: 4 },
    showlegend: true,
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 1.02, yanchor: "bottom" },
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("text") } },
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
}

async function draw(figure) {
  const plot = figure.firstElementChild;
  const { data, layout } = JSON.parse(figure.dataset.figure);
  const isNew = !plot.data;
  await Plotly.react(plot, data.map(coloured), themed(layout), CONFIG);
  if (!isNew) return;
  plot.on("plotly_click", ({ points: [point] }) => {
    const link = point.customdata ?? plot.layout.meta?.links[point.pointIndex];
    if (link) location.assign(link);
  });
}

async function drawAll() {
  if (!document.querySelector(".chart")) return;
  await loadPlotly();
  document.querySelectorAll(".chart").forEach(draw);
}

document.addEventListener("fleet:redraw", drawAll);
drawAll();
