// The records, and how their values are shown. Scraped text reaches the page only through `element`, as text nodes.

const find = selector => document.querySelector(selector);
const views = JSON.parse(find("#data").textContent);
// Where only the sub-records have prices, as the flats of a building do, they are what the user is choosing from.
const usualView = views.find(each => each.columns.some(column => column.money)) ?? views[0];
const chosenView = () => views.find(each => each.name === chosen.get("rows")) ?? usualView;
const view = chosenView();
const { records, keys, columns } = view;
const heading = columns[view.heading];
const everyRow = records.map((_, row) => row);
const rowOfKey = new Map(keys.map((key, row) => [key, row]));

const isScale = column => column.kind === "number" || column.kind === "date";
const named = (name, kind) => columns.find(column => column.name === name && column.kind === kind);
const [links, sites, changes] = [named("url", "url"), named("site", "category"), named("change_type", "category")];
const valueOf = (record, name) => (Object.hasOwn(record, name) ? record[name] : null);
const isFull = column => column.values.filter(value => value !== null).length >= records.length / 2;
const labelOf = name => name.replaceAll("_", " ");
const isoDay = time => new Date(time).toISOString().slice(0, 10);
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });
const cents = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 6 });
const counted = (size, noun) => `${exact.format(size)} ${noun}${size === 1 ? "" : "s"}`;

for (const column of columns) {
  column.label = labelOf(column.name);
  column.values ??= records.map(record => valueOf(record, column.name));
  column.companion = columns.some(other => other.companions?.includes(column.name));
  if (isScale(column)) addNumbers(column, column.values);
  else if (column.kind !== "text" && column.kind !== "url") addOptions(column);
}

function addNumbers(column, values) {
  column.numbers = Float64Array.from(values, value => value ?? NaN);
  column.sorted = column.numbers.filter(value => !Number.isNaN(value)).sort();
  column.distinct = [...new Set(column.sorted)];
  // If most values crowd at the low end, as prices do, sliders and axes go by ratio. Unlike a logarithm, asinh takes 0.
  const [least, middle, most] = [0, 0.5, 1].map(share => quantile(column, share));
  column.skewed = column.kind === "number" && least >= 0 && column.distinct.length > 12 && most > 6 * middle;
  const small = column.skewed && (quantile(column, 0.1) || column.distinct[1]) / 2;
  column.warp = small ? value => Math.asinh(value / small) : value => value;
  column.unwarp = small ? place => Math.sinh(place) * small : place => place;
  return column;
}

// `codes` has each row's options, as places in the list of options, which starts with the commonest.
function addOptions(column) {
  const lists = column.values.map(value => [...new Set([value ?? []].flat())]);
  const counts = new Map();
  for (const option of lists.flat()) counts.set(option, (counts.get(option) ?? 0) + 1);
  column.options = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
  const places = new Map(column.options.map((option, place) => [option, place]));
  column.codes = lists.map(list => list.map(option => places.get(option)));
}

function quantile(column, share) {
  return column.sorted[Math.round(share * (column.sorted.length - 1))];
}

function formatNumber(column, value, unit = column.unit, currency = column.currency) {
  if (column.kind === "date") return isoDay(value);
  const isYear = !column.money && Number.isInteger(value) && column.sorted[0] >= 1000 && column.sorted.at(-1) <= 2100;
  const digits = isYear ? value : (column.money && !Number.isInteger(value) ? cents : exact).format(Math.abs(value));
  return (value < 0 ? "−" : "") + (currency ?? "") + digits + (unit ? ` ${unit}` : "");
}

function formatCell(column, row) {
  const value = column.values[row];
  if (value === null) return column.texts?.[row] ?? "";
  if (isScale(column)) return formatNumber(column, value, column.units?.[row], column.currencies?.[row]);
  return Array.isArray(value) ? value.join(", ") : value;
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function linked(text, href) {
  return /^https?:\/\//i.test(href) ? element("a", { href, target: "_blank", rel: "noopener noreferrer" }, text) : text;
}

// The record's title and link, after a badge if it is new, cheaper or gone.
function titleOf(row) {
  const change = changes?.values[row] ?? "unchanged";
  const badge = element("mark", {}, change);
  badge.dataset.change = change;
  const title = linked(formatCell(heading, row) || links?.values[row] || "", links?.values[row]);
  return change === "unchanged" ? [title] : [badge, title];
}

function starButton(row) {
  const onclick = () => { toggle("star", keys[row]); rememberInPlace(); };
  return element("button", { className: "star", ariaLabel: "Star", value: keys[row], ariaPressed: chosen.has("star", keys[row]), onclick });
}
