// Watching a run: keeping its page current, drawing the plan's edges, and showing the sub-question that is chosen.

import { editPlan } from "./approval.js";
import { toast } from "./controls.js";
import { dropSentDraft } from "./fields.js";
import { patchChildren } from "./patch.js";
import { follow } from "./requests.js";

const live = document.getElementById("live");
let chosen = "";

function drawEdges() {
  const svg = document.getElementById("edges");
  if (!svg) return;
  const origin = svg.getBoundingClientRect();
  const drawn = svg.cloneNode();
  for (const node of live.querySelectorAll(".node")) {
    for (const id of node.dataset.after.split(" ").filter(Boolean)) {
      const parent = document.getElementById(`task-${id}`);
      const [from, to] = [parent, node].map((end) => end.getBoundingClientRect());
      const [x1, x2] = [from.right - origin.left, to.left - origin.left];
      const [y1, y2] = [from, to].map((end) => end.top + end.height / 2 - origin.top);
      const path = drawn.appendChild(document.createElementNS(svg.namespaceURI, "path"));
      path.setAttribute("d", `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`);
      path.setAttribute("class", node.matches(".busy") ? "flowing" : parent.matches(".good") ? "carried" : "");
    }
  }
  patchChildren(svg, drawn);
}

function showChosen(root) {
  for (const node of root.querySelectorAll(".node")) node.ariaPressed = node.dataset.task === chosen;
  for (const part of root.querySelectorAll("[data-about]")) part.hidden = part.dataset.about !== chosen;
}

function update(html) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  showChosen(content);
  patchChildren(live, content);
  drawEdges();
  if (live.querySelector("#loop, #filling, #parts")) dropSentDraft();
}

function watch() {
  live.addEventListener("click", (event) => {
    const task = event.target.closest("[data-task]")?.dataset.task;
    if (task === undefined) return;
    if (!task) document.getElementById(`task-${chosen}`).focus();
    chosen = task === chosen ? "" : task;
    showChosen(live);
    if (chosen) live.querySelector("[data-about]:not([hidden]) h2").scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
  new ResizeObserver(drawEdges).observe(live);
  showChosen(live);
  if (live.dataset.events) follow(live.dataset.events, { onFragment: update, onLost: toast, onEnd: () => location.reload() });
}

if (live) watch();
document.querySelectorAll("#approval").forEach(editPlan);
