// The neighbour lookup. Names from the data enter the page only as text.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const [input, about, neighbours] = ["sample", "about", "neighbors"].map((id) => document.getElementById(id));
const maps = [...document.querySelectorAll("[id^=figure-map] svg")];
const shown = data.points.length;
const plain = (id) => id.trim().toLowerCase();
const ids = data.ids.slice(0, shown);
const [exact, loose] = [(id) => id, plain].map((key) => new Map(ids.map((id, number) => [key(id), number])));
const SHOWN_CHARACTERS = 70;
let selected = -1;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const rings = maps.map((map) => {
  const ring = map.appendChild(document.createElementNS(map.namespaceURI, "circle"));
  const look = { class: "selected", fill: "none", stroke: "black", "stroke-width": 1.5 };
  for (const [name, value] of Object.entries(look)) ring.setAttribute(name, value);
  return ring;
});

function description(sample) {
  const label = data.labels[data.classes[sample]];
  return `${data.ids[sample]}: cluster ${data.clusters[sample] + 1}${label === undefined ? "" : `, label ${label}`}`;
}

function picture(sample) {
  return data.thumbnails[sample] ? [element("img", { src: data.thumbnails[sample], alt: "" })] : [];
}

function caption(sample) {
  const text = data.texts[sample];
  if (!text || data.thumbnails[sample]) return data.ids[sample];
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

function neighbourList(lists, place) {
  const [list, fused] = [lists[selected], data.lists[0][selected]];
  const kept = list.filter((other) => fused.includes(other)).length;
  const remark = !list.length ? "no data" : place ? `${kept} of ${list.length} kept` : "";
  const items = list.map((other) => element("li", {}, element("button", {
    type: "button",
    className: fused.includes(other) ? "" : "dropped",
    style: `border-color: ${data.colours[data.clusters[other]]}`,
    title: description(other),
    disabled: other >= shown,
    onclick: () => jumpTo(other),
  }, ...picture(other), caption(other))));
  const heading = element("h3", {}, data.titles[place], element("span", { className: "soft" }, remark));
  return element("div", {}, heading, element("ol", {}, ...items));
}

function select(sample) {
  selected = sample;
  const [x, y] = data.points[sample] ?? [0, 0];
  for (const ring of rings) {
    for (const [name, value] of [["cx", x], ["cy", y], ["r", sample < 0 ? 0 : 7]]) ring.setAttribute(name, value);
  }
  neighbours.replaceChildren(...(sample < 0 ? [] : data.lists.map(neighbourList)));
  if (sample >= 0) {
    const text = data.texts[sample];
    about.replaceChildren(...picture(sample), description(sample) + (text ? `. “${text}”` : ""));
  } else if (!input.value.trim()) about.textContent = "";
  else if (shown < data.total) about.textContent = `Not among the ${shown.toLocaleString("en")} samples of this page; neighbors.tsv has them all.`;
  else about.textContent = "No sample has that ID.";
}

function show(sample) {
  input.value = ids[sample];
  select(sample);
}

// The button that had the focus is gone, and the answer may be off the screen.
function jumpTo(sample) {
  show(sample);
  about.focus({ preventScroll: true });
  (neighbours.firstChild ?? about).scrollIntoView({ block: "nearest" });
  about.scrollIntoView({ block: "nearest" });
}

function sampleAt(event, map) {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
  let [best, least] = [-1, 15];
  data.points.forEach(([x, y], sample) => {
    const distance = Math.hypot(x - at.x, y - at.y);
    if (distance < least) [best, least] = [sample, distance];
  });
  return best;
}

for (const map of maps) {
  map.onmousemove = (event) => {
    const sample = sampleAt(event, map);
    map.parentElement.title = sample < 0 ? "" : description(sample);
  };
  map.onclick = (event) => {
    const sample = sampleAt(event, map);
    if (sample >= 0) jumpTo(sample);
  };
}
input.oninput = () => select(exact.get(input.value.trim()) ?? loose.get(plain(input.value)) ?? -1);
document.getElementById("next").onclick = () => show((selected + 1) % shown);
document.getElementById("samples").append(...[...ids].sort().map((value) => element("option", { value })));
show(0);
