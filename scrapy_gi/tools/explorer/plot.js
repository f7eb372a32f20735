// The map or scatter plot, on a canvas.

// Distances in pixels: how near the pointer must come to a point, and how near points are when they hide one another.
const REACH = 16;
const OVERLAP = 5;
const MARGIN = { left: 76, bottom: 20 };
// A larger crowd is drawn as small squares, which take a fraction of the time.
const MOST_CIRCLES = 1500;

class Plot {
  canvas = find("canvas");
  pointers = new Map();

  constructor() {
    const first = firstPlot();
    const [map, scatter] = ["map", "scatter plot"].map(name => ({ name }));
    const axes = [...scales, ...categories, rowNumber];
    this.choosers = [
      chooser("View", coordinates ? [map, scatter] : [scatter], first.isMap ? map : scatter),
      chooser("Across", axes, first.x),
      chooser("Up", axes, first.y),
      chooser("Colour", [...scales, ...categories], first.colour),
    ];
    find("#choices").append(...this.choosers.map(each => each.box));
    const [zoomIn, zoomOut, fit] = find("#zoom").children;
    zoomIn.onclick = () => this.move(1.6);
    zoomOut.onclick = () => this.move(1 / 1.6);
    fit.onclick = () => this.fit();
    this.listen();
    new ResizeObserver(() => this.resize()).observe(this.canvas);
  }

