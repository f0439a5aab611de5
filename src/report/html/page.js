// Draws the report from the JSON in #report. Names come from the target, so they only ever become text nodes.
"use strict";

const data = JSON.parse(document.getElementById("report").textContent);
const SEVERITIES = ["error", "warning", "note"];
const OPEN_FINDINGS = 6; // More than these start folded.
const CROWDED = 60; // A graph of more packages starts with only those near a finding.
const LONGEST_LABEL = 22;

const byId = (id) => document.getElementById(id);
const unique = (items) => [...new Set(items)];
const sorted = (names) => [...names].sort((a, b) => a.localeCompare(b, "en"));
const counted = (count, one, many = one + "s") => `${count} ${count === 1 ? one : many}`;
const inWords = (items, limit) =>
  items.slice(0, limit).join(", ") + (items.length > limit ? ` and ${items.length - limit} more` : "");

/** Shows the characters that would hide or reorder text. */
const printable = (text) =>
  text.replace(/[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  for (const child of children.flat(2)) if (child) node.append(typeof child === "string" ? printable(child) : child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
};

// Filters

function matchesSearch(texts) {
  const wanted = byId("search").value.trim().toLowerCase();
  return texts.some((text) => (text ?? "").toLowerCase().includes(wanted));
}

function isShown(finding) {
  const passes = (id, values) => !byId(id).value || values.includes(byId(id).value);
  const lines = [...finding.evidence.map((line) => line.text), ...finding.chains.flatMap((chain) => chain.steps)];
  return (
    byId(finding.severity).checked &&
    passes("rule", [finding.rule]) &&
    passes("package", finding.packages) &&
    passes("environment", [finding.environment]) &&
    matchesSearch([finding.message, finding.rule, ...finding.files, ...finding.symbols, ...lines])
  );
}

function setUpFilters() {
  show("severities", SEVERITIES.map((severity) => {
    const box = html("input", { id: severity, type: "checkbox" });
    box.checked = severity !== "note" || data.show_notes;
    const count = data.findings.filter((finding) => finding.severity === severity).length;
    return html("label", { class: severity }, box, " ", counted(count, severity));
  }));
  const choices = {
    rule: data.findings.map((finding) => finding.rule),
    package: [...data.packages.map((one) => one.name), ...data.findings.flatMap((finding) => finding.packages)],
    environment: data.environments.map((environment) => environment.name),
  };
  for (const [id, values] of Object.entries(choices)) {
    fill(byId(id), {}, sorted(unique(values)).map((value) => html("option", { value }, value)));
    byId(id).hidden = unique(values).length < 2;
  }
  byId("filters").addEventListener("input", draw);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("whole").addEventListener("input", draw);
}

// Findings

/** Rules mark code with backticks. */
const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html("code", {}, part) : part));

function chainView(chain) {
  const steps = chain.steps.map((step, at) => [at > 0 && " → ", html("code", {}, step)]);
  return html("div", { class: "chain" }, steps, chain.remark && html("em", {}, chain.remark));
}

function orderView(tone, title, order, outcome) {
  const verb = (name) => (/\/|\.(so|dylib)\b/.test(name) ? "load" : "import");
  const lines = order.map((name) => html("code", {}, `${verb(name)} ${name}`));
  return html("div", { class: `order ${tone}` }, html("b", {}, title), lines, outcome && html("p", {}, outcome));
}

/** Null when the order makes no difference that is known. */
function ordersView(finding) {
  const bad = orderView(finding.severity, "✗ This order clashes", finding.bad_order, finding.effect);
  let other = null;
  if (finding.safe_order.length) {
    other = orderView("good", "✓ This order is safe", finding.safe_order, "");
  } else if (finding.every_order_fails && finding.bad_order.length > 1) {
    const reversed = [...finding.bad_order].reverse();
    other = orderView(finding.severity, "✗ So does the other", reversed, "No order avoids it.");
  }
  return other && html("div", { class: "orders" }, bad, other);
}

function findingView(finding, open) {
  const orders = ordersView(finding);
  const lines = finding.evidence.filter(({ label }) => !orders || (label !== "order" && label !== "effect"));
  if (finding.confidence !== "high") lines.push({ label: "confidence", text: finding.confidence });
  if (data.environments.length > 1) lines.push({ label: "in", text: finding.environment });
  const isName = (label) => ["", "at", "file", "files", "symbol", "symbols", "calls"].includes(label);
  const rows = lines.map(({ label, text }) =>
    label === "fix"
      ? [html("dt", { class: "fix" }, label), html("dd", {}, prose(text))]
      : [html("dt", {}, label), html("dd", {}, isName(label) ? html("code", {}, text) : text)],
  );
  const rule = data.rules.find(({ id }) => id === finding.rule);
  const paragraph = (text) => html("p", {}, prose(text.replaceAll("\n", " ")));
  const paragraphs = rule?.explanation.split(/\n\n|\n(?=- )/).map(paragraph);
  const manual = rule && html("details", { class: "manual" }, html("summary", {}, "About this rule"), paragraphs);
  return html(
    "details",
    { class: `card finding ${finding.severity}`, ...(open && { open: "" }) },
    html("summary", {}, html("code", {}, `${finding.severity}[${finding.rule}]`), finding.message),
    html("div", {}, finding.chains.map(chainView), orders, html("dl", {}, rows), manual),
  );
}

