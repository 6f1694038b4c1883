// Reviewing a result: stepping through its figures in the viewer, and signing each off.

import { answered, attempt, element, toast } from "./controls.js";
import { request, send } from "./requests.js";

const byId = (id) => document.getElementById(id);
const [frame, bar, remark, reviewer] = ["viewer", "review", "remark", "reviewer"].map(byId);
const TONES = { confirmed: "good", calculated: "good", differs: "bad", absent: "bad", failed: "bad" };
/** In the order of review, doubtful ones first. */
let figures = [];
/** For each figure's id, every sign-off that it has had, and null where one was taken back. */
let marks = {};
/** The figure whose source is on show, and the last that was. */
let [current, last] = [null, null];
/** Keys are obeyed in turn, so that a quick A A accepts two figures. */
let turn = Promise.resolve();

const viewer = () => frame.contentWindow.viewer;
const markOf = (figure) => marks[figure.id]?.at(-1);
const differs = () => current?.status === "differs";
const verb = (mark) => (mark.corrected ? `Corrected to ${mark.corrected}` : mark.state !== "ok" ? "Flagged" : differs() ? "Kept as written" : "Accepted");
const told = (mark) => `${verb(mark)} by ${mark.name}${mark.note ? `: ${mark.note}` : ""}`;

function showTally() {
  const done = figures.map(markOf).filter(Boolean);
  const open = figures.filter((figure) => !markOf(figure));
  const counts = {
    doubtful: open.filter((figure) => figure.doubtful).length,
    accepted: done.filter((mark) => mark.state === "ok" && !mark.corrected).length,
    flagged: done.filter((mark) => mark.state === "flagged" && !mark.corrected).length,
    corrected: done.filter((mark) => mark.corrected).length,
  };
  byId("left").textContent = !figures.length ? "No figures to review" : open.length ? `${open.length} of ${figures.length} left` : `All ${figures.length} reviewed`;
  byId("counts").textContent = Object.entries(counts).filter(([, n]) => n).map(([name, n]) => `${n} ${name}`).join(" · ");
  byId("reviewed").value = done.length / (figures.length || 1);
}

function show() {
  showTally();
  const mark = current && markOf(current);
  document.body.classList.toggle("reviewing", Boolean(current));
  byId("begin").firstChild.textContent = last || Object.keys(marks).length ? "Go on" : "Start the review";
  byId("begin").hidden = Boolean(current) || !figures.length;
  byId("verdicts").hidden = !current || !remark.hidden;
  byId("accept").textContent = differs() ? "Keep as written" : "Accept";
  byId("accept").parentElement.classList.toggle("accept", !differs());
  byId("undo").hidden = !mark;
  bar.querySelector(".stepper").hidden = !figures.length;
  if (!current) {
    const hint = figures.length ? "Choose any figure, or step through them all, doubtful ones first." : "";
    return byId("current").replaceChildren(element("span", "quiet clip", hint));
  }
  const status = element("span", `badge ${TONES[current.status] ?? ""}`, current.label);
  const doubt = current.doubtful && TONES[current.status] !== "bad" ? [element("span", "badge warn", "doubtful")] : [];
  const before = (marks[current.id] ?? []).slice(0, -1).filter((earlier) => earlier && earlier.name !== mark?.name).at(-1);
  const about = mark ? told(mark) + (before ? ` · Before that: ${told(before)}` : "") : current.where;
  const line = Object.assign(element("small", "clip", about), { title: about });
  byId("current").replaceChildren(element("p", "", element("b", "clip", current.text), status, ...doubt), line);
}

function choose(figure) {
  if (figure !== current) remark.hidden = true;
  [current, last] = [figure, figure ?? last];
  history.replaceState(null, "", figure ? `#${figure.id}` : location.pathname);
  show();
}

function open(figure) {
  choose(figure);
  viewer().select(figure.id);
}

/** The figures after the one on show, going round to those before it. With none on show, it starts at the last that was. */
function onward() {
  const place = current ? figures.indexOf(current) + 1 : Math.max(figures.indexOf(last), 0);
  return [...figures.slice(place), ...figures.slice(0, place)];
}

const nextOpen = () => onward().find((figure) => !markOf(figure));

let redrawing;
function take(latest) {
  if (JSON.stringify(latest) === JSON.stringify(marks)) return;
  marks = latest;
  show();
  clearTimeout(redrawing);
  redrawing = setTimeout(async () => {
    const html = await request(frame.src).then((response) => response.text(), (error) => toast(error.message));
    if (html && latest === marks) viewer().refresh(new DOMParser().parseFromString(html, "text/html"));
  }, 250);
}

/** Take in what other tabs have signed off. */
async function catchUp() {
  take((await send("GET", bar.dataset.url)).marks);
}

async function askName() {
  const field = Object.assign(reviewer.querySelector("input"), { value: localStorage.getItem("reviewer") ?? "" });
  if (await answered(reviewer)) localStorage.setItem("reviewer", field.value.trim());
}

async function hasName() {
  if (!localStorage.getItem("reviewer")) await askName();
  return Boolean(localStorage.getItem("reviewer"));
}

