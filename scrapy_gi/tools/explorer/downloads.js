// Taking the table's rows away, in its order and with the values that the source has.

// A spreadsheet would run a cell that starts like this, so it gets a ' in front, as in a crawl's CSV feed.
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;

function delimited(delimiter) {
  const kept = table.rows.map(row => records[row]);
  const names = [...new Set(kept.flatMap(Object.keys))];
  const cell = value => {
    const text = value === null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
    const safe = FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
    return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const lines = [names, ...kept.map(record => names.map(name => valueOf(record, name)))];
  return lines.map(line => `${line.map(cell).join(delimiter)}\r\n`).join("");
}

function download(extension, text) {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download: `${document.title.replace(/\.\w+$/, "")}-shortlist.${extension}` }).click();
  URL.revokeObjectURL(href);
}

// Excel reads UTF-8 only after a byte order mark.
find("#csv").onclick = () => download("csv", `\ufeff${delimited(",")}`);
find("#json").onclick = () => download("json", `[\n${table.rows.map(row => JSON.stringify(records[row])).join(",\n")}\n]\n`);
find("#copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(delimited("\t"));
    find("#notice").textContent = `Copied ${counted(table.rows.length, "row")}`;
  } catch {
    find("#notice").textContent = "The browser doesn't allow copying here. Download the rows instead.";
  }
};