function drawFindings(findings) {
  const none = data.findings.length ? "No finding matches the filters." : "Nothing to report.";
  const views = findings.map((finding, at) => findingView(finding, at < OPEN_FINDINGS));
  show("findings", views.length ? views : html("p", { class: "card empty" }, none));
  show("finding-count", `${findings.length} of ${data.findings.length}`);
}

// The package graph: a circle, which needs no room for layers and keeps every label apart.

const endsOf = (edge) => [edge.from, edge.to];

/** The edges to draw, clashes last so that they lie on top. A link on the way to a clashing file takes its colour. */
function edgesOf(findings, edges) {
  const result = new Map(edges.map((edge) => [JSON.stringify(endsOf(edge)), { ...edge, tone: "" }]));
  for (const finding of [...findings].reverse()) {
    const pairs = finding.packages.slice(1).map((other) => [finding.packages[0], other]);
    for (const pair of [...finding.links, ...pairs]) {
      const [from, to] = pair;
      result.delete(JSON.stringify(pair));
      result.set(JSON.stringify(pair), { from, to, kind: "clash", tone: finding.severity, title: finding.message });
    }
  }
  return [...result.values()];
}

function nodeView(name, place, tone) {
  const label = name.length > LONGEST_LABEL ? name.slice(0, LONGEST_LABEL - 1) + "…" : name;
  const left = place.x < -1;
  const turn = place.radial ? `rotate(${(place.angle * 180) / Math.PI + (left ? 180 : 0)})` : "";
  const text = { x: left ? -10 : 10, dy: "0.35em", "text-anchor": left ? "end" : "start", transform: turn };
  const chosen = byId("package").value === name;
  const node = svg(
    "g",
    { class: `node ${tone} ${chosen ? "chosen" : ""}`, transform: `translate(${place.x} ${place.y})` },
    svg("title", {}, name),
    svg("circle", { r: tone ? 6 : 4 }),
    svg("text", text, label),
  );
  node.addEventListener("click", () => {
    byId("package").value = chosen ? "" : name;
    draw();
  });
  return node;
}

function edgeView(edge, places) {
  const [a, b] = [places.get(edge.from), places.get(edge.to)];
  const curve = `M${a.x} ${a.y} Q${(a.x + b.x) / 5} ${(a.y + b.y) / 5} ${b.x} ${b.y}`;
  const title = edge.title ?? `${edge.from} ${edge.kind === "links" ? "links to" : "requires"} ${edge.to}`;
  const arrow = edge.kind === "clash" ? {} : { "marker-end": "url(#arrow)" };
  return svg("path", { class: `${edge.kind} ${edge.tone}`, d: curve, ...arrow }, svg("title", {}, title));
}

/** Pointing at a package fades all that does not touch it. */
function focusOnHover(nodes, edges, paths) {
  const focus = (name) => {
    const touches = (edge) => name === null || edge.from === name || edge.to === name;
    const near = new Set([name, ...edges.filter(touches).flatMap(endsOf)]);
    edges.forEach((edge, at) => paths[at].classList.toggle("faded", !touches(edge)));
    nodes.forEach((node, other) => node.classList.toggle("faded", name !== null && !near.has(other)));
  };
  nodes.forEach((node, name) => {
    node.addEventListener("mouseenter", () => focus(name));
    node.addEventListener("mouseleave", () => focus(null));
  });
}

function drawGraph(findings) {
  const here = ({ environment }) => !byId("environment").value || environment === byId("environment").value;
  const blamed = findings.flatMap((finding) => finding.packages);
  const all = unique([...data.packages.filter(here).map((one) => one.name), ...blamed]);
  const edges = edgesOf(findings, data.edges.filter(here));
  const centre = new Set([byId("package").value, ...blamed].filter(Boolean));
  const near = new Set([...centre, ...edges.filter((edge) => edge.tone || centre.has(edge.from)).flatMap(endsOf)]);
  const crowded = all.length > CROWDED && centre.size > 0;
  const names = sorted(all.filter((name) => !crowded || byId("whole").checked || near.has(name)));
  byId("whole-label").hidden = !crowded;
  byId("graph-section").hidden = !names.length;
  document.querySelector("main").classList.toggle("stacked", !names.length || names.length > CROWDED);
  show("package-count", names.length < all.length && `${names.length} of `, `${all.length} with native code`);
  show("graph", circleView(names, edges, findings));
}

