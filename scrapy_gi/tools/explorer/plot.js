// The map or scatter plot, drawn by Bokeh. No scraped text is handed to it: it would read `$$...$$` as mathematics.

const CATEGORY_COLOURS = ["#1f6feb", "#e8710a", "#1a9e77", "#d6336c", "#7b52c7", "#b8960c", "#17a2c6", "#8c564b"];
const SCALE_COLOURS = ["#f2b701", "#7cbf3c", "#1fa187", "#31688e", "#461a6e"];
const GREY = "#aab3bd";
// Bokeh takes about 5 µs a marker without a graphics card, so larger crowds are stamped into one picture.
const MOST_MARKERS = 1500;
const NO_PICTURE = { image: [], x: [], y: [], dw: [], dh: [] };
// How near, in pixels, the pointer must come to a point.
const REACH = 12;

const scales = columns.filter(column => isScale(column) && !column.coordinate && column.distinct.length > 1);
const colourings = columns.filter(column => scales.includes(column) || (column.kind !== "list" && column !== columns[heading] && column.options?.length > 1));
const rowNumber = { label: "(order)", kind: "number", numbers: Float64Array.from(everyRow, row => row + 1) };
rowNumber.distinct = rowNumber.sorted = rowNumber.numbers;

// Each row's colour, and the legend: a scale is cut into classes of about equal size.
function colouring(column) {
  if (!column) return { colours: everyRow.map(() => CATEGORY_COLOURS[0]), legend: [] };
  let legend, classOf;
  if (isScale(column)) {
    const few = column.distinct.length <= SCALE_COLOURS.length;
    const starts = few ? column.distinct : [...new Set(SCALE_COLOURS.map((_, n) => quantile(column, n / SCALE_COLOURS.length)))];
    legend = starts.map((start, n) => {
      const end = column.sorted.findLast(value => !(value >= starts[n + 1]));
      const label = start === end ? formatNumber(column, start) : `${formatNumber(column, start, "")} – ${formatNumber(column, end)}`;
      return { label, colour: SCALE_COLOURS[Math.round((n * (SCALE_COLOURS.length - 1)) / Math.max(1, starts.length - 1))] };
    });
    classOf = row => starts.findLastIndex(start => start <= column.numbers[row]);
  } else {
    legend = column.options.slice(0, CATEGORY_COLOURS.length).map((label, n) => ({ label, colour: CATEGORY_COLOURS[n] }));
    classOf = row => column.codes[row][0];
  }
  const colours = everyRow.map(row => legend[classOf(row)]?.colour ?? GREY);
  const rest = column.options?.length > legend.length ? "other" : "no value";
  return { colours, legend: colours.includes(GREY) ? [...legend, { label: rest, colour: GREY }] : legend };
}

// A column with few values (bedrooms) is spread a little around each, or its points would hide one another.
function positions(column) {
  if (column.coordinate || column === rowNumber || column.distinct.length > 12) return column.numbers;
  const gap = Math.min(...column.distinct.slice(1).map((value, n) => value - column.distinct[n]));
  return column.numbers.map((value, row) => value + gap * 0.4 * (((row * 0.618034) % 1) - 0.5));
}

function padded(column, least = 0) {
  const [low, high] = [column.sorted[0], column.sorted.at(-1)];
  const margin = Math.max((high - low) * (column.distinct.length > 12 ? 0.04 : 0.25), least) || 1;
  return [low - margin, high + margin];
}

class Plot {
  constructor(picked) {
    this.picked = picked;
    this.rows = everyRow;
    const hasMap = latitude !== null;
    const y = scales.find(column => column.money) ?? scales[0];
    const others = scales.filter(column => column !== y);
    const x = others.find(column => !column.money && column.kind === "number" && column.distinct.length > 12) ??
      others.find(column => !column.money) ?? others[0] ?? rowNumber;
    const sites = colourings.find(column => column.name === "site");
    const colour = (hasMap ? y : sites ?? colourings.find(column => column !== x && column !== y && !column.money)) ?? colourings[0];
    const views = [...(hasMap ? [{ label: "map" }] : []), ...(y ? [{ label: "scatter plot" }] : [])];
    this.view = this.chooser("View", views, views[0]);
    this.x = this.chooser("Across", [...scales, rowNumber], x);
    this.y = this.chooser("Up", scales, y);
    this.colour = this.chooser("Colour", colourings, colour, () => this.recolour());
    this.recolour();
    this.rebuild();
  }

