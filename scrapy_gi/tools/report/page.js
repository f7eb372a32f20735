/** Neighbours in this order are far apart on the colour wheel. Each further round of them has another underline. */
const HUES = [212, 28, 145, 330, 50, 268, 182, 2, 88, 300, 234, 164], LINES = ["", "solid", "dashed", "dotted", "double", "wavy"];
const colourNumbers = new Map(), colours = document.head.appendChild(document.createElement("style"));
/** What the editor adds to the report. */
const hooks = { fieldControls: () => [], listControls: () => [], fieldsEnd: () => [], notice: () => null, clickValue() {}, drawn() {} };
/** The user's place: a page, one of its rows and a pinned field's label. It is kept in the history, for Back. */
const place = { page: 0, row: 0, field: null, column: 0, ...history.state?.place };
/** `view` is what view.py gives. `isStyled` is the user's choice of styles, once they have made one. */
let view, copy, isStyled;

/** A new element. Its children that are strings become text, never markup. */
function make(tag, { data = {}, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.dataset, data);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const soft = (...text) => make("p", { className: "soft" }, ...text);
const percent = share => `${share < 1 ? Math.min(99, Math.round(100 * share)) : 100}%`;
const chip = (name, field) => make("span", { className: "chip", data: { giColour: field } }, name);
const pinned = () => view.fields.findIndex(field => field.label === place.field);
const currentRow = () => view.pages[place.page].rows[place.row];

/** Loading a page's copy takes time, so changes of view and of place wait for their turn. */
let turn = Promise.resolve();
const inTurn = work => (...given) => turn = turn.then(() => work(...given)).catch(reportError);
const show = inTurn(drawView), go = inTurn(drawPlace);

async function drawView(next) {
  if (next.grammar !== view?.grammar) colourNumbers.clear();
  view = next;
  if (!view.pages[place.page]) place.page = 0;
  if (!currentRow()) place.row = 0;
  document.title = `${view.title}: scrapy-gi report`;
  one("h1").textContent = view.title;
  one("#summary").textContent = one("#summary").title = view.summary;
  one("#grammar").innerHTML = view.grammar;
  one("#curve").innerHTML = view.curve;
  one("#show-lists").textContent = `Other lists (${view.lists.length})`;
  one("nav").replaceChildren(...view.pages.map((page, number) =>
    make("button", { title: `${page.count} records`, onclick: () => go({ page: number, row: 0 }) }, `${number + 1}`)));
  colours.textContent = view.fields.map(({ source }, index) => {
    const number = colourNumbers.get(source) ?? colourNumbers.set(source, colourNumbers.size).get(source);
    const line = LINES[Math.floor(number / HUES.length) % LINES.length];
    return `[data-gi-colour="${index}"]{--gi-hue:${HUES[number % HUES.length]};${line && `text-decoration:underline ${line}`}}`;
  }).join("");
  drawLists();
  drawTable();
  if (copy?.html === view.pages[place.page].html) copy.mark(view.pages[place.page].rows, view.fields, colours.textContent);
  await drawPlace({});
}

/** Changes the user's place, and shows it in each of the three panes. With `scrolls` false, the page stays where it is. */
async function drawPlace(change, scrolls = true) {
  Object.assign(place, change);
  history.replaceState({ ...history.state, place }, "");
  const page = view.pages[place.page];
  if (copy?.html !== page.html || copy.page !== place.page) {
    copy = null;
    copy = Object.assign(await PageCopy.load(page.html), { page: place.page });
    copy.mark(page.rows, view.fields, colours.textContent);
    isStyled === undefined ? copy.chooseStyles() : copy.setStyled(isStyled);
    copy.window.scrollTo(0, 0);
    copy.root.addEventListener("click", clickPage);
  }
  all("nav button").forEach((tab, number) => Object.assign(tab, { ariaPressed: number === place.page }));
  scrollWithin(one("nav"), one("nav [aria-pressed=true]"));
  one("#address").textContent = one("#address").title = page.url;
  one("#notice").replaceChildren(...hooks.notice() ?? [page.notice]);
  copy.choose(currentRow(), view.fields);
  drawFields();
  selectCell();
  point(pinned(), scrolls);
  hooks.drawn();
}

/** Brings a field's value into view and says where it comes from. With no field, it shows the record's first value. */
function point(index, scrolls = true) {
  if (!copy) return;
  const { rows } = view.pages[place.page], field = view.fields[index];
  const row = field && !currentRow()?.marks[index].length ? rows.find(each => each.marks[index].length) : currentRow();
  const elements = copy.elements(field ? row?.marks[index] : row?.marks.flat().sort((a, b) => a - b));
  only("gi-pointed", field ? copy.elements(rows.flatMap(each => each.marks[index])).map(shownAround) : [], copy.root);
  const target = elements.find(each => isShown(each) && (field || "giColour" in each.dataset)) ?? elements[0];
  const columns = view.columns.map((column, number) => ({ ...column, number })).filter(column => column.field === index);
  const column = columns.find(each => each.number === place.column) ?? columns.find(each => row?.cells[each.number]);
  const origin = !row ? "No record on this page has it."
    : field?.origin ? `From ${field.origin}.` : target && isShown(target) ? "" : "From text that the page hides.";
  one("#detail").replaceChildren(...field ? [chip(column?.name ?? field.label, index), row?.cells[column?.number] ?? "", make("i", {}, origin)] : []);
  // That line takes room from the frame, so scrolling comes after it.
  const record = field ? null : copy.elements(row?.nodes)[0];
  for (const each of [record, target]) if (scrolls && each && each !== copy.root.body) copy.reveal(shownAround(each));
}

/** Pins a field, in the current record or else in the first that has it. */
function pin(index) {
  const having = view.pages.map(({ rows }, page) => ({ page, row: rows.findIndex(row => row.marks[index]?.length) })).filter(({ row }) => row >= 0);
  const elsewhere = currentRow()?.marks[index]?.length ? {} : having.find(({ page }) => page === place.page) ?? having[0];
  go({ ...elsewhere, field: view.fields[index]?.label ?? null, column: -1 });
}

async function clickPage(event) {
  const record = event.target.closest("[data-gi-record]"), marked = event.target.closest("[data-gi-colour]");
  const row = record ? Number(record.dataset.giRecord) : place.row;
  await go({ row, field: view.fields[marked?.dataset.giColour]?.label ?? null, column: -1 }, false);
  if (!marked) hooks.clickValue(event.target, record);
}

function scrollWithin(pane, element, margin = 0) {
  if (!element) return;
  const outer = pane.getBoundingClientRect(), inner = element.getBoundingClientRect();
  const shift = (before, after) => Math.min(before, Math.max(0, after));
  pane.scrollBy(shift(inner.left - outer.left, inner.right - outer.left - pane.clientWidth),
    shift(inner.top - outer.top - margin, inner.bottom - outer.top - pane.clientHeight));
}

function drawFields() {
  const focused = document.activeElement.dataset.key, items = view.fields.map((field, index) => ({ field, index }));
  const doubtful = items.filter(({ field }) => field.isDoubtful).sort((a, b) => (a.field.confidence || 1) - (b.field.confidence || 1));
  const group = (heading, members) => members.length ? [heading && make("h3", {}, heading), ...members.map(fieldItem)] : [];
  one("#fields").replaceChildren(make("div", {},
    group("Names to check", doubtful),
    group(doubtful.length && "Other fields", items.filter(({ field }) => !field.isDoubtful)),
    !items.length && soft("There are no fields."), hooks.fieldsEnd()));
  all("[data-key]").find(each => each.dataset.key === focused)?.focus({ preventScroll: true });
  scrollWithin(one("#fields"), one("#fields .open"));
}

function fieldItem({ field, index }) {
  const isOpen = index === pinned(), names = field.otherNames.map(([name, chance]) => `${name} (${percent(chance)})`);
  const head = make("button", {
    className: "head", ariaExpanded: isOpen, data: { key: `field ${field.label}` },
    onclick: () => pin(isOpen ? -1 : index),
    onpointermove: event => event.pointerType === "mouse" && point(index),
    onpointerleave: () => place.field === null ? only("gi-pointed", [], copy?.root) : point(pinned()),
    onkeyup: event => event.key === "Tab" && point(index),
  }, chip(field.label, index), make("span", { className: "soft sample" }, field.samples[0]), make("span", {}, field.type),
  make("span", { className: "number" }, percent(field.fill)));
  const sureness = field.confidence > 0 && field.confidence < 1 ? `${percent(field.confidence)} sure: ` : "";
  const reasons = field.evidence.length && `${sureness}${field.evidence.join("; ")}.`.replace(/^./, first => first.toUpperCase());
  return make("div", { className: `field ${isOpen ? "open" : ""}` }, head,
    (isOpen || field.isDoubtful) && reasons && soft(reasons, field.confidence < 1 && names.length && ` It could be ${names.join(" or ")}.`),
    isOpen && hooks.fieldControls(field, index));
}

function drawLists() {
  one("#lists").replaceChildren(...view.lists.map((list, number) => make("div", { className: "offer" },
    make("p", {}, make("b", {}, list.count), `, such as “${list.sample}”`), make("code", {}, list.option), hooks.listControls(number))));
  if (!view.lists.length) one("#lists").append(soft("The pages have no other list."));
}

function drawTable() {
  const kinds = view.columns.map(({ name, field }) => view.fields[field]?.label === name ? view.fields[field].type : "");
  const head = view.columns.map(({ name, field }, column) =>
    make("th", { className: kinds[column], data: { field }, onclick: () => pin(field) }, chip(name, field)));
  const rows = view.pages.flatMap((page, number) => page.rows.map(({ cells }, row) =>
    make("tr", { data: { page: number, row } }, make("td", { className: "soft" }, `${number + 1}`),
      cells.map((text, column) => make("td", { className: kinds[column] }, text.slice(0, 300))))));
  const cut = view.pages.find(page => page.count > page.rows.length);
  one("#records").replaceChildren(
    make("caption", { className: "soft" }, !rows.length ? "No records." : cut && `Only the first ${cut.rows.length} records of each page are shown.`),
    make("thead", {}, rows.length && make("tr", {}, make("th", {}, "page"), head)), make("tbody", {}, rows));
}

/** The table is one tab stop: its current cell. The first cell of a row stands for the whole record. */
function selectCell() {
  const row = one(`#records [data-page="${place.page}"][data-row="${place.row}"]`), field = pinned();
  if (field < 0 || view.columns[place.column]?.field !== field) place.column = view.columns.findIndex(each => each.field === field);
  const cell = row?.cells[place.column + 1], hasFocus = one("#records").contains(document.activeElement);
  for (const each of all("#records [tabindex]")) if (each !== cell) each.removeAttribute("tabindex");
  only("current", [row, cell]);
  if (cell) cell.tabIndex = 0;
  if (hasFocus) cell?.focus({ preventScroll: true });
  scrollWithin(one("#table"), cell, one("#records thead").offsetHeight);
}

function goToCell(cell) {
  if (!cell) return;
  const { page, row } = cell.parentElement.dataset, column = cell.cellIndex - 1;
  go({ page: Number(page), row: Number(row), column, field: view.fields[view.columns[column]?.field]?.label ?? null });
}

one("#records").addEventListener("click", event => {
  const cell = event.target.closest("td");
  if (cell) Object.assign(cell, { tabIndex: 0 }).focus({ preventScroll: true });
  goToCell(cell);
});
one("#records").addEventListener("keydown", event => {
  const cell = event.target, row = cell.parentElement, below = each => each?.cells[cell.cellIndex];
  const moves = {
    ArrowLeft: cell.previousSibling, ArrowRight: cell.nextSibling, Home: row.firstChild, End: row.lastChild,
    ArrowUp: below(row.previousSibling), ArrowDown: below(row.nextSibling),
  };
  if (event.altKey || !(event.key in moves)) return;
  event.preventDefault();
  goToCell(moves[event.key]);
});
one("#styled").addEventListener("change", event => {
  copy.setStyled(isStyled = event.target.checked);
  point(pinned());
});

function showPanel(shown) {
  for (const name of ["fields", "lists"]) {
    one(`#${name}`).hidden = name !== shown;
    one(`#show-${name}`).ariaPressed = name === shown;
  }
}
for (const name of ["fields", "lists"]) one(`#show-${name}`).addEventListener("click", () => showPanel(name));

function showReport() {
  const report = JSON.parse(one("#view").textContent);
  const onclick = ({ target }) => navigator.clipboard.writeText(report.command).then(() => { target.textContent = "Copied"; });
  one("#actions").append("To correct it, run", make("code", { title: report.command }, report.command), make("button", { onclick }, "Copy"));
  show(report);
}