function circleView(names, allEdges, findings) {
  const radial = names.length > 18;
  const radius = Math.max(Math.min(60 + names.length * 8, 150), names.length * 2.6);
  const places = new Map(names.map((name, at) => {
    const angle = ((at + 0.5) / names.length) * 2 * Math.PI - Math.PI / 2;
    return [name, { x: radius * Math.cos(angle), y: radius * Math.sin(angle), angle, radial }];
  }));
  const edges = allEdges.filter((edge) => edge.from !== edge.to && places.has(edge.from) && places.has(edge.to));
  const paths = edges.map((edge) => edgeView(edge, places));
  const toneOf = (name) =>
    SEVERITIES.find((tone) => findings.some((one) => one.severity === tone && one.packages.includes(name))) ?? "";
  const nodes = new Map(names.map((name) => [name, nodeView(name, places.get(name), toneOf(name))]));
  focusOnHover(nodes, edges, paths);

  const x = radius + 24 + 7.5 * Math.min(LONGEST_LABEL, Math.max(0, ...names.map((name) => name.length)));
  const y = radial ? x : radius + 24;
  const marker = { id: "arrow", viewBox: "0 0 8 8", refX: 13, refY: 4, markerWidth: 6, markerHeight: 6 };
  // It may shrink a little to fit; past that it scrolls, so that the labels stay legible.
  const size = { viewBox: `${-x} ${-y} ${2 * x} ${2 * y}`, style: `min-width: ${1.4 * x}px; max-width: ${2 * x}px` };
  const arrow = svg("marker", { ...marker, orient: "auto" }, svg("path", { d: "M0 0 8 4 0 8z" }));
  return svg("svg", { ...size, role: "img", "aria-label": "The package graph" }, arrow, paths, [...nodes.values()]);
}

// The inventory: one line for each library, which unfolds to its copies.

function libraryView(name, copies) {
  const linkage = (copy) => (copy.linkage === "shared" ? "shared" : `static, ${copy.exported ? "exported" : "hidden"}`);
  const row = (copy) => [copy.version ?? "?", linkage(copy), copy.package ?? "", html("code", {}, copy.path)];
  const summary = html(
    "summary",
    {},
    html("b", {}, name),
    html("span", {}, counted(copies.length, "copy", "copies")),
    html("span", {}, inWords(unique(copies.map((copy) => copy.version).filter(Boolean)), 3)),
    html("span", { class: "dim" }, inWords(unique(copies.map((copy) => copy.package).filter(Boolean)), 3)),
  );
  const heading = html("tr", {}, ["Version", "Linkage", "Package", "File"].map((title) => html("th", {}, title)));
  const rows = copies.map((copy) => html("tr", {}, row(copy).map((cell) => html("td", {}, cell))));
  return html("details", { class: "library" }, summary, html("table", {}, heading, rows));
}

function drawInventory() {
  const libraries = new Map();
  for (const copy of data.components) {
    const inPackage = !byId("package").value || copy.package === byId("package").value;
    if (!inPackage || !matchesSearch([copy.name, copy.version, copy.package, copy.path])) continue;
    if (!libraries.has(copy.name)) libraries.set(copy.name, []);
    libraries.get(copy.name).push(copy);
  }
  const views = sorted(libraries.keys()).map((name) => libraryView(name, libraries.get(name)));
  show("inventory", views.length ? views : html("p", { class: "empty" }, "No known library."));
  show("library-count", `${libraries.size}, in ${counted([...libraries.values()].flat().length, "copy", "copies")}`);
}

function draw() {
  const findings = data.findings.filter(isShown);
  drawFindings(findings);
  drawGraph(findings);
  drawInventory();
}

function start() {
  const root = document.documentElement.classList;
  root.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
  byId("theme").addEventListener("click", () => root.toggle("dark"));
  const worst = ["error", "warning"].find((tone) => data.findings.some((finding) => finding.severity === tone));
  fill(byId("verdict"), { class: worst ?? (data.all_checked ? "good" : "warning") }, [data.verdict]);
  const audited = data.environments.map(({ summary }) => html("div", {}, summary));
  const folded = () => html("details", {}, html("summary", {}, `Audited ${audited.length} environments`), audited);
  show("audited", audited.length > 2 ? folded() : audited);
  byId("unread").hidden = !data.unread.length;
  const unread = data.unread.map((path) => html("div", {}, html("code", {}, path)));
  show("unread", html("b", {}, data.incompleteness), unread);
  show("footer", `linkclash ${data.version}. Nothing from the target was run.`);
  setUpFilters();
  draw();
  byId("page").hidden = false;
}

start();
