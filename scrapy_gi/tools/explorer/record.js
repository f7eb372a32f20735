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
  // Amounts are compared only if they are in one currency and for one unit.
  const isLike = ([, amount, ...basis], other) => Number.isFinite(amount) && String(basis) === String(other.slice(2));
  const last = prices.findLast(([, amount]) => Number.isFinite(amount)) ?? [];
  const amounts = prices.filter(price => isLike(price, last)).map(([, amount]) => amount);
  const [least, most] = [Math.min(...amounts), Math.max(...amounts)];
  const times = [...prices.map(([time]) => time), end].map(Date.parse);
  const format = ([, amount, currency, unit]) => (!Number.isFinite(amount) ? "no price"
    : formatNumber(column, amount, unit ?? "", currency === last[2] ? column.currencies?.[row] : `${currency} `));
  const bars = prices.map((price, n) => element("i", {
    title: format(price),
    style: `flex-grow: ${times[n + 1] - times[n]}; height: ${isLike(price, last) ? 100 - (60 * (most - price[1])) / (most - least || 1) : 0}%`,
  }));
  const lines = prices.flatMap((price, n) => {
    const step = prices[n - 1]?.[1] && isLike(price, prices[n - 1]) ? (100 * price[1]) / prices[n - 1][1] - 100 : 0;
    return [element("dt", {}, String(price[0]).slice(0, 10)), element("dd", {}, format(price), step ? ` (${step < 0 ? "−" : "+"}${Math.abs(step).toFixed(1)}%)` : "")];
  });
  return [element("section", { ariaLabel: "Price over time" }, element("h3", {}, "Price over time"), element("div", { className: "steps" }, ...bars), element("dl", {}, ...lines))];
}
