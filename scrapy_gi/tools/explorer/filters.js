// The controls. `read()` sets one from what is chosen, `passes(row)` tests a row, and `draw(rows)` shows the rows that
// all the other filters let through.

const BARS = 25;
const STOPS_A_BAR = 4;
const FIRST_TOGGLES = 24;

class RangeFilter {
  constructor(column) {
    this.column = column;
    this.keys = [`${column.name}.min`, `${column.name}.max`];
    const few = column.distinct.length <= BARS;
    const stops = (this.stops = few ? column.distinct : stopsOf(column));
    const edges = few ? stops : stops.slice(0, -1).filter((_, stop) => stop % STOPS_A_BAR === 0);
    this.barOf = Int8Array.from(column.numbers, value => edges.findLastIndex(edge => edge <= value));
    this.bars = edges.map(() => element("div", {}, element("i"), element("i")));
    const ends = [stops[0], stops.at(-1)];
    this.thumbs = ["from", "to"].map((name, side) => element("input", {
      type: "range", min: 0, max: stops.length - 1, ariaLabel: `${column.label} ${name}`, autocomplete: "off",
      oninput: ({ target }) => {
        const value = side ? Math.max(stops[target.value], this.bounds[0]) : Math.min(stops[target.value], this.bounds[1]);
        this.bound(side, value === ends[side] ? NaN : value);
      },
      onchange: () => remember(this.keys[side]),
    }));
    this.boxes = ["least", "greatest"].map((name, side) => element("input", {
      type: column.kind === "date" ? "date" : "text", inputMode: "decimal", autocomplete: "off",
      ariaLabel: `${name} ${column.label}`, placeholder: formatNumber(column, ends[side]),
      oninput: ({ target }) => { this.bound(side, this.parse(target.value)); remember(this.keys[side]); },
      onblur: () => this.read(),
    }));
    this.slider = element("div", { className: "slider" }, element("span"), ...this.thumbs);
    this.note = element("span");
    this.box = filterBox(column, this.note, element("div", { className: "bars" }, ...this.bars), this.slider,
      element("div", { className: "bounds" }, this.boxes[0], "–", this.boxes[1]));
  }

  // Reads "400000", "$400,000", "400 000" and "400k". Anything else is NaN.
  parse(text) {
    if (this.column.kind === "date") return Date.parse(text);
    const plain = text.normalize("NFKC").replace("−", "-").replace(/\s|,(?=\d{3})/g, "").replace(",", ".").toLowerCase();
    const [, sign, digits, suffix] = /^(-?)(?:\p{L}\.|[^\d.])*(\d*\.?\d+(?:e[-+]\d+)?)(.*)/u.exec(plain) ?? [];
    const isUnit = suffix === this.column.unit?.toLowerCase();
    return Number(sign + digits) * (isUnit ? 1 : suffix === "k" ? 1e3 : suffix === "m" ? 1e6 : 1);
  }

  bound(side, value) {
    choose(this.keys[side], Number.isNaN(value) ? [] : [this.column.kind === "date" ? isoDay(value) : value]);
  }

  read() {
    const { column, stops } = this;
    const given = this.keys.map(key => this.parse(chosen.get(key) ?? ""));
    this.active = given.some(Number.isFinite);
    this.bounds = given.map((value, side) => (Number.isFinite(value) ? value : side ? Infinity : -Infinity));
    this.bounds.forEach((value, side) => {
      const [thumb, box] = [this.thumbs[side], this.boxes[side]];
      thumb.value = Math.max(0, stops.findLastIndex(stop => stop <= value));
      this.slider.style.setProperty(side ? "--to" : "--from", thumb.value / thumb.max);
      const text = Number.isFinite(value) ? formatNumber(column, value) : "";
      thumb.ariaValueText = text || box.placeholder;
      const isBeingTyped = box === document.activeElement && Object.is(this.parse(box.value), given[side]);
      // A date's box shows no placeholder.
      if (!isBeingTyped) box.value = column.kind === "date" ? thumb.ariaValueText : text;
    });
    // Where the two thumbs meet, the one on top must be the one that has room to move.
    this.thumbs[0].style.zIndex = this.thumbs[0].value > stops.length / 2 - 1 ? 1 : 0;
    const unknown = records.length - column.sorted.length;
    this.note.textContent = unknown ? `${exact.format(unknown)} with no value${this.active ? " left out" : ""}` : "";
  }

  passes(row) {
    const value = this.column.numbers[row];
    return value >= this.bounds[0] && value <= this.bounds[1];
  }

  draw(rows) {
    const [offered, passed] = [0, 1].map(() => new Int32Array(this.bars.length));
    for (const row of rows) {
      const bar = this.barOf[row];
      if (bar < 0) continue;
      offered[bar]++;
      if (this.passes(row)) passed[bar]++;
    }
    const tallest = Math.max(1, ...offered);
    const height = size => (size ? `${Math.max(4, (100 * size) / tallest)}%` : 0);
    this.bars.forEach((bar, place) => {
      bar.firstChild.style.height = height(offered[place]);
      bar.lastChild.style.height = height(passed[place]);
    });
  }
}

