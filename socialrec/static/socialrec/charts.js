// Draws every {% chart %}, also those that htmx brings in. plotly.js is large, so only a page with a chart loads it.

const colour = (name, element = document.body) => getComputedStyle(element).getPropertyValue(`--${name}`).trim();
const axis = { automargin: true, fixedrange: true, gridcolor: colour("line"), zeroline: false, title: { standoff: 10 } };

const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("muted") },
    colorway: ["pine", "amber", "rose", "blue", "violet", "stone", "moss"].map((name) => colour(name)),
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { t: 12, r: 12, b: 12, l: 12 },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    hoverlabel: { namelength: -1 },
    barcornerradius: 3,
    bargap: 0.3,
    shapedefaults: { line: { color: colour("ink"), width: 2.5 } },
    xaxis: { ...axis, showgrid: false },
    yaxis: axis,
  },
  data: {
    heatmap: [{
      colorscale: [[0, "#f4f8f2"], [0.5, "#b2ddd1"], [1, "#43ab99"]],
      textfont: { color: colour("ink") },
      colorbar: { thickness: 10, outlinewidth: 0, title: { side: "right" } },
      hoverongaps: false,
      xgap: 2,
      ygap: 2,
    }],
  },
};

let loading;
function loadPlotly(src) {
  loading ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return loading;
}

async function draw(element) {
  const source = element.querySelector("script");
  const { data, layout } = JSON.parse(source.textContent);
  source.remove();
  if (layout.height) element.style.height = `${layout.height}px`;
  await loadPlotly(element.dataset.plotly);
  // A lone series takes the colour of the card around it.
  const colorway = data.length === 1 ? [colour("accent", element)] : undefined;
  await Plotly.newPlot(element, data, { template, colorway, ...layout, height: undefined }, { displayModeBar: false });
  // Also covers a chart that starts out hidden, in a closed row or tab.
  new ResizeObserver(() => element.offsetWidth && Plotly.Plots.resize(element)).observe(element);
  element.dispatchEvent(new CustomEvent("chart:drawn", { bubbles: true }));
}

const drawAll = () => document.querySelectorAll(".chart:has(> script)").forEach(draw);
document.addEventListener("htmx:load", drawAll);
drawAll();
