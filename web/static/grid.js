// The grid's form: its columns, saved sets of them, and the estimate.

import { attempt, element, worded } from "./controls.js";
import { addItem, changed, extrasOf, valuesOf } from "./fields.js";
import { send, upload } from "./requests.js";

const form = document.getElementById("grid");
const [list, estimate] = [document.getElementById("columns"), document.getElementById("estimate")];
const lines = () => [...list.querySelectorAll("[data-item]")];
const nameOf = (line) => line.querySelector("[name=name]").value.trim();
const named = () => valuesOf(form).columns.filter((column) => column.name.trim());

/** One field holds a column's question or, after an equals sign as in a spreadsheet, its formula. */
function readDetails() {
  for (const line of lines()) {
    const [field, column] = [line.querySelector("[data-detail]"), extrasOf(line)];
    if (!line.dataset.shown) field.value = column.formula ? `= ${column.formula}` : (column.question ?? "");
    line.dataset.shown = "true";
    const formula = field.value.match(/^\s*(?:=|(?=\(*\[))\s*(.*)/)?.[1];
    Object.assign(column, { formula: formula ?? "", question: formula === undefined ? field.value : "" });
    field.classList.toggle("formula", formula !== undefined);
  }
}

function addColumns(columns) {
  lines().filter((line) => !nameOf(line)).forEach((line) => line.remove());
  const known = new Set(lines().map(nameOf));
  for (const column of columns) if (!known.has(column.name)) addItem(list, column);
  changed(form);
}

let [pause, asked] = [0, 0];
async function showEstimate() {
  const turn = ++asked;
  if (!named().length && !form.elements.start_from) return estimate.replaceChildren("Name a column, or add a saved set, to see the estimate.");
  estimate.replaceChildren("Estimating…");
  try {
    const { html } = await send("POST", "/grid/estimate", valuesOf(form));
    if (turn === asked) estimate.innerHTML = html;
  } catch (error) {
    if (turn === asked) estimate.replaceChildren(element("span", "warn-text", ...worded(error.message)));
  }
}

/** Show in each line's first choice the type that it gets unless the person picks another. */
async function showTypes() {
  const [turn, shown] = [asked, lines()];
  const values = valuesOf(form);
  const { types } = await send("POST", "/grid/types", values);
  if (turn !== asked) return;
  shown.forEach((line, n) => {
    const { options } = line.querySelector("[name=type]");
    const likely = nameOf(line) && !values.columns[n].type && [...options].find(({ value }) => value === types[n]);
    options[0].text = likely ? `${likely.text} (auto)` : "Automatic";
  });
}

function showOutlook() {
  showEstimate();
  showTypes().catch(() => {}); // The estimate meets the same problem, and shows it.
}

// Before the draft is saved, so that it has the formulas.
form.addEventListener("input", readDetails, { capture: true });
form.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(showOutlook, 500);
});
list.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault(); // Enter starts another column, and never a run that costs money.
  const next = event.target.closest("[data-item]").nextElementSibling;
  if (next) next.querySelector("input").focus();
  else form.querySelector("[data-add]").click();
});
for (const chip of document.querySelectorAll("[data-columns]")) {
  chip.addEventListener("click", () => addColumns(JSON.parse(chip.dataset.columns)));
}
estimate.addEventListener("click", ({ target }) => {
  for (const [name, limit] of Object.entries(JSON.parse(target.dataset.allow ?? "{}"))) {
    form.elements[`choices.${name}`].value = limit;
    changed(form);
  }
});
document.getElementById("sheet").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (file) await attempt(form, async () => addColumns((await upload(`/columns?${new URLSearchParams({ name: file.name })}`, file)).columns));
  target.value = "";
});
document.querySelector("#save-columns form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(event.target, async () => {
    await send("POST", "/columns", { ...valuesOf(event.target), columns: named() });
    location.reload();
  });
});

if (!lines().length) addItem(list);
readDetails();
showOutlook();
