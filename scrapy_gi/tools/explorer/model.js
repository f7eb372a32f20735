// The records, and how their values are shown. Scraped text reaches the page only through `element`, as text nodes.

const { count, columns, latitude, longitude, heading } = JSON.parse(document.querySelector("#data").textContent);
const everyRow = Array.from({ length: count }, (_, row) => row);
const isScale = column => column.kind === "number" || column.kind === "date";
const whole = new Intl.NumberFormat("en");
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });
const cents = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 6 });

for (const column of columns) {
  column.label = column.name.replaceAll("_", " ");
  column.companion = columns.some(other => other.companions?.includes(column.name));
  if (isScale(column)) {
    column.numbers = Float64Array.from(column.values, value => value ?? NaN);
    column.sorted = column.numbers.filter(value => !Number.isNaN(value)).sort();
    column.distinct = [...new Set(column.sorted)];
  } else if (column.kind !== "text" && column.kind !== "url") {
    // Each row's options, as places in the list of options, commonest first.
    const lists = column.values.map(value => [...new Set([value ?? []].flat())]);
    const counts = new Map();
    for (const option of lists.flat()) counts.set(option, (counts.get(option) ?? 0) + 1);
    column.options = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
    const places = new Map(column.options.map((option, place) => [option, place]));
    column.codes = lists.map(list => list.map(option => places.get(option)));
  }
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function quantile(column, share) {
  return column.sorted[Math.round(share * (column.sorted.length - 1))];
}

function formatNumber(column, value, unit = column.unit, currency = column.currency) {
  if (column.kind === "date") return new Date(value).toISOString().slice(0, 10);
  const isYear = !column.money && Number.isInteger(value) && column.sorted[0] >= 1000 && column.sorted.at(-1) <= 2100;
  const digits = isYear ? String(value) : (column.money && !Number.isInteger(value) ? cents : exact).format(value);
  return (currency ?? "") + digits + (unit ? ` ${unit}` : "");
}

function formatCell(column, row) {
  const value = column.values[row];
  if (column.texts?.[row]) return column.texts[row];
  if (value === null) return "";
  if (isScale(column)) return formatNumber(column, value, column.units?.[row], column.currencies?.[row]);
  return Array.isArray(value) ? value.join(", ") : value;
}
