// The table. It holds a screenful of rows and grows as it is scrolled, so that a slider never waits for it.

const BATCH = 20;
const LONGEST_CELL = 300;

class Table {
  constructor(hovered) {
    this.box = document.querySelector("#records");
    this.body = this.box.querySelector("tbody");
    this.hovered = hovered;
    this.links = columns.find(column => column.name === "url" && column.kind === "url");
    const others = columns.filter(column => column !== columns[heading] && column !== this.links && !column.companion);
    // Long text and addresses go last, so that the figures are seen without scrolling.
    const isBulky = column => column.kind === "url" || column.values.some(value => value?.length > 80);
    this.columns = [columns[heading], ...others.filter(column => !isBulky(column)), ...others.filter(isBulky)];
    this.headers = this.columns.map(column => element("th", { className: column.kind, title: column.label },
      element("button", { onclick: () => this.sortBy(column) }, column.label)));
    const widths = this.columns.map(widthOf);
    this.headers.forEach((header, place) => { header.style.width = `${widths[place]}px`; });
    this.box.querySelector("table").style.width = `${widths.reduce((sum, width) => sum + width)}px`;
    this.box.querySelector("tr").append(...this.headers);
    this.order = everyRow;
    this.box.onscroll = () => this.grow();
    this.body.onpointerleave = () => hovered(undefined);
  }

  sortBy(column) {
    const header = this.headers[this.columns.indexOf(column)];
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of this.headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const { values } = column;
    const compare = isScale(column) ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
    const known = everyRow.filter(row => values[row] !== null).sort((a, b) => sign * compare(values[a], values[b]));
    this.order = known.concat(everyRow.filter(row => values[row] === null));
    this.show(this.shown);
  }

  // `picked`, the record whose point was clicked, comes first.
  show(shown, picked) {
    const isShown = new Uint8Array(count);
    for (const row of shown) isShown[row] = row !== picked;
    this.shown = shown;
    this.rows = (picked === undefined ? [] : [picked]).concat(this.order.filter(row => isShown[row]));
    // Most of the first lines outlast a slider's step, and laying them out again would cost more than all else.
    const first = this.rows.slice(0, BATCH), lines = this.body.rows;
    for (const line of [...lines]) if (!first.includes(line.row)) line.remove();
    first.forEach((row, place) => {
      if (lines[place]?.row !== row) this.body.insertBefore(this.line(row), lines[place] ?? null);
      lines[place].classList.toggle("picked", row === picked);
    });
    while (lines.length > first.length) lines[first.length].remove();
    this.box.scrollTop = 0;
    this.grow();
  }

  grow() {
    const { box, body, rows } = this;
    while (body.rows.length < rows.length && box.scrollTop + 1.5 * box.clientHeight > box.scrollHeight) {
      body.append(...rows.slice(body.rows.length, body.rows.length + BATCH).map(row => this.line(row)));
    }
  }

  line(row) {
    return element("tr", { row, onpointerenter: () => this.hovered(row) }, ...this.columns.map((column, place) => {
      const text = formatCell(column, row);
      const target = column.kind === "url" ? text : place === 0 ? this.links?.values[row] : null;
      const label = (text || target || "").slice(0, LONGEST_CELL);
      const content = /^https?:\/\//i.test(target) ? element("a", { href: target, target: "_blank", rel: "noopener noreferrer" }, label) : label;
      return element("td", { className: column.kind, title: text.slice(0, 10 * LONGEST_CELL) }, content);
    }));
  }
}

function widthOf(column) {
  const step = Math.ceil(count / 200);
  const lengths = everyRow.filter(row => row % step === 0).map(row => formatCell(column, row).length);
  const characters = Math.max(column.label.length + 2, ...lengths);
  return 22 + 7.8 * Math.min(characters, column.kind === "url" ? 24 : 38);
}
