// One whole record, in a dialog. Opening it is a step in the browser's history, so that Back closes it.

const dialog = find("dialog");

function openRecord(row) {
  choose("open", [keys[row]]);
  remember("open");
}

function closeRecord() {
  dialog.close();
  if (history.state?.step === "open") return history.back();
  choose("open", []);
  rememberInPlace();
}

dialog.oncancel = event => { event.preventDefault(); closeRecord(); };
dialog.onclick = ({ target }) => { if (target === dialog) closeRecord(); };

function showRecord() {
  const row = rowOfKey.get(chosen.get("open"));
  if (row === undefined) return dialog.close();
  if (dialog.open && dialog.row === row) return;
  dialog.row = row;
  const listed = [...table.columns.slice(1), links].filter(Boolean);
  const unlisted = Object.entries(records[row])
    .filter(([name, value]) => typeof value !== "object" && !columns.some(column => column.name === name));
  const facts = [...listed.map(column => [column.name, formatCell(column, row)]), ...unlisted].filter(([, text]) => text !== "");
  dialog.replaceChildren(element("article", {},
    element("div", {}, element("h2", {}, ...titleOf(row)), starButton(row), element("button", { autofocus: true, onclick: closeRecord }, "Close")),
    ...priceHistory(row),
    element("dl", {}, ...facts.flatMap(([name, text]) => [element("dt", {}, labelOf(name)), element("dd", {}, linked(String(text), /^\S+$/.test(text) && text))]))));
  dialog.showModal();
}

// The price over time, as a bar for each price that is as wide as the time for which it held, and as a list.
function priceHistory(row) {
  const { price_history: prices, last_seen: end } = records[row];
  const column = named("price", "number") ?? columns.find(each => each.money);
  if (!Array.isArray(prices) || !prices.every(Array.isArray) || !column) return [];
  const amounts = prices.map(([, amount]) => amount).filter(Number.isFinite);
  const [least, most] = [Math.min(...amounts), Math.max(...amounts)];
  const times = [...prices.map(([time]) => time), end].map(Date.parse);
  const format = amount => (Number.isFinite(amount) ? formatNumber(column, amount, "", column.currencies?.[row]) : "no price");
  const bars = prices.map(([, amount], n) => element("i", {
    title: format(amount),
    style: `flex-grow: ${times[n + 1] - times[n]}; height: ${Number.isFinite(amount) ? 100 - (60 * (most - amount)) / (most - least || 1) : 0}%`,
  }));
  const lines = prices.flatMap(([time, amount], n) => {
    const step = Number.isFinite(amount) && n && prices[n - 1][1] ? (100 * amount) / prices[n - 1][1] - 100 : 0;
    return [element("dt", {}, String(time).slice(0, 10)), element("dd", {}, format(amount), step ? ` (${step < 0 ? "−" : "+"}${Math.abs(step).toFixed(1)}%)` : "")];
  });
  return [element("section", { ariaLabel: "Price over time" }, element("h3", {}, "Price over time"), element("div", { className: "steps" }, ...bars), element("dl", {}, ...lines))];
}
