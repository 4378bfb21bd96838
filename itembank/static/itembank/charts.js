// Draws the charts and heatmaps of itembank/reports/description.py with plotly.
var ItembankCharts = (() => {
  "use strict";

  // Mid tones, which read on both a light and a dark page.
  const COLOURS = ["#0d9488", "#e8710a", "#5b6ee1", "#d6458b", "#a08c00", "#1f9bde", "#9b59d0", "#7c8797"];
  const GRID = "rgba(128, 136, 150, 0.2)";
  const MODES = { line: "lines", dashed: "lines", points: "markers", "line-points": "lines+markers" };
  const LONGEST_LEGEND = 16;

  // Plotly reads a subset of HTML in every label.
  const text = (value) =>
    typeof value === "string" ? value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") : value;

  // Left to guess, plotly would take a code such as 007 for a number.
  function axisType(values) {
    const words = values.filter((value) => typeof value === "string");
    if (!words.length) return "linear";
    return words.every((word) => /^\d{4}-\d\d-\d\d(T|$)/.test(word)) ? "date" : "category";
  }

  function axis(title, type) {
    return {
      title: { text: text(title), standoff: 8 },
      type,
      automargin: true,
      zeroline: false,
      gridcolor: GRID,
      showgrid: type !== "category",
      hoverformat: type === "linear" ? ",.3~f" : "",
    };
  }

  function trace(series, index) {
    const color = COLOURS[(series.colour ?? index) % COLOURS.length];
    const crowded = series.x.length > 200;
    const shared = {
      name: text(series.name),
      x: series.x.map(text),
      y: series.y.map(text),
      hovertext: series.labels.map(text),
      hoverlabel: { namelength: -1 },
      error_y: series.errors ? { array: series.errors, color, thickness: 1, width: 0 } : undefined,
    };
    if (series.style === "bars") return { ...shared, type: "bar", marker: { color } };
    return {
      ...shared,
      type: "scatter",
      mode: series.x.length === 1 ? "markers" : MODES[series.style],
      line: { color, width: 2, dash: series.style === "dashed" ? "dash" : "solid" },
      marker: { color, size: crowded ? 4 : 6.5, opacity: crowded ? 0.6 : 0.9 },
    };
  }

  function guide({ axis, value, label }, color) {
    const across = axis === "x" ? "y" : "x";
    return {
      type: "line",
      [`${axis}0`]: value,
      [`${axis}1`]: value,
      [`${across}ref`]: "paper",
      [`${across}0`]: 0,
      [`${across}1`]: 1,
      opacity: 0.7,
      line: { color, width: 1, dash: "dot" },
      label: {
        text: text(label),
        textposition: "end",
        textangle: 0,
        xanchor: axis === "x" ? "auto" : "right",
        yanchor: "bottom",
        font: { size: 11 },
      },
    };
  }

  function chart({ series, guides, x_title, y_title }, color) {
    return [
      series.map(trace),
      {
        xaxis: axis(x_title, axisType(series.flatMap((each) => each.x))),
        yaxis: axis(y_title, axisType(series.flatMap((each) => each.y))),
        shapes: guides.map((each) => guide(each, color)),
        showlegend: series.length > 1 && series.length <= LONGEST_LEGEND,
        legend: { orientation: "h", x: 0, y: 1.07, yanchor: "bottom" },
      },
    ];
  }

  function heatmap({ rows, columns, values, value_title }) {
    // Plotly merges categories of one name, so repeats get invisible spaces.
    const distinct = (names) => {
      const seen = new Map();
      return names.map((name) => text(name) + "\u200b".repeat(seen.set(name, (seen.get(name) ?? -1) + 1).get(name)));
    };
    const signed = values.some((row) => row.some((value) => value < 0));
    const cells = {
      type: "heatmap",
      x: distinct(columns),
      y: distinct(rows),
      z: values,
      zmid: signed ? 0 : undefined,
      colorscale: signed
        ? [[0, COLOURS[1]], [0.5, "#f4f6f8"], [1, COLOURS[0]]]
        : [[0, "#f0fdfa"], [1, "#0f766e"]],
      xgap: columns.length <= 60 ? 1 : 0,
      ygap: rows.length <= 60 ? 1 : 0,
      texttemplate: rows.length <= 12 && columns.length <= 8 ? "%{z:,.3~f}" : "",
      hovertemplate: "%{y}, %{x}: %{z:,.3~f}<extra></extra>",
      hoverongaps: false,
      colorbar: { title: { text: text(value_title), side: "right" }, thickness: 10, outlinewidth: 0 },
    };
    return [[cells], { xaxis: axis("", "category"), yaxis: { ...axis("", "category"), autorange: "reversed" } }];
  }

  function draw(figure) {
    const block = JSON.parse(figure.querySelector("script").textContent);
    const plot = figure.querySelector(".ib-plot");
    const { color, fontFamily } = getComputedStyle(plot);
    const [traces, layout] = block.series ? chart(block, color) : heatmap(block);
    const look = {
      width: plot.clientWidth,
      height: plot.clientHeight,
      font: { color, family: fontFamily, size: 12 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 56, r: 20, t: 28, b: 44 },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: COLOURS[7], activecolor: COLOURS[0] },
      hovermode: "closest",
    };
    const config = { displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]] };
    return Plotly.react(plot, traces, { ...layout, ...look }, config);
  }

  // The script is 5 MB, so the site fetches it only for a page that shows a chart.
  let loading;
  function loadPlotly() {
    if (window.Plotly) return Promise.resolve();
    return (loading ??= new Promise((resolve, reject) => {
      const src = document.querySelector("meta[name=plotly-script]").content;
      document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror: reject }));
    }));
  }

  const all = () => [...document.querySelectorAll(".ib-chart")];
  const isDrawn = (figure) => figure.querySelector(".js-plotly-plot");
  const refresh = () => all().filter(isDrawn).forEach(draw);

  const resized = new ResizeObserver((entries) =>
    entries.filter(({ target }) => target.isConnected).forEach(({ target }) => draw(target)),
  );
  const nearby = new IntersectionObserver(
    async (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearby.unobserve(target);
        await loadPlotly();
        // Observing draws it at once, and again at each change of size.
        resized.observe(target);
      }
    },
    { rootMargin: "400px" },
  );

  new MutationObserver(refresh).observe(document.documentElement, { attributeFilter: ["class"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
  // The class gives charts their printed width and colours before the page is laid out for paper.
  addEventListener("beforeprint", () => {
    document.documentElement.classList.add("ib-printing");
    if (window.Plotly) all().forEach(draw);
  });
  addEventListener("afterprint", () => document.documentElement.classList.remove("ib-printing"));

  return {
    watch: (figure) => nearby.observe(figure),
    drawNow: (figure) => loadPlotly().then(() => draw(figure)),
    forget(figure) {
      nearby.unobserve(figure);
      resized.unobserve(figure);
      window.Plotly?.purge(figure.querySelector(".ib-plot"));
    },
  };
})();
