// Tables that sort, filter, copy and print. This and panel.js are joined, in that order, into the page's one script.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
const longTables = new Map();

/** A long table. All its rows are kept, and only one page of those that pass the filters is in the document. */
class LongTable {
  constructor(root, state = { column: null, direction: 1, page: 0, filters: {} }) {
    Object.assign(this, { root, state, body: root.querySelector("tbody"), size: Number(root.dataset.rows) });
    this.rows = [...this.body.rows, ...root.querySelector("template").content.children];
    for (const control of all("[name]", root)) control.value = state.filters[control.name] ?? "";
    root.classList.toggle("short", this.rows.length < 8 && root !== document.querySelector(".browser"));
    root.addEventListener("input", ({ target }) => this.change({ filters: { ...this.state.filters, [target.name]: target.value } }));
    this.arrange();
  }

  change(changes) {
    Object.assign(this.state, { page: 0 }, changes);
    this.arrange();
    this.root.querySelector(".scroll").scrollTop = 0;
  }

  sortBy(column) {
    const { column: before, direction } = this.state;
    this.change(column !== before ? { column, direction: 1 } : { column: direction > 0 ? column : null, direction: -1 });
  }

  sorted() {
    const { column, direction } = this.state;
    if (column === null) return this.rows;
    const keyed = this.rows.map((row) => [row.cells[column].dataset.value ?? textOf(row.cells[column]), row]);
    const order = (a, b) => (isNaN(a - b) ? collator.compare(a, b) : a - b);
    return keyed.sort(([a], [b]) => !a - !b || direction * order(a, b)).map(([, row]) => row);
  }

  filtered(rows) {
    const { text = "", column = "", status = "" } = this.state.filters;
    const wanted = text.trim().toLowerCase();
    const scope = (row) => (column ? row.cells[column] : row);
    if (status) rows = rows.filter((row) => (scope(row).querySelector(".figure") ? scope(row) : row).querySelector(status));
    if (!wanted) return rows;
    // In one column, "no" means the cells that say just that, and not also "not stated".
    const exact = column ? rows.filter((row) => textOf(scope(row)).toLowerCase() === wanted) : [];
    return exact.length ? exact : rows.filter((row) => scope(row).textContent.toLowerCase().includes(wanted));
  }

  arrange() {
    this.kept = this.filtered(this.sorted());
    for (const button of all("[data-sort]", this.root)) {
      const sorts = Number(button.dataset.sort) === this.state.column;
      button.parentNode.ariaSort = sorts ? (this.state.direction > 0 ? "ascending" : "descending") : null;
    }
    this.turn(this.state.page);
  }

  turn(page) {
    const first = (this.state.page = page) * this.size;
    const rows = this.kept.slice(first, first + this.size);
    if (rows.length !== this.body.rows.length || rows.some((row, n) => row !== this.body.rows[n])) this.body.replaceChildren(...rows);
    const output = this.root.querySelector("output");
    const numbers = { first: first + 1, last: first + rows.length, total: this.kept.length };
    const said = output.dataset.text.replace(/{(\w+)}/g, (_, name) => numbers[name].toLocaleString());
    output.value = rows.length ? said : output.dataset.none;
    const [earlier, later] = all("[data-turn]", this.root);
    earlier.disabled = page === 0;
    later.disabled = numbers.last >= numbers.total;
    earlier.hidden = later.hidden = earlier.disabled && later.disabled;
  }

  reveal(row) {
    if (!this.kept.includes(row)) {
      for (const control of all("[name]", this.root)) control.value = "";
      this.change({ filters: {} });
    }
    this.turn(Math.floor(this.kept.indexOf(row) / this.size));
  }
}

function adoptTables(states = new Map()) {
  longTables.clear();
  for (const root of all(".browser")) longTables.set(root, new LongTable(root, states.get(root.querySelector("thead").textContent)));
}

/** What a cell says, without the marks that code and reviewers have put beside a figure. */
function textOf(cell) {
  const figure = cell.querySelector(".figure");
  const parts = [...cell.childNodes].filter((node) => !figure || !node.matches?.(".remark, .signed, .open"));
  return parts.map((node) => (node.nodeName === "BR" ? " " : node.textContent)).join("").replace(/\s+/g, " ").trim();
}

/** Rows of cells as a spreadsheet pastes them. Text that it would run as a formula gets a leading apostrophe. */
function tabbed(rows) {
  const inert = (text) => (/^[=+\-@＝＋－＠]/.test(text) && !/^[+-]\p{Sc}?\d[\d,.]*(%| \w+)?$/u.test(text) ? `'${text}` : text);
  const quoted = (text) => (text.startsWith('"') ? `"${inert(text).replaceAll('"', '""')}"` : inert(text));
  return rows.map((cells) => cells.map((cell) => quoted(textOf(cell))).join("\t")).join("\n");
}

async function copyTable(button) {
  const figure = button.closest("figure");
  const table = figure.querySelector("table");
  const rows = [table.rows[0], ...(longTables.get(figure)?.kept ?? table.tBodies[0].rows)];
  await navigator.clipboard.writeText(tabbed(rows.map((row) => [...row.cells])));
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), 1500);
}

document.addEventListener("copy", (event) => {
  const selection = getSelection();
  const around = selection.rangeCount ? selection.getRangeAt(0).commonAncestorContainer : null;
  if (!around?.matches?.("table, thead, tbody, tr, .scroll")) return;
  const rows = [...(around.closest("table") ?? around.querySelector("table"))?.rows ?? []];
  const cells = rows.map((row) => [...row.cells].filter((cell) => selection.containsNode(cell, true)));
  event.clipboardData.setData("text/plain", tabbed(cells.filter((row) => row.length)));
  event.preventDefault();
});

/** On paper every row is shown, and a wide table in parts that each repeat its first column. */
function setPrinting(printing) {
  for (const copy of all(".printed")) copy.remove();
  for (const part of all(printing ? "main details:not([open])" : "details.opened")) part.open = part.classList.toggle("opened", printing);
  for (const table of printing ? all("table[data-groups]") : []) {
    const rows = longTables.get(table.closest("figure"))?.sorted() ?? [...table.tBodies[0].rows];
    const parts = Object.assign(document.createElement("div"), { className: "printed" });
    for (const group of table.dataset.groups.split(";")) {
      const part = parts.appendChild(document.createElement("table"));
      const copy = (row, section) => section.insertRow().append(...group.split(",").map((n) => row.cells[n]?.cloneNode(true) ?? ""));
      copy(table.rows[0], part.createTHead());
      // A button isn't drawn again where a header repeats on the next page.
      for (const button of all("button", part)) button.replaceWith(button.textContent);
      const body = part.createTBody();
      for (const row of rows) copy(row, body);
    }
    table.parentNode.before(parts);
  }
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
