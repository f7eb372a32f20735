"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const frames = all("iframe"), tabs = all("nav button"), styled = document.getElementById("styled");
const names = all("#fields .chip").map(chip => chip.textContent);
let current = 0;

const inPage = selector => all(selector, frames[current].contentDocument);

function only(name, chosen, among) {
  for (const element of among) element.classList.remove(name);
  for (const element of chosen) element.classList.add(name);
}

function reveal(element) {
  const view = frames[current].contentWindow;
  if (element) view.scrollBy(0, element.getBoundingClientRect().top - 60);
}

/** Writes the fields' names beside their values, in one record only. */
function nameFields(record) {
  for (const element of inPage("[data-gi-name]")) delete element.dataset.giName;
  const fields = inPage(`[data-gi-record="${record}"] [data-gi-field]`);
  for (const element of new Map(fields.map(each => [each.title, each])).values()) element.dataset.giName = element.title;
}

function showPage(number) {
  current = number;
  frames.forEach((frame, each) => { frame.hidden = each !== number; });
  only("current", [tabs[number]], tabs);
  document.getElementById("address").textContent = tabs[number].dataset.url;
  // The last sheet is the report's own.
  for (const sheet of inPage("style").slice(0, -1)) sheet.disabled = !styled.checked;
  nameFields(0);
  reveal(inPage("[data-gi-record]:not(body)")[0] || inPage("[data-gi-field]")[0]);
}

function choose(record) {
  const elements = inPage(`[data-gi-record="${record}"]`);
  const rows = all(`#records [data-page="${current}"][data-record="${record}"]`);
  nameFields(record);
  only("gi-current", elements, inPage(".gi-current"));
  only("current", rows, all("#records .current"));
  return [elements[0], rows[0]];
}

tabs.forEach((tab, number) => tab.addEventListener("click", () => showPage(number)));
styled.addEventListener("change", () => showPage(current));

for (const row of all("#records tbody tr")) {
  row.addEventListener("click", () => {
    showPage(Number(row.dataset.page));
    reveal(choose(row.dataset.record)[0]);
    frames[current].scrollIntoView({ block: "nearest" });
  });
}

for (const field of all("[data-gi-field]")) {
  const point = elements => only("gi-pointed", elements, inPage(".gi-pointed"));
  field.addEventListener("mouseenter", () => point(inPage(`[data-gi-field~="${field.dataset.giField}"]`)));
  field.addEventListener("mouseleave", () => point([]));
}

addEventListener("load", () => {
  for (const frame of frames) {
    for (const element of all("[data-gi-field]", frame.contentDocument)) {
      element.title = element.dataset.giField.split(" ").map(number => names[number]).join(", ");
    }
    frame.contentDocument.addEventListener("click", event => {
      const record = event.target.closest("[data-gi-record]");
      const row = record && choose(record.dataset.giRecord)[1];
      if (row) row.closest(".scroll").scrollTop = row.offsetTop - 60;
    });
  }
  showPage(0);
  // A page's styles can hide its records until a script has run.
  const first = inPage("[data-gi-record]")[0];
  if (first && !first.getClientRects().length) {
    styled.checked = false;
    showPage(0);
  }
});
