// Ties the filters, the plot and the table together.

const leading = [changes, sites, columns.find(column => column.money)].filter(Boolean);
const sideFilters = [...new Set([...leading, ...columns.filter(isFull), ...columns])].flatMap(filtersOf);
const filters = [new SearchFilter(), new StarFilter(), ...sideFilters];
const rowChooser = chooser("Rows", views, usualView);
const plot = scales.length || coordinates ? new Plot() : null;
const table = new Table();

function update() {
  // Other rows have other columns and controls, so the page starts again.
  if (chosenView() !== view) return location.reload();
  const shown = applyFilters(filters);
  const total = view === views[0] ? counted(records.length, "record") : `${counted(records.length, "row")} in ${counted(views[0].records.length, "record")}`;
  find("#count").textContent = shown.length < records.length ? `${exact.format(shown.length)} of ${total}` : total;
  find("#reset").disabled = !filters.some(filter => filter.active);
  for (const button of ["#copy", "#csv", "#json"]) find(button).disabled = !shown.length;
  rowChooser.read();
  table.show(shown);
  plot?.show(shown);
  showRecord();
}

find("#reset").onclick = () => {
  for (const key of filters.flatMap(filter => filter.keys)) chosen.delete(key);
  update();
  remember();
};
find("#skip").onclick = () => (find(".open") ?? find("#search")).focus();
find("#show-filters").onclick = ({ target }) => { target.ariaExpanded = document.body.classList.toggle("filtering"); };
find("#filters").append(rowChooser.box, ...sideFilters.map(filter => filter.box));
find("#chart").hidden = !plot;
update();
rememberInPlace();
document.body.className = "ready";
