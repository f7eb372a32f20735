// The table. It holds a screenful of rows and grows as it is scrolled, so that a slider never waits for it.

const BATCH = 20;
const MOST_PRINTED = 2000;
const LONGEST_CELL = 300;

class Table {
  box = find("#records");
  body = find("tbody");
  rows = [];
  // The rows of the point that was clicked, which come first.
  picked = [];

  constructor() {
    // Long text, addresses and what all records share go last, so that the figures are seen without scrolling.
    const isMinor = column => column.kind === "url" || column.coordinate || column.values.some(value => value?.length > 80) ||
      (records.length > 1 && column.values.every(value => value === column.values[0]));
    const others = columns.filter(column => ![heading, links, changes].includes(column) && !column.companion);
    const major = others.filter(column => !isMinor(column));
    const prices = [columns.find(column => column.money), named("price_change", "number")].filter(Boolean);
    this.columns = [...new Set([heading, ...prices, ...major.filter(isFull), ...major, ...others.filter(column => column.kind !== "url"), ...others])];
    this.classes = this.columns.map(column => (column === heading ? "title" : isMinor(column) && !prices.includes(column) ? "minor" : column.kind));
    this.headers = this.columns.map((column, place) => element("th", { className: this.classes[place], style: `--width: ${widthOf(column)}px` },
      element("button", { onclick: () => this.sortBy(column) }, column.label)));
    find("thead tr").append(...this.headers);
    this.box.onscroll = () => this.grow();
    this.body.onpointerleave = () => plot?.hover([]);
    this.body.onkeydown = event => this.step(event);
    // Printing and "select all" take what is in the page, so the other rows are put there first.
    addEventListener("beforeprint", () => this.grow(MOST_PRINTED));
    addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
      if (key === "a" && (ctrlKey || metaKey) && !target.matches("input")) this.grow(MOST_PRINTED);
    });
  }

  sortBy({ name }) {
    const order = chosen.get("sort") === name && !chosen.has("descending") ? ["yes"] : [];
    chosen.set("sort", name);
    this.picked = [];
    choose("descending", order);
    remember();
  }

  sort() {
    const [column, sign] = [this.columns.find(each => each.name === chosen.get("sort")), chosen.has("descending") ? -1 : 1];
    if (column === this.sorted && sign === this.sign) return;
    [this.sorted, this.sign, this.order] = [column, sign, everyRow];
    this.headers.forEach((header, place) => { header.ariaSort = this.columns[place] !== column ? null : sign > 0 ? "ascending" : "descending"; });
    if (!column) return;
    const { values } = column;
    const compare = isScale(column) ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
    const known = everyRow.filter(row => values[row] !== null).sort((a, b) => sign * compare(values[a], values[b]));
    this.order = known.concat(everyRow.filter(row => values[row] === null));
  }

  pick(rows) {
    this.picked = rows;
    update();
  }

  show(shown) {
    this.sort();
    const isLeft = new Uint8Array(records.length);
    for (const row of shown) isLeft[row] = 1;
    this.picked = this.picked.filter(row => isLeft[row]);
    for (const row of this.picked) isLeft[row] = 0;
    const [before, lines] = [this.rows, this.body.rows];
    this.rows = this.picked.concat(this.order.filter(row => isLeft[row]));
    find("#notice").textContent = this.picked.length ? `${counted(this.picked.length, "row")} at this point` : "";
    if (before.length !== this.rows.length || before.some((row, place) => row !== this.rows[place])) {
      // Most of the first lines outlast a slider's step, and laying them out again would cost more than all else.
      const first = this.rows.slice(0, BATCH);
      for (const line of [...lines]) if (!first.includes(line.row)) line.remove();
      first.forEach((row, place) => {
        if (lines[place]?.row !== row) this.body.insertBefore(this.line(row), lines[place] ?? null);
      });
      while (lines.length > first.length) lines[first.length].remove();
      this.box.scrollTop = 0;
    }
    this.grow();
  }

  grow(least = 0) {
    const { box, body, rows } = this;
    const size = () => body.rows.length;
    while (size() < rows.length && (size() < least || box.scrollTop + 1.5 * box.clientHeight > box.scrollHeight)) {
      body.append(...rows.slice(size(), size() + BATCH).map(row => this.line(row)));
    }
    [...body.rows].forEach((line, place) => line.classList.toggle("picked", place < this.picked.length));
    const rest = rows.length - size();
    find("#rest").textContent = !rows.length ? "No record matches. Loosen a filter, or press Reset."
      : rest ? `And ${exact.format(rest)} more. Copy and the downloads take them all.` : "";
  }

  line(row) {
    const cells = this.columns.map((column, place) => {
      const text = formatCell(column, row);
      const content = column === heading ? titleOf(row) : text ? [linked(text.slice(0, LONGEST_CELL), column.kind === "url" && text)] : [];
      const cell = element("td", { className: this.classes[place] }, ...content);
      cell.dataset.label = column.label;
      return cell;
    });
    const hover = () => plot?.hover([row]);
    const onclick = ({ target }) => {
      if (target.matches(".open") || (!target.closest("a, .star") && getSelection().isCollapsed)) openRecord(row);
    };
    const line = element("tr", { row, onclick, onpointerenter: hover, className: changes?.values[row] === "gone" ? "gone" : "" },
      element("td", {}, element("button", { className: "open", ariaLabel: "Open" }), starButton(row)), ...cells);
    line.addEventListener("focusin", hover);
    return line;
  }

  // The up and down keys go to the same button of the next row.
  step(event) {
    const line = event.target.closest("tr");
    const next = { ArrowDown: line.nextSibling, ArrowUp: line.previousSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.querySelector(event.target.matches(".star") ? ".star" : ".open").focus();
    this.grow(next.rowIndex + 1);
  }
}

function widthOf(column) {
  const step = Math.ceil(records.length / 200);
  // East Asian characters are about twice as wide as others.
  const lengths = everyRow.filter(row => row % step === 0).map(row => formatCell(column, row).replace(/[\u2e80-\uffef]/g, "  ").length);
  const characters = Math.max(column.label.length + 3, ...lengths);
  return 22 + 7.8 * Math.min(characters, column.kind === "url" ? 24 : 38) + (column === heading && changes ? 60 : 0);
}