// Round values, spread over all but the outliers.
function stopsOf(column) {
  const [least, most] = [column.sorted[0], column.sorted.at(-1)];
  const inner = [quantile(column, 0.01), quantile(column, 0.99)];
  const [low, high] = (inner[0] < inner[1] ? inner : [least, most]).map(column.warp);
  const steps = BARS * STOPS_A_BAR;
  const at = step => column.unwarp(low + (step / steps) * (high - low));
  const finest = column.kind === "date" ? DAY : column.distinct.every(Number.isInteger) ? 1 : 0;
  const stops = Array.from({ length: steps }, (_, step) => {
    const gap = at(step + 1) - at(step);
    const grain = column.kind === "date" ? DAY : Math.max(finest, roundStep(gap / 2));
    return Number((Math.round(at(step) / grain) * grain).toPrecision(14));
  });
  return [...new Set([least, ...stops.filter(value => value > least && value < most).sort((a, b) => a - b), most])];
}

// A category's toggles offer any of those chosen; a list's ask for all of them ("garden" and "parking").
class ToggleFilter {
  constructor(column) {
    this.column = column;
    this.keys = [`${column.name}.is`];
    this.buttons = column.options.map(option => element("button", {
      value: option, onclick: () => { toggle(this.keys[0], option); remember(); },
    }, option, element("span")));
    this.more = element("button", { className: "more", onclick: () => { this.expanded = !this.expanded; update(); } });
    this.more.hidden = column.options.length <= FIRST_TOGGLES;
    this.note = element("span");
    this.box = filterBox(column, this.note, element("div", { className: "toggles" }, ...this.buttons, this.more));
  }

  read() {
    this.codes = chosen.getAll(this.keys[0]).map(option => this.column.options.indexOf(option));
    this.active = this.codes.length > 0;
    this.note.textContent = this.codes.length < 2 ? "" : this.column.kind === "list" ? "all of these" : "any of these";
    this.more.textContent = this.expanded ? "Show fewer" : `Show all ${exact.format(this.buttons.length)}`;
  }

  passes(row) {
    const codes = this.column.codes[row];
    return this.column.kind === "list" ? this.codes.every(code => codes.includes(code)) : this.codes.includes(codes[0]);
  }

  draw(rows) {
    const sizes = new Int32Array(this.buttons.length);
    const narrows = this.active && this.column.kind === "list";
    for (const row of rows) {
      if (!narrows || this.passes(row)) for (const code of this.column.codes[row]) sizes[code]++;
    }
    this.buttons.forEach((button, code) => {
      button.hidden = code >= FIRST_TOGGLES && !this.expanded && !this.codes.includes(code);
      if (button.hidden) return;
      button.ariaPressed = this.codes.includes(code);
      button.lastChild.textContent = exact.format(sizes[code]);
      button.classList.toggle("empty", !sizes[code]);
    });
  }
}

class StarFilter {
  keys = ["only"];
  box = Object.assign(find("#shortlist"), { onclick: () => { toggle("only", "starred"); remember(); } });

  read() {
    this.rows = new Set(chosen.getAll("star").filter(key => rowOfKey.has(key)).map(key => rowOfKey.get(key)));
    this.box.ariaPressed = this.active = chosen.has("only", "starred");
    this.box.disabled = !this.rows.size && !this.active;
    this.box.textContent = `★ ${exact.format(this.rows.size)} starred`;
    for (const star of document.querySelectorAll(".star")) star.ariaPressed = this.rows.has(rowOfKey.get(star.value));
  }

  passes(row) {
    return this.rows.has(row);
  }

  draw() {}
}

function filterBox(column, note, ...parts) {
  return element("section", { className: "filter", ariaLabel: column.label }, element("h2", {}, column.label, note), ...parts);
}

function filtersOf(column) {
  if (isScale(column)) return column.distinct.length > 1 && !column.coordinate ? [new RangeFilter(column)] : [];
  const varies = column.options && (column.options.length > 1 || (!column.companion && column.values.includes(null)));
  return varies && (column !== heading || column === sites) ? [new ToggleFilter(column)] : [];
}

// The rows that pass every filter. Each control is redrawn with those, plus the rows that it alone holds back.
function applyFilters(filters) {
  for (const filter of filters) filter.read();
  const active = filters.filter(filter => filter.active);
  const heldBack = active.map(() => []);
  const shown = [];
  for (const row of everyRow) {
    let failures = 0, culprit = 0;
    for (let place = 0; place < active.length && failures < 2; place++) {
      if (!active[place].passes(row)) [failures, culprit] = [failures + 1, place];
    }
    if (failures === 0) shown.push(row);
    else if (failures === 1) heldBack[culprit].push(row);
  }
  for (const filter of filters) {
    filter.draw(filter.active ? shown.concat(heldBack[active.indexOf(filter)]) : shown);
    filter.box.classList.toggle("active", filter.active);
  }
  return shown;
}
