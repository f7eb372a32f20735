// How columns become a plot's axes and colours, and which ones it starts with.

const DAY = 864e5;
const CATEGORY_COLOURS = ["#1f6feb", "#e8710a", "#1a9e77", "#d6336c", "#7b52c7", "#b8960c", "#17a2c6", "#8c564b"];
const SCALE_COLOURS = ["#f2b701", "#7cbf3c", "#1fa187", "#31688e", "#461a6e"];
const GREY = "#aab3bd";
const CHANGE_COLOURS = new Map(Object.entries({
  new: "#1f6feb", cheaper: "#1a9e77", dearer: "#e8710a", gone: "#d6336c", returned: "#7b52c7", changed: "#b8960c", unchanged: GREY,
}));

const scales = columns.filter(column => isScale(column) && !column.coordinate && column.distinct.length > 1);
const categories = columns.filter(column => column.kind !== "list" && (column !== heading || column === sites) && column.options?.length > 1);
const rowNumber = addNumbers({ name: "(order)", label: "order", kind: "number" }, everyRow.map(row => row + 1));
const coordinates = view.latitude === null ? null : [columns[view.longitude], columns[view.latitude]];

// The first plot is the most telling one that draws at least half of each site's records, and if it can, most.
function firstPlot() {
  const groups = [...Map.groupBy(everyRow, row => sites?.values[row]).values()];
  const isDrawn = (axes, row) => axes.every(column => column.values?.[row] !== null);
  const draws = (share, axes) => groups.every(rows => rows.filter(row => isDrawn(axes, row)).length >= share * rows.length);
  const best = (options, ...others) => [0.8, 0.5].flatMap(share => options.filter(column => draws(share, [column, ...others])))[0];
  const numbers = scales.filter(column => column.kind === "number");
  const several = categories.filter(column => column === sites);
  const y = best(numbers.filter(column => column.money)) ?? best([...numbers, ...scales]) ?? several[0] ?? scales[0] ?? rowNumber;
  const measures = numbers.filter(column => !column.money);
  const across = [...measures.filter(column => column.distinct.length > 12), ...measures, ...several, ...scales];
  const x = best(across.filter(column => column !== y), y) ?? rowNumber;
  const isMap = coordinates && (!scales.length || draws(0.5, coordinates));
  const colour = [changes, ...several, isMap && y, ...categories, y].find(column => categories.includes(column) || scales.includes(column));
  return { isMap, x, y, colour };
}

// The least of 1, 2, 5, 10, 20 and so on that is at least `size`.
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * [1, 2, 5, 10].find(factor => factor * power >= size);
}

// `places` has each row's place along the axis. `from` and `to` are the places at the plot's edges.
class Axis {
  constructor(column) {
    this.column = column;
    const steps = column.options?.map((_, code) => code) ?? column.distinct.map(column.warp);
    const places = column.codes?.map(codes => codes[0] ?? NaN) ?? column.numbers.map(column.warp);
    // Points are spread a little around each of a few values, such as bedrooms, or they would hide one another.
    const spreads = column.options || (steps.length <= 12 && steps.length < records.length / 2 && !column.coordinate);
    const gap = spreads ? Math.min(...steps.slice(1).map((step, n) => step - steps[n])) : 0;
    this.places = Float64Array.from(places, (place, row) => place + gap * 0.5 * (((row * 0.618034) % 1) - 0.5));
    const margin = Math.max(0.05 * (steps.at(-1) - steps[0]), gap / 2) || 0.01;
    [this.from, this.to] = [steps[0] - margin, steps.at(-1) + margin];
  }

  share(place) {
    return (place - this.from) / (this.to - this.from);
  }

  // Zooms in by `factor` around a share of the axis, and then moves by a share of it.
  move(factor, around, shift = 0) {
    const span = this.to - this.from;
    if (span / factor < 1e-9 * Math.abs(this.to)) return;
    this.from += span * around - (span / factor) * (around + shift);
    this.to = this.from + span / factor;
  }

  // Round values with their labels, about `most` of them.
  ticks(most) {
    const { column } = this;
    if (column.options) return column.options.map((option, code) => [code, option]);
    const gap = (this.to - this.from) / most;
    const values = Array.from({ length: 2 * most + 1 }, (_, n) => {
      const [value, next] = [n / 2, n / 2 + 1].map(step => column.unwarp(this.from + step * gap));
      // On an axis that goes by ratio, the next tick can be so far off that this one would round to 0.
      const room = column.skewed && value > 0 ? Math.min(next - value, value / 3) : next - value;
      const step = column.kind === "date" ? DAY * Math.ceil(roundStep(room / DAY)) : roundStep(room);
      return Number((Math.round(value / step) * step).toPrecision(12));
    });
    const isCount = !column.coordinate && column.distinct.slice(0, 50).every(Number.isInteger);
    return [...new Set(values)].filter(value => Math.abs(value) < 8e15 && (!isCount || Number.isInteger(value)))
      .map(value => [column.warp(value), formatNumber(column, value, "") + (column.coordinate ? "°" : "")]);
  }
}

// Each row's colour, and the legend. A scale is cut into classes of about equal size.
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
    legend = column.options.slice(0, CATEGORY_COLOURS.length)
      .map((label, n) => ({ label, colour: (column === changes && CHANGE_COLOURS.get(label)) || CATEGORY_COLOURS[n] }));
    classOf = row => column.codes[row][0];
  }
  const colours = everyRow.map(row => legend[classOf(row)]?.colour ?? GREY);
  const rest = { label: column.options?.length > legend.length ? "other" : "no value", colour: GREY };
  return { colours, legend: everyRow.every(row => legend[classOf(row)]) ? legend : [...legend, rest] };
}
