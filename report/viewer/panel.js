// The panel that shows each figure's source. It uses `all`, `longTables`, `adoptTables` and `copyTable` from tables.js.
// A page that embeds the viewer hears of each opened figure by a "figure" event, and steers it through `window.viewer`.

const data = JSON.parse(document.getElementById("data").textContent);
const panel = document.getElementById("panel");
const detail = panel.querySelector(".detail");
let chosen = null;
let path = []; // The keys of the panels that led to the one on show, and then its own.

/** Every figure in the order in which it is shown, with `rows` choosing among a long table's rows. */
function figures(rows = (longTable) => longTable.kept) {
  return all("main .browser, main [data-target]:not(.browser *)").flatMap((element) =>
    longTables.has(element) ? rows(longTables.get(element)).flatMap((row) => (row.figures ??= all("[data-target]", row))) : element,
  );
}

const figureWhere = (key, value) => figures((longTable) => longTable.rows).find((figure) => figure.dataset[key] === value);

async function markupOf(key) {
  if (data.panels) {
    // A large report's panels come in batches, each as gzipped JSON in base64.
    const batch = data.panels[Math.floor(key.split("-")[1] / data.batch)];
    if (typeof batch !== "string") return batch[key];
    const bytes = new Blob([Uint8Array.from(atob(batch), (letter) => letter.charCodeAt(0))]);
    return (await new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json())[key];
  }
  const response = await fetch(`${data.base}panel/${key}`).catch(() => null);
  return response?.ok ? response.json() : null;
}

async function show(keys) {
  path = keys;
  const markup = await markupOf(keys.at(-1));
  if (path !== keys) return;
  // Python wrote the markup, and escaped all text in it.
  if (markup) detail.innerHTML = markup;
  else detail.replaceChildren(Object.assign(document.createElement("p"), { className: "summary", textContent: panel.dataset.lost }));
  for (const image of all("[data-picture]", detail)) image.setAttribute("href", data.pictures[image.dataset.picture]);
  panel.querySelector("[data-action=back]").hidden = keys.length < 2;
  panel.querySelector("[data-action=zoom]").hidden = !detail.querySelector(".sheet");
  centre();
}

/** Scrolls the source to its figure, with the column's header and the row's label too if there is room. */
function centre() {
  const view = detail.querySelector(".exhibits");
  const target = view?.querySelector(".here") ?? view?.querySelector(".quoted");
  if (!target || view.querySelector(".caption:first-child + .formula")) return;
  const [frame, own] = [view, target].map((element) => element.getBoundingClientRect());
  const others = (kind) => all(kind, target.closest(".sheet, .passage")).map((mark) => mark.getBoundingClientRect());
  const middle = (marks, low, high, room) => {
    const [start, end] = [Math.min(own[low], ...marks.map((m) => m[low])), Math.max(own[high], ...marks.map((m) => m[high]))];
    return end - start < room ? (start + end) / 2 : (own[low] + own[high]) / 2;
  };
  const quotes = target.matches(".here") ? [] : others(".quoted");
  view.scrollTop += middle([...others(".head"), ...quotes], "top", "bottom", view.clientHeight - 90) - (frame.top + view.clientHeight / 2 + 12);
  view.scrollLeft += middle([...others(".label"), ...quotes], "left", "right", view.clientWidth - 16) - (frame.left + view.clientWidth / 2);
}

function choose(link) {
  chosen?.classList.remove("chosen");
  (chosen = link).classList.add("chosen");
  const row = link.closest("tr");
  if (!link.isConnected) [...longTables.values()].find((longTable) => longTable.rows.includes(row)).reveal(row);
  const order = figures();
  const place = order.findIndex((figure) => figure.dataset.panel === link.dataset.panel);
  panel.querySelector("output").value = place < 0 ? "" : `${(place + 1).toLocaleString()} / ${order.length.toLocaleString()}`;
}

function setShown(shown) {
  panel.hidden = !document.documentElement.classList.toggle("reading", shown);
}

function open(link) {
  const key = link.dataset.panel;
  choose(link);
  for (let part = link; (part = part.parentElement.closest("details")); ) part.open = true;
  setShown(true);
  if (document.hasFocus()) panel.focus({ preventScroll: true });
  link.scrollIntoView({ block: "nearest", inline: "nearest" });
  const id = link.dataset.target ?? figureWhere("panel", key)?.dataset.target;
  if (id !== undefined) link.dispatchEvent(new CustomEvent("figure", { bubbles: true, detail: { id } }));
  return show([key]);
}