  chooser(title, options, chosen, onchange = () => this.rebuild()) {
    const select = element("select", { ariaLabel: title, onchange },
      ...options.map(option => element("option", { selected: option === chosen }, option.label)));
    const label = element("label", { hidden: options.length < 2 }, title, select);
    document.querySelector("#choices").append(label);
    return { label, get value() { return options[select.selectedIndex]; } };
  }

  recolour() {
    const { colours, legend } = colouring(this.colour.value);
    this.colours = colours;
    this.unplaced = element("p");
    document.querySelector("#legend").replaceChildren(
      ...legend.map(({ label, colour }) => element("div", { title: label }, dot(colour), label)), this.unplaced);
    this.show(this.rows);
  }

  // Bokeh builds a figure over several frames, so one build waits for the last.
  rebuild() {
    this.built = Promise.resolve(this.built).then(() => this.build());
  }

  async build() {
    this.isMap = this.view.value.label === "map";
    this.x.label.hidden = this.y.label.hidden = this.isMap;
    this.axes = this.isMap ? [columns[longitude], columns[latitude]] : [this.x.value, this.y.value];
    [this.xs, this.ys] = this.axes.map(positions);
    this.canvas?.remove();
    this.canvas = null;
    this.figure = this.newFigure();
    const canvas = await Bokeh.Plotting.show(this.figure, "#plot");
    await canvas.ready;
    this.canvas = canvas;
    this.fit();
    const { x_range, y_range, properties } = this.figure;
    for (const signal of [x_range.change, y_range.change]) signal.connect(() => this.redrawSoon());
    for (const size of [properties.inner_width, properties.inner_height]) size.change.connect(() => this.fit());
    this.show(this.rows);
  }

  newFigure() {
    const [x_axis_type, y_axis_type] = this.axes.map(column => (column.kind === "date" ? "datetime" : "linear"));
    const [x_range, y_range] = this.axes.map(column => padded(column));
    const zoom = new Bokeh.WheelZoomTool({ zoom_on_axis: !this.isMap });
    const figure = Bokeh.Plotting.figure({
      x_axis_type, y_axis_type, x_range, y_range, tools: ["pan", zoom, "reset"], sizing_mode: "stretch_both",
      outline_line_color: null, background_fill_color: this.isMap ? "#f3f7f9" : "#fff", min_border_left: 64,
      stylesheets: [".bk-Canvas { --highlight-color: transparent; }"],
    });
    figure.toolbar.setv({ logo: null, active_scroll: zoom });
    [...figure.xaxes, ...figure.yaxes].forEach((axis, side) => {
      axis.setv({ axis_line_color: null, major_tick_line_color: null, minor_tick_line_color: null, major_label_text_color: "#5d6b7a" });
      const format = this.axes[side].money ? "0,0.[00]" : "0.[0000]";
      if (this.axes[side].kind === "number") axis.formatter = new Bokeh.NumeralTickFormatter({ format });
    });
    for (const grid of [...figure.xgrids, ...figure.ygrids]) grid.grid_line_color = "#e6eaef";
    this.points = new Bokeh.ColumnDataSource({ data: { x: [], y: [], colour: [] } });
    this.picture = new Bokeh.ColumnDataSource({ data: NO_PICTURE });
    this.ring = new Bokeh.ColumnDataSource({ data: { x: [], y: [] } });
    const [x, y, dw, dh, image, colour] = ["x", "y", "dw", "dh", "image", "colour"].map(field => ({ field }));
    figure.image_rgba({ image, x, y, dw, dh, source: this.picture });
    figure.scatter({ x, y, size: count > 500 ? 6 : 9, fill_color: colour, fill_alpha: 0.85, line_color: "#fff", line_width: 0.6, source: this.points });
    figure.scatter({ x, y, size: 17, fill_color: null, line_color: "#1b2733", line_width: 2, source: this.ring });

    const box = document.querySelector("#plot");
    box.onpointermove = event => this.hover(event.buttons ? undefined : this.nearest(event), event);
    box.onpointerleave = () => this.hover(undefined);
    box.onclick = event => this.picked(this.nearest(event));
    return figure;
  }

  // A map keeps its shape: a kilometre is as long across as it is up.
  fit() {
    if (this.isMap && this.canvas) {
      const { width, height } = this.canvas.frame.bbox;
      const [[west, east], [south, north]] = this.axes.map(column => padded(column, 0.002));
      const squeeze = Math.max(0.1, Math.cos(((south + north) / 2) * (Math.PI / 180)));
      const degreesAPixel = Math.max(((east - west) * squeeze) / width, (north - south) / height);
      const setRange = (range, middle, span) => {
        const [start, end] = [middle - span / 2, middle + span / 2];
        range.setv({ start, end, reset_start: start, reset_end: end });
      };
      setRange(this.figure.x_range, (west + east) / 2, (degreesAPixel * width) / squeeze);
      setRange(this.figure.y_range, (south + north) / 2, degreesAPixel * height);
    }
    this.redrawSoon();
  }