  listen() {
    const { canvas, pointers } = this;
    const at = event => [event.offsetX, event.offsetY];
    canvas.onwheel = event => {
      event.preventDefault();
      this.move(Math.exp(-event.deltaY / 400), at(event));
    };
    canvas.onpointerdown = event => {
      canvas.setPointerCapture(event.pointerId);
      this.travel = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, at(event));
    };
    canvas.onpointerup = canvas.onpointercancel = event => pointers.delete(event.pointerId);
    canvas.onpointerleave = () => this.hover([]);
    canvas.onclick = event => this.travel < OVERLAP && table.pick(this.rowsAt(at(event)));
    canvas.onpointermove = event => {
      const [last, now] = [pointers.get(event.pointerId), at(event)];
      if (!last) return this.hover(this.rowsAt(now), event);
      pointers.set(event.pointerId, now);
      this.travel += distance(last, now);
      // A second finger holds its place, so the first one zooms around it.
      const other = [...pointers.values()].find(point => point !== now);
      if (other) this.move((distance(now, other) + 1) / (distance(last, other) + 1), other);
      else this.move(1, now, [now[0] - last[0], now[1] - last[1]]);
    };
  }

  show(rows) {
    const [{ name }, x, y, colour] = this.choosers.map(each => each.read());
    this.isMap = name === "map";
    this.choosers[1].box.hidden = this.choosers[2].box.hidden = this.isMap;
    const wanted = this.isMap ? coordinates : [x, y];
    if (!this.axes || wanted.some((column, side) => column !== this.axes[side].column)) this.axes = wanted.map(column => new Axis(column));
    if (!this.colouring || colour !== this.colour) [this.colour, this.colouring] = [colour, colouring(colour)];
    const [xs, ys] = this.axes.map(axis => axis.places);
    // Grey points are drawn first, so that they don't cover the few that are new or cheaper.
    const placed = rows.filter(row => !Number.isNaN(xs[row] + ys[row]));
    this.rows = [true, false].flatMap(isGrey => placed.filter(row => (this.colouring.colours[row] === GREY) === isGrey));
    const missing = this.isMap ? "coordinates" : wanted.filter(column => column.values?.includes(null)).map(column => column.label).join(" or ");
    find("#legend").replaceChildren(
      ...this.colouring.legend.map(({ label, colour }) => element("span", {}, element("i", { style: `background: ${colour}` }), label)),
      element("small", {}, this.rows.length < rows.length ? `${exact.format(rows.length - this.rows.length)} not drawn: no ${missing}` : ""));
    this.drawSoon();
  }

  fit() {
    this.isMoved = false;
    this.axes = this.axes.map(axis => new Axis(axis.column));
    this.drawSoon();
  }

  resize() {
    const { clientWidth, clientHeight } = this.canvas;
    if (!clientWidth) return;
    [this.width, this.height] = [clientWidth - MARGIN.left, clientHeight - MARGIN.bottom];
    [this.canvas.width, this.canvas.height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
    if (!this.isMoved) this.fit();
    this.draw();
  }

  move(factor, [x, y] = [MARGIN.left + this.width / 2, this.height / 2], [right, down] = [0, 0]) {
    this.isMoved = true;
    this.axes[0].move(factor, (x - MARGIN.left) / this.width, right / this.width);
    this.axes[1].move(factor, 1 - y / this.height, -down / this.height);
    this.hover([]);
    this.drawSoon();
  }

  // A map keeps its shape: one of its axes is widened until a kilometre is as long across as it is up.
  keepShape() {
    const [x, y] = this.axes;
    const squeeze = Math.max(0.1, Math.cos((quantile(y.column, 0.5) * Math.PI) / 180));
    const ratio = (((x.to - x.from) * squeeze) / this.width) / ((y.to - y.from) / this.height);
    if (ratio < 1) x.move(ratio, 0.5);
    else y.move(1 / ratio, 0.5);
  }

  pointOf(row) {
    const [x, y] = this.axes;
    return [MARGIN.left + this.width * x.share(x.places[row]), this.height * (1 - y.share(y.places[row]))];
  }

  // The rows of the point nearest to a place, and of the points that it hides.
  rowsAt(place) {
    let nearest, least = REACH;
    for (const row of this.rows) {
      const point = this.pointOf(row);
      if (distance(point, place) <= least) [nearest, least] = [point, distance(point, place)];
    }
    return nearest ? this.rows.filter(row => distance(this.pointOf(row), nearest) < OVERLAP) : [];
  }

  drawSoon() {
    this.pending ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.pending = null;
    if (!(this.width > 0 && this.height > 0)) return;
    if (this.isMap) this.keepShape();
    const pen = this.canvas.getContext("2d");
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.drawGrid(pen);
    pen.rect(MARGIN.left, 0, this.width, this.height);
    pen.clip();
    const circle = (row, radius) => { pen.beginPath(); pen.arc(...this.pointOf(row), radius, 0, 2 * Math.PI); };
    const inView = this.rows.filter(row => this.axes.every(axis => axis.places[row] >= axis.from && axis.places[row] <= axis.to));
    Object.assign(pen, { strokeStyle: "#fff", globalAlpha: 0.85 });
    let ink;
    for (const row of inView) {
      if (ink !== this.colouring.colours[row]) pen.fillStyle = ink = this.colouring.colours[row];
      if (inView.length > MOST_CIRCLES) {
        const [x, y] = this.pointOf(row);
        pen.fillRect(Math.round(x) - 1, Math.round(y) - 1, 3, 3);
      } else {
        circle(row, inView.length > 500 ? 3.5 : 5);
        pen.fill();
        pen.stroke();
      }
    }
    Object.assign(pen, { strokeStyle: "#1b2733", globalAlpha: 1, lineWidth: 2 });
    for (const row of [...table.picked, ...(this.hovered ?? [])]) {
      circle(row, 8);
      pen.stroke();
    }
  }

  drawGrid(pen) {
    const { width, height, axes: [x, y] } = this;
    pen.font = "11px system-ui, sans-serif";
    const line = (...box) => { pen.fillStyle = "#e6eaef"; pen.fillRect(...box); pen.fillStyle = "#5d6b7a"; };
    const short = label => (label.length > 18 ? `${label.slice(0, 17)}…` : label);
    // `free` is where the last label ended, so that the next doesn't run into it.
    let free = 0;
    for (const [place, label] of x.ticks(Math.max(6, Math.ceil(width / 100)))) {
      const [left, half] = [MARGIN.left + width * x.share(place), pen.measureText(short(label)).width / 2];
      if (left < MARGIN.left || left - half < free || left + half > MARGIN.left + width) continue;
      line(Math.round(left), 0, 1, height);
      pen.fillText(short(label), left - half, height + 14);
      free = left + half + 10;
    }
    [free, pen.textAlign] = [height, "right"];
    for (const [place, label] of y.ticks(Math.ceil(height / 45))) {
      const top = height * (1 - y.share(place));
      if (top < 6 || top > free) continue;
      line(MARGIN.left, Math.round(top), width, 1);
      pen.fillText(short(label), MARGIN.left - 6, top + 4, MARGIN.left - 8);
      free = top - 14;
    }
  }

  // Circles the rows' points. With a pointer's event, it also says what they are.
  hover(rows, event) {
    if (String(rows) !== String(this.hovered)) this.drawSoon();
    this.hovered = rows;
    const [tip, [row]] = [find("#tip"), rows];
    tip.hidden = !event || !rows.length;
    if (tip.hidden) return;
    const facts = [...new Set([...this.axes.map(axis => axis.column), this.colour, ...table.columns])]
      .filter(column => column?.values && column !== heading && !column.coordinate && /^.{1,40}$/.test(formatCell(column, row)))
      .map(column => element("div", {}, `${column.label}: ${formatCell(column, row)}`));
    tip.replaceChildren(element("b", {}, formatCell(heading, row).slice(0, 120)), ...facts.slice(0, 5),
      rows.length > 1 ? element("b", {}, `and ${exact.format(rows.length - 1)} more here: click to list them`) : "");
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 14}px`;
  }
}

function distance([x1, y1], [x2, y2]) {
  return Math.sqrt((x1 - x2) ** 2 + (y1 - y2) ** 2);
}

// A menu of things that have a name. `read()` sets it from what is chosen, and returns that thing.
function chooser(title, options, usual) {
  const key = title.toLowerCase();
  const onchange = () => { chosen.set(key, options[menu.selectedIndex].name); remember(); update(); };
  const menu = element("select", { ariaLabel: title, autocomplete: "off", onchange }, ...options.map(option => element("option", {}, labelOf(option.name))));
  const read = () => {
    const option = options.find(each => each.name === chosen.get(key)) ?? usual;
    menu.selectedIndex = options.indexOf(option);
    return option;
  };
  return { box: element("label", { hidden: options.length < 2 }, title, menu), read };
}