async function sign(fields) {
  const figure = current;
  const decision = { target: figure.id, name: localStorage.getItem("reviewer"), seen: marks[figure.id]?.length ?? 0, ...fields };
  take((await send("POST", bar.dataset.url, decision).catch((error) => catchUp().then(() => Promise.reject(error)))).marks);
  viewer().mark(figure.id, markOf(figure)?.state ?? null);
  remark.hidden = true;
  // A correction stays in view, with what follows from it.
  const next = current === figure && !fields.corrected && nextOpen();
  if (next) open(next);
  else show();
}

async function writeRemark(correcting) {
  if (!current || !(await hasName())) return;
  const { corrected, note } = remark.elements;
  Object.assign(corrected, { hidden: !correcting, required: correcting, value: markOf(current)?.corrected ?? "" });
  note.value = markOf(current)?.note ?? "";
  remark.querySelector(".problem").hidden = true;
  remark.hidden = false;
  show();
  (correcting ? corrected : note).focus();
  // Typing replaces only the digits, so that 18,365 for $18,434 million keeps its scale.
  const likely = current.expected ?? current.text;
  const digits = correcting && !corrected.value && likely.match(/^(\D{0,5})(\d[\d,.]*)\D{0,12}$/);
  if (digits) Object.assign(corrected, { value: likely }).setSelectionRange(digits[1].length, digits[1].length + digits[2].length);
  else if (correcting && !corrected.value) corrected.value = current.expected ?? "";
}

function cancelRemark() {
  remark.hidden = true;
  show();
}

const KEYS = {
  j: () => figures.length && open((!current && nextOpen()) || onward()[0]),
  k: () => figures.length && open(figures.at(Math.max(figures.indexOf(last), 0) - 1)),
  async a() {
    // Only Undo takes a correction away.
    if (current && markOf(current)?.corrected) return open(nextOpen() ?? current);
    if (current && (await hasName())) await sign({ state: "ok" });
  },
  f: () => writeRemark(false),
  c: () => writeRemark(true),
  async u() {
    if (!current || !markOf(current)) return;
    const { id } = current;
    take((await send("DELETE", `${bar.dataset.url}?${new URLSearchParams({ target: id })}`)).marks);
    viewer().mark(id, null);
  },
  "?": askName,
};

function inTurn(work) {
  turn = turn.then(work).catch((error) => toast(error.message));
}

function onKey(event) {
  const key = event.key.toLowerCase();
  if (key === "escape" && !remark.hidden) return cancelRemark();
  if (key === "escape" && current && !document.querySelector("dialog[open]")) return viewer().close();
  const typing = event.target.closest?.("input:not([type=checkbox]), textarea, select") || document.querySelector("dialog[open]");
  if (!KEYS[key] || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A key that is held down may step, and never signs.
  if (!event.repeat || "jk".includes(key)) inTurn(KEYS[key]);
}

async function download(link) {
  toast("Preparing the file…", 60);
  const response = await request(link.href + (byId("for-client").checked ? "?client=true" : ""));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  const warnings = decodeURIComponent(response.headers.get("Vmao-Warnings"));
  toast(`Downloaded ${name}. ${warnings}`, warnings ? 20 : 3);
}

document.addEventListener("keydown", onKey);
bar.addEventListener("click", (event) => event.target.closest("[data-key]") && inTurn(KEYS[event.target.closest("[data-key]").dataset.key]));
byId("cancel").addEventListener("click", cancelRemark);
remark.addEventListener("submit", (event) => {
  event.preventDefault();
  const { corrected, note } = remark.elements;
  // A flag's note is added to a correction, and doesn't replace it.
  const fields = corrected.value ? { corrected: corrected.value } : {};
  inTurn(() => attempt(remark, () => sign({ state: "flagged", note: note.value, ...fields })));
});
byId("exports").addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  link.closest("details").open = false;
  download(link).catch((error) => toast(error.message));
});
document.addEventListener("visibilitychange", () => document.hidden || inTurn(catchUp));

inTurn(async () => {
  const loaded = document.readyState === "complete" || new Promise((resolve) => addEventListener("load", resolve));
  ({ figures, marks } = await send("GET", bar.dataset.url));
  await loaded;
  const shown = frame.contentDocument;
  const panel = shown.getElementById("panel");
  const withId = (wanted) => figures.find(({ id }) => id === wanted) ?? null;
  shown.head.append(Object.assign(shown.createElement("link"), { rel: "stylesheet", href: "/static/framed.css" }));
  shown.addEventListener("keydown", onKey);
  shown.addEventListener("figure", (event) => choose(withId(event.detail.id)));
  // Nobody signs off a figure whose source has been closed, or has given way to a citation's.
  new MutationObserver(() => panel.hidden && choose(null)).observe(panel, { attributeFilter: ["hidden"] });
  shown.addEventListener("click", (event) => event.target.closest("main [data-panel]") && choose(null), { capture: true });
  const linked = withId(location.hash.slice(1));
  if (linked) open(linked);
  else show();
});