  show(rows) {
    this.rows = rows;
    if (!this.canvas) return;
    this.placed = rows.filter(row => !Number.isNaN(this.xs[row] + this.ys[row]));
    const unplaced = rows.length - this.placed.length;
    this.unplaced.textContent = unplaced ? `${whole.format(unplaced)} not drawn, for want of a value` : "";
    this.redraw();
  }

  redrawSoon() {
    cancelAnimationFrame(this.pending);
    this.pending = requestAnimationFrame(() => this.show(this.rows));
  }

  // Functions from a row to its place in the frame, in pixels from the lower left corner.
  projection() {
    const { width, height } = this.canvas.frame.bbox;
    const along = (values, { start, end }, size) => row => ((values[row] - start) * size) / (end - start);
    return [along(this.xs, this.figure.x_range, width), along(this.ys, this.figure.y_range, height), width, height];
  }

  redraw() {
    const [across, up, width, height] = this.projection();
    const inView = this.placed.filter(row => across(row) >= 0 && across(row) <= width && up(row) >= 0 && up(row) <= height);
    const crowded = inView.length > MOST_MARKERS;
    const marked = crowded ? [] : inView;
    const pick = values => marked.map(row => values[row]);
    this.points.data = { x: pick(this.xs), y: pick(this.ys), colour: pick(this.colours) };
    const { x_range: x, y_range: y } = this.figure;
    this.picture.data = crowded
      ? { image: [this.stamped(inView)], x: [x.start], y: [y.start], dw: [x.end - x.start], dh: [y.end - y.start] }
      : NO_PICTURE;
  }

  stamped(rows) {
    const [across, up, width, height] = this.projection();
    const pixels = new Uint32Array(width * height);
    const inks = new Map([...CATEGORY_COLOURS, ...SCALE_COLOURS, GREY].map(colour => {
      const bytes = Uint8Array.from([1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16)).concat(225));
      return [colour, new Uint32Array(bytes.buffer)[0]];
    }));
    for (const row of rows) {
      const left = Math.min(width - 3, Math.max(0, Math.floor(across(row)) - 1));
      const bottom = Math.floor(up(row)) - 1;
      const ink = inks.get(this.colours[row]);
      for (let line = bottom; line < bottom + 3; line++) {
        const at = line * width + left;
        pixels[at] = pixels[at + 1] = pixels[at + 2] = ink;
      }
    }
    return Bokeh.require("core/util/ndarray").ndarray(pixels, { dtype: "uint32", shape: [height, width] });
  }

  nearest(event) {
    if (!this.placed || !this.canvas) return undefined;
    const [across, up] = this.projection();
    const [outer, frame] = [this.canvas.el.getBoundingClientRect(), this.canvas.frame.bbox];
    const [x, y] = [event.clientX - outer.left - frame.left, outer.top + frame.bottom - event.clientY];
    let best, least = REACH ** 2;
    for (const row of this.placed) {
      const distance = (across(row) - x) ** 2 + (up(row) - y) ** 2;
      if (distance <= least) [best, least] = [row, distance];
    }
    return best;
  }

  circle(row) {
    if (!this.canvas) return;
    this.ring.data = row === undefined ? { x: [], y: [] } : { x: [this.xs[row]], y: [this.ys[row]] };
  }

  hover(row, event) {
    const tip = document.querySelector("#tip");
    if (row !== this.hovered) this.circle(this.hovered = row);
    tip.hidden = row === undefined;
    if (tip.hidden) return;
    const facts = [...new Set([...this.axes, this.colour.value, ...columns])]
      .filter(column => column?.values && column !== columns[heading] && !column.coordinate && !column.companion)
      .filter(column => column.kind !== "url" && /^.{1,60}$/.test(formatCell(column, row)))
      .map(column => element("div", {}, `${column.label}: ${formatCell(column, row)}`));
    tip.replaceChildren(element("b", {}, formatCell(columns[heading], row).slice(0, 120)), ...facts.slice(0, 5));
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 14}px`;
  }
}

function dot(colour) {
  const made = element("i", { className: "dot" });
  made.style.background = colour;
  return made;
}
