// Draws a person's network. The server has placed everyone within the unit circle.

const { nodes, edges } = JSON.parse(document.getElementById("network-data").textContent);
const [svg, find, zoom] = ["network", "network-find", "network-zoom"].map((id) => document.getElementById(id));
const view = svg.parentElement;
const byId = new Map(nodes.map((node) => [node.id, node]));
const MARGIN = 44;
const COLOURS = 6; // groups stand side by side in order, so neighbours never share one
const crowded = nodes.length > 60;
const colour = ({ group }) => `colour-${group && ((group - 1) % COLOURS) + 1}`;
// As the server's search does, finding a friend ignores case, accents and apostrophes.
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f'‘’ʼ`´]/g, "").toLowerCase();
for (const node of nodes) node.folded = fold(`${node.name} ${node.id}`);

function add(parent, tag, attributes = {}) {
  const element = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
  return set(element, attributes);
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const [lineLayer, dotLayer, nameLayer] = [0, 1, 2].map(() => add(svg, "g"));
const centre = { x: 0, y: 0, strength: 1, name: crowded ? "" : svg.dataset.person };
const lines = [];
let chosen;

function addLine(from, to, strength, attributes) {
  lines.push({ from, to, element: add(lineLayer, "line", { "stroke-width": 0.6 + 4 * strength ** 2, ...attributes }) });
}

function addPerson(node, parent, kind = "") {
  node.dot = add(parent, "circle", { class: kind });
  node.label = add(nameLayer, "text", { class: kind, "aria-hidden": true });
  node.label.textContent = node.name.length > 24 ? `${node.name.slice(0, 23)}…` : node.name;
}

edges.forEach(({ source, target, strength }, index) => {
  // In a crowd, only each friend's strongest tie shows until they are pointed at.
  const always = !crowded || edges[index - 1]?.source !== source ? "always" : "";
  addLine(byId.get(source), byId.get(target), strength, { class: `between ${always} ${colour(byId.get(source))}` });
});
addPerson(centre, dotLayer, "centre");
nodes.forEach((node, index) => {
  const opacity = (0.3 + 0.5 * node.strength) * Math.min(1, 20 / node.rank) ** 2;
  addLine(centre, node, node.strength, { class: colour(node), "stroke-opacity": opacity });
  const label = `${node.name}, number ${node.rank}, strength ${node.score.toFixed(2)}`;
  node.link = add(dotLayer, "a", { href: node.url, class: colour(node), "aria-label": label, tabindex: index ? -1 : 0 });
  addPerson(node, node.link);
  for (const event of ["pointerenter", "focus"]) node.link.addEventListener(event, () => light(node));
  for (const event of ["pointerleave", "blur"]) node.link.addEventListener(event, () => light());
  node.link.addEventListener("click", (event) => choose(event, node));
  node.link.addEventListener("keydown", (event) => step(event, index));
});

function place() {
  const before = svg.clientWidth;
  const middle = [view.scrollLeft + view.clientWidth / 2, view.scrollTop + view.clientHeight / 2];
  const size = Math.floor(Math.max(4 * MARGIN, Math.min(view.offsetWidth, view.offsetHeight)) * zoom.value);
  const radius = size / 2 - MARGIN;
  const largestDot = Math.min(13, (0.72 * radius) / Math.sqrt(nodes.length));
  set(svg, { width: size, height: size, viewBox: `${-size / 2} ${-size / 2} ${size} ${size}` });
  for (const node of [centre, ...nodes]) {
    const r = largestDot * (0.45 + 0.55 * node.strength);
    set(node.dot, { cx: node.x * radius, cy: node.y * radius, r });
    set(node.label, { x: node.x * radius, y: node.y * radius + r + 11 });
  }
  for (const node of [centre, ...nodes]) node.box = node.label.getBBox();
  for (const { from, to, element } of lines) {
    set(element, { x1: from.x * radius, y1: from.y * radius, x2: to.x * radius, y2: to.y * radius });
  }
  view.scrollTo((middle[0] * size) / before - view.clientWidth / 2, (middle[1] * size) / before - view.clientHeight / 2);
  light();
}

const overlap = (a, b) => a.x < b.x + b.width + 4 && b.x < a.x + a.width + 4 && a.y < b.y + b.height && b.y < a.y + a.height;

// Names go to the closest first, and never cover each other.
function name(candidates) {
  const shown = new Set();
  for (const node of candidates) {
    if (![...shown].some((other) => overlap(node.box, other.box))) shown.add(node);
  }
  for (const node of nodes) node.label.classList.toggle("shown", shown.has(node));
}

// Brings out one friend with their ties; else those who match the search; else the chosen friend.
function light(pointed) {
  const words = fold(find.value).split(/[\s,]+/).filter(Boolean);
  const sought = words.length > 0;
  const one = pointed ?? (sought ? undefined : chosen);
  const ties = new Set(lines.filter(({ from, to }) => one && (from === one || (from === centre && to === one))));
  const found = nodes.filter((node) => sought && words.every((word) => node.folded.includes(word)));
  const lit = new Set(one ? [one, ...[...ties].map(({ to }) => to)] : found);
  const focused = Boolean(one || sought);
  svg.classList.toggle("focused", focused);
  for (const node of nodes) node.link.classList.toggle("lit", lit.has(node));
  for (const line of lines) line.element.classList.toggle("lit", ties.has(line));
  name(focused ? lit : [centre, ...nodes.slice(0, (crowded ? 16 : 60) * zoom.value ** 3)]);
}

function choose(event, node) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  chosen?.link.classList.remove("chosen");
  chosen = chosen === node ? undefined : node;
  chosen?.link.classList.add("chosen");
  if (chosen) htmx.ajax("GET", node.url, { target: "#network-tie", select: ".tie" });
}

function step(event, index) {
  const move = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!move) return;
  event.preventDefault();
  set(nodes[index].link, { tabindex: -1 });
  set(nodes.at((index + move) % nodes.length).link, { tabindex: 0 }).focus();
}

find.addEventListener("input", () => light());
zoom.addEventListener("input", place);
new ResizeObserver(place).observe(view, { box: "border-box" });
