// The controls. Each has `passes(row)` and `active`, and draws the rows that all the *other* filters let through.

const BARS = 25;
const STOPS_A_BAR = 4;
const MOST_TOGGLES = 24;

class RangeFilter {
  constructor(column, changed) {
    this.column = column;
    const few = column.distinct.length <= BARS;
    this.stops = few ? column.distinct : stopsOf(column);
    const barCount = few ? this.stops.length : Math.ceil((this.stops.length - 1) / STOPS_A_BAR);
    const edges = Array.from({ length: barCount }, (_, bar) => this.stops[few ? bar : bar * STOPS_A_BAR]);
    this.barOf = Int8Array.from(column.numbers, value => edges.findLastIndex(edge => edge <= value));
    this.bars = edges.map(() => element("div", {}, element("i"), element("i")));
    this.inputs = ["from", "to"].map((end, side) => element("input", {
      type: "range", min: 0, max: this.stops.length - 1, ariaLabel: `${column.label} ${end}`,
      oninput: () => { this.moved(side); changed(); },
    }));
    this.slider = element("div", { className: "slider" }, element("span"), ...this.inputs);
    this.note = element("span");
    this.missing = element("small");
    this.box = filterBox(column, this.note, element("div", { className: "bars" }, ...this.bars), this.slider, this.missing);
    this.reset();
  }

  reset() {
    this.inputs[0].value = 0;
    this.inputs[1].value = this.stops.length - 1;
    this.moved(0);
  }

  moved(side) {
    const last = this.stops.length - 1;
    if (this.inputs[0].valueAsNumber > this.inputs[1].valueAsNumber) this.inputs[1 - side].value = this.inputs[side].value;
    const [from, to] = this.inputs.map(input => input.valueAsNumber);
    [this.low, this.high] = [this.stops[from], this.stops[to]];
    this.active = from > 0 || to < last;
    // Where the two thumbs meet, the one on top must be the one that has room to move.
    this.inputs[0].style.zIndex = from > last / 2 ? 1 : 0;
    this.slider.style.setProperty("--from", from / last);
    this.slider.style.setProperty("--to", to / last);
    const ends = [formatNumber(this.column, this.low, ""), formatNumber(this.column, this.high)];
    this.inputs.forEach((input, end) => { input.ariaValueText = ends[end]; });
    this.note.textContent = from === to ? ends[1] : ends.join(" – ");
    const unknown = count - this.column.sorted.length;
    this.missing.textContent = unknown ? `${whole.format(unknown)} with no value${this.active ? " left out" : ""}` : "";
  }

  passes(row) {
    const value = this.column.numbers[row];
    return value >= this.low && value <= this.high;
  }

  draw(rows) {
    const [offered, chosen] = [0, 1].map(() => new Int32Array(this.bars.length));
    for (const row of rows) {
      const bar = this.barOf[row];
      if (bar < 0) continue;
      offered[bar]++;
      if (this.passes(row)) chosen[bar]++;
    }
    const tallest = Math.max(1, ...offered);
    const height = size => (size ? `${Math.max(4, (100 * size) / tallest)}%` : 0);
    this.bars.forEach((bar, place) => {
      bar.firstChild.style.height = height(offered[place]);
      bar.lastChild.style.height = height(chosen[place]);
    });
  }
}

// Round values spread over all but the outliers, evenly or, if they span orders of magnitude, by ratio.
function stopsOf(column) {
  const [least, most] = [column.sorted[0], column.sorted.at(-1)];
  let [low, high] = [quantile(column, 0.005), quantile(column, 0.995)];
  if (low === high) [low, high] = [least, most];
  const steps = BARS * STOPS_A_BAR;
  const byRatio = column.kind === "number" && low > 0 && high > 20 * quantile(column, 0.5);
  const integers = column.distinct.every(Number.isInteger);
  const grain = column.kind === "date" ? 864e5 : 10 ** Math.floor(Math.log10((high - low) / steps));
  const stops = Array.from({ length: steps - 1 }, (_, step) => {
    const share = (step + 1) / steps;
    const value = byRatio
      ? Number((low * (high / low) ** share).toPrecision(2))
      : Number((Math.round((low + share * (high - low)) / grain) * grain).toPrecision(14));
    return integers ? Math.round(value) : value;
  });
  return [...new Set([least, ...stops.filter(value => value > least && value < most), most])];
}

// A category's toggles offer any of those chosen; a list's ask for all of them ("garden" and "parking").
class ToggleFilter {
  constructor(column, changed) {
    this.column = column;
    this.buttons = column.options.slice(0, MOST_TOGGLES).map((option, code) => element("button", {
      title: option, onclick: () => { this.toggle(code); changed(); },
    }, option, element("span")));
    this.note = element("span");
    this.box = filterBox(column, this.note, element("div", { className: "toggles" }, ...this.buttons));
    this.reset();
  }

  reset() {
    this.choose([]);
  }

  toggle(code) {
    this.choose(this.chosen.includes(code) ? this.chosen.filter(other => other !== code) : [...this.chosen, code]);
  }

  choose(codes) {
    this.chosen = codes;
    this.active = codes.length > 0;
    this.note.textContent = codes.length < 2 ? "" : this.column.kind === "list" ? "all of these" : "any of these";
    this.buttons.forEach((button, code) => { button.ariaPressed = codes.includes(code); });
  }

  passes(row) {
    const codes = this.column.codes[row];
    return this.column.kind === "list" ? this.chosen.every(code => codes.includes(code)) : this.chosen.includes(codes[0]);
  }

  draw(rows) {
    const sizes = new Int32Array(this.column.options.length);
    const narrows = this.active && this.column.kind === "list";
    for (const row of rows) {
      if (!narrows || this.passes(row)) for (const code of this.column.codes[row]) sizes[code]++;
    }
    this.buttons.forEach((button, code) => {
      button.lastChild.textContent = whole.format(sizes[code]);
      button.classList.toggle("empty", !sizes[code]);
    });
  }
}

class SearchFilter {
  constructor(changed) {
    const searched = columns.filter(column => column.kind !== "url" && column.kind !== "boolean");
    const textOf = (column, row) => (isScale(column) ? column.texts : column.values)?.[row] ?? "";
    this.texts = everyRow.map(row => folded(searched.map(column => textOf(column, row)).join("\n")));
    this.box = document.querySelector("#search");
    this.box.oninput = () => { this.typed(); changed(); };
    this.reset();
  }

  reset() {
    this.box.value = "";
    this.typed();
  }

  typed() {
    const words = folded(this.box.value).split(/\s+/).filter(Boolean);
    this.active = words.length > 0;
    this.found = Uint8Array.from(this.texts, text => words.every(word => text.includes(word)));
  }

  passes(row) {
    return this.found[row];
  }

  draw() {}
}

function folded(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function filterBox(column, note, ...parts) {
  return element("section", { className: "filter", ariaLabel: column.label }, element("h2", {}, column.label, note), ...parts);
}

function filtersOf(column, changed) {
  if (isScale(column)) return column.distinct.length > 1 && !column.coordinate ? [new RangeFilter(column, changed)] : [];
  const varies = column.options && (column.options.length > 1 || (!column.companion && column.values.includes(null)));
  return varies && column !== columns[heading] ? [new ToggleFilter(column, changed)] : [];
}

// The rows that pass every filter. Each control is redrawn with those, plus the rows that it alone holds back.
function applyFilters(filters) {
  const active = filters.filter(filter => filter.active);
  const heldBack = active.map(() => []);
  const shown = [];
  for (let row = 0; row < count; row++) {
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