function close() {
  setShown(false);
  chosen?.classList.remove("chosen");
  chosen?.focus({ preventScroll: true });
}

function step(by, { doubtfulFirst = false } = {}) {
  let order = figures();
  if (doubtfulFirst) order = [true, false].flatMap((doubt) => order.filter((figure) => "doubtful" in figure.dataset === doubt));
  const place = order.findIndex((figure) => figure.dataset.panel === chosen?.dataset.panel);
  // From a citation, it goes on to the figure that stands next to it.
  const after = order.findIndex((figure) => chosen?.compareDocumentPosition(figure) & Node.DOCUMENT_POSITION_FOLLOWING);
  const next = place >= 0 ? place + by : Math.max(after, 0) - (by < 0);
  if (order.length) return open(order.at(next % order.length));
}

const actions = {
  close,
  copy: copyTable,
  back: () => (show(path.slice(0, -1)), panel.focus({ preventScroll: true })),
  zoom: (button) => ((button.ariaPressed = String(panel.classList.toggle("zoomed"))), centre()),
};

document.addEventListener("click", (event) => {
  const control = event.target.closest('a[href^="#"], button') ?? event.target.closest(".browser td")?.querySelector(".figure");
  if (!control) return;
  // Inside a notebook's frame, following even a local link would load the notebook's own address.
  event.preventDefault();
  const { panel: key, action, step: by, sort, turn } = control.dataset;
  const longTable = longTables.get(control.closest(".browser"));
  if (key && panel.contains(control)) show([...path, key]).then(() => panel.focus({ preventScroll: true }));
  else if (key) open(control);
  else if (action) actions[action](control);
  else if (by) step(Number(by));
  else if (sort) longTable.sortBy(Number(sort));
  else if (turn) longTable.change({ page: longTable.state.page + Number(turn) });
  else if (control.hash) {
    const part = document.getElementById(control.hash.slice(1));
    part.closest("details")?.setAttribute("open", "");
    part.scrollIntoView();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches("input, select")) return;
  // Arrows are left to scroll whatever has the focus, and the page while no figure is open.
  const arrows = panel.hidden || event.target.matches(".exhibits, .scroll") ? {} : { ArrowRight: 1, ArrowLeft: -1 };
  const by = { n: 1, p: -1, ...arrows }[event.key];
  if (by) step(by);
  else if (event.key === "Escape" && !panel.hidden) close();
  else if (event.key === "Backspace" && !panel.hidden && path.length > 1) actions.back();
  else return;
  event.preventDefault();
});

adoptTables();

window.viewer = {
  step,
  close,
  /** Opens the figure that has this sign-off id. */
  select(id) {
    const figure = figureWhere("target", id);
    return figure && open(figure);
  },
  /** Shows a figure as "ok" or "flagged", or with null as not signed off. */
  mark(id, state) {
    const figure = figureWhere("target", id);
    if (!figure) return;
    let next = figure.nextElementSibling;
    while (next && !next.matches(".signed, .figure")) next = next.nextElementSibling;
    if (next?.matches(".signed")) next.remove();
    if (!state) return figure.removeAttribute("data-signed");
    figure.dataset.signed = state;
    const said = Object.assign(document.createElement("span"), { className: "signed", textContent: document.querySelector("main").dataset[state] });
    figure.after(said);
  },
  /** Takes the content of a newer copy of the page, and keeps the sorting, filters and open figure. */
  refresh(newer) {
    const states = new Map([...longTables].map(([root, { state }]) => [root.querySelector("thead").textContent, state]));
    const scrolls = all("main .scroll").map(({ scrollTop, scrollLeft }) => [scrollLeft, scrollTop]);
    const unfolded = all("main details").map((part) => part.open);
    for (const name of ["main", "#bar"]) document.querySelector(name).replaceWith(document.adoptNode(newer.querySelector(name)));
    all("main details").forEach((part, n) => (part.open = unfolded[n]));
    adoptTables(states);
    all("main .scroll").forEach((view, n) => view.scrollTo(...(scrolls[n] ?? [0, 0])));
    const again = !panel.hidden && figureWhere("panel", chosen.dataset.panel);
    if (again) choose(again);
    return panel.hidden ? undefined : show([...path]);
  },
};
