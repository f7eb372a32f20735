// Ties the filters, the plot and the table together.

const sparse = columns.filter(column => column.values.filter(value => value === null).length > count / 2);
const filtered = [...columns.filter(column => !sparse.includes(column)), ...sparse];
const filters = [new SearchFilter(update), ...filtered.flatMap(column => filtersOf(column, update))];
const plot = scales.length || latitude !== null ? new Plot(row => table.show(table.shown, row)) : null;
const table = new Table(row => plot?.circle(row));
const resetButton = document.querySelector("#reset");

function update() {
  const shown = applyFilters(filters);
  const total = `${whole.format(count)} record${count === 1 ? "" : "s"}`;
  document.querySelector("#count").textContent = shown.length < count ? `${whole.format(shown.length)} of ${total}` : total;
  resetButton.disabled = !filters.some(filter => filter.active);
  plot?.show(shown);
  table.show(shown);
}

resetButton.onclick = () => {
  for (const filter of filters) filter.reset();
  update();
};
document.querySelector("#filters").append(...filters.slice(1).map(filter => filter.box));
document.querySelector("#chart").hidden = !plot;
update();
Promise.resolve(plot?.built).then(() => { document.body.className = "ready"; });
