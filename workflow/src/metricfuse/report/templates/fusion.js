// The maps and the neighbour lookup. Names from the data enter the page only as text.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const [input, about, table, legend, colouring] = ["sample", "about", "neighbors", "legend", "colouring"]
  .map((id) => document.getElementById(id));
const canvases = [...document.querySelectorAll("canvas.map")];
const shown = data.points[0].length;
const numbers = new Map(data.ids.slice(0, shown).map((id, number) => [id, number]));
const PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7A4FBF", "#8C6D31", "#A6BD00", "#333333"];
const MOST_IN_LEGEND = 20;
let selected = null;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const byLabel = () => colouring?.value === "label";
// Beyond the palette, steps of the golden angle keep successive hues apart.
const colour = (group) => (group < 0 ? "#ccc" : PALETTE[group] ?? `hsl(${group * 137.5} 60% ${38 + (group % 3) * 12}%)`);
const colourOf = (sample) => colour((byLabel() ? data.classes : data.clusters)[sample]);
const place = (canvas, value) => canvas.width * (0.04 + 0.00092 * value);

function description(sample) {
  const label = data.labels[data.classes?.[sample]];
  return `${data.ids[sample]}: cluster ${data.clusters[sample] + 1}${label === undefined ? "" : `, label ${label}`}`;
}

function picture(sample) {
  return data.thumbnails[sample] ? [element("img", { src: data.thumbnails[sample], alt: "" })] : [];
}

function drawMaps() {
  const radius = Math.max(2.2, Math.min(7, 85 / Math.sqrt(shown)));
  canvases.forEach((canvas, panel) => {
    const pen = canvas.getContext("2d");
    const circle = (sample, size) => {
      const [x, y] = data.points[panel][sample];
      pen.beginPath();
      if (x >= 0) pen.arc(place(canvas, x), place(canvas, y), size, 0, 2 * Math.PI);
    };
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.globalAlpha = 0.8;
    for (let sample = 0; sample < shown; sample++) {
      pen.fillStyle = colourOf(sample);
      circle(sample, radius);
      pen.fill();
    }
    if (selected === null) return;
    pen.globalAlpha = 1;
    pen.lineWidth = 3;
    circle(selected, radius + 7);
    pen.stroke();
  });
}

function drawLegend() {
  const names = byLabel() ? data.labels : data.sizes.map((_, cluster) => `${cluster + 1}`);
  legend.replaceChildren(...names.slice(0, MOST_IN_LEGEND).map((name, group) =>
    element("span", {}, element("i", { className: "swatch", style: `background: ${colour(group)}` }), name)));
  if (names.length > MOST_IN_LEGEND) legend.append(`and ${names.length - MOST_IN_LEGEND} more`);
}

function neighbourRow(lists, panel) {
  const [list, fused] = [lists[selected], data.lists[0][selected]];
  const shared = list.filter((other) => fused.includes(other)).length;
  const remark = !list.length ? "no data" : panel ? `shares ${shared} of ${fused.length}` : "";
  const cells = list.map((other) => element("td", {}, element("button", {
    type: "button",
    className: fused.includes(other) ? "" : "dropped",
    style: `border-color: ${colourOf(other)}`,
    title: description(other),
    disabled: other >= shown,
    onclick: () => select(other),
  }, ...picture(other), data.ids[other])));
  return element("tr", {}, element("th", {}, data.titles[panel], element("small", {}, remark)), ...cells);
}

function select(sample) {
  selected = sample;
  input.value = data.ids[sample];
  about.replaceChildren(...picture(sample), description(sample));
  table.replaceChildren(...data.lists.map(neighbourRow));
  drawMaps();
}

function sampleAt(event, panel) {
  const canvas = canvases[panel];
  const zoom = canvas.width / canvas.clientWidth;
  let [best, least] = [null, 25];
  data.points[panel].forEach(([x, y], sample) => {
    const distance = Math.hypot(place(canvas, x) - event.offsetX * zoom, place(canvas, y) - event.offsetY * zoom);
    if (x >= 0 && distance < least) [best, least] = [sample, distance];
  });
  return best;
}

canvases.forEach((canvas, panel) => {
  canvas.onmousemove = (event) => {
    const sample = sampleAt(event, panel);
    canvas.title = sample === null ? "" : description(sample);
  };
  canvas.onclick = (event) => {
    const sample = sampleAt(event, panel);
    if (sample !== null) select(sample);
  };
});
input.oninput = () => {
  const sample = numbers.get(input.value);
  if (sample !== undefined) return select(sample);
  selected = null;
  about.textContent = shown < data.total
    ? `Not among the ${shown} samples of this page; neighbors.tsv has them all.`
    : "No sample has that ID.";
  table.replaceChildren();
  drawMaps();
};
document.getElementById("next").onclick = () => select(((selected ?? -1) + 1) % shown);
if (colouring) colouring.onchange = () => {
  drawLegend();
  select(selected ?? 0);
};

for (const bar of document.querySelectorAll("canvas.bar")) {
  const pen = bar.getContext("2d");
  let start = 0;
  data.sizes.forEach((size, cluster) => {
    pen.fillStyle = colour(cluster);
    pen.fillRect(start, 0, bar.width, bar.height);
    start += (size / data.total) * bar.width;
  });
}
for (const swatch of document.querySelectorAll("[data-cluster]")) {
  swatch.style.background = colour(Number(swatch.dataset.cluster));
}
document.getElementById("samples").append(...[...numbers.keys()].sort().map((value) => element("option", { value })));
drawLegend();
select(0);
