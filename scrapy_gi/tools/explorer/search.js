// The search box. A record must have every word, and every phrase in quotes.

class SearchFilter {
  keys = ["search"];
  box = Object.assign(find("#search"), { oninput: () => { choose("search", [this.box.value]); remember("search"); } });

  read() {
    const query = chosen.get("search") ?? "";
    if (this.box.value !== query) this.box.value = query;
    this.active = query.trim() !== "";
    if (!this.active || query === this.query) return;
    this.query = query;
    this.texts ??= everyRow.map(row => folded(columns.map(column => searchText(column, row)).join("\n")));
    const patterns = this.terms(folded(query)).map(patternOf);
    this.found = this.texts.map(text => patterns.every(pattern => pattern.test(text)));
  }

  // A number stays with the next word if these records mostly use that word after a number, as in "3 bedroom".
  terms(query) {
    const ungrouped = query.replace(/(?<![\d.,])[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*(?!\d)/g, (number, mark) => number.replaceAll(mark, mark === " " ? "" : ","));
    const terms = [];
    for (const [, phrase, word] of ungrouped.matchAll(/"([^"]+)"?|([^\s"]+)/g)) {
      if (word && /\d$/.test(terms.at(-1)) && this.followsNumbers(word)) terms.push(`${terms.pop()} ${word}`);
      else terms.push(phrase ?? word);
    }
    return terms;
  }

  followsNumbers(word) {
    const afterNumber = new RegExp(`\\d[ -]?${patternOf(word).source}`);
    const texts = this.texts.filter(text => text.includes(word));
    return texts.filter(text => afterNumber.test(text)).length > texts.length / 2;
  }

  passes(row) {
    return this.found[row];
  }

  draw() {}
}

// Numbers and booleans are put into words, so that "3 bedrooms" and "garden" find them.
function searchText(column, row) {
  const value = column.values[row];
  if (column.kind === "url" || column.coordinate || column.companion) return "";
  if (column.kind === "boolean") return value === "yes" ? column.label : "";
  if (!isScale(column) || value === null) return formatCell(column, row);
  const said = column.kind === "date" ? isoDay(value) : `${column.currencies?.[row] ?? ""}${value} ${column.units?.[row] ?? column.label}`;
  return `${said}\n${column.texts?.[row] ?? ""}`;
}

// Accents go only from Latin and Greek letters. Elsewhere a mark makes another letter, as with ハ and バ.
function folded(text) {
  return text.toLowerCase().normalize("NFKD").replace(/([a-zα-ω])[\u0300-\u036f]+/g, "$1").normalize("NFC")
    .replace(/[‘’ʼ`]/g, "'").replace(/[“”„]/g, '"').replace(/[‐-―−]/g, "-").replaceAll("ß", "ss");
}

// A number matches only as a whole, with any separators. A space and a hyphen match each other, or nothing.
function patternOf(term) {
  return new RegExp(term.replace(/\d+(?:[.,]\d+)*|[ -]+|[$()*+.?[\\\]^{|}]/g, part => {
    if (/^[ -]/.test(part)) return "[ -]*";
    if (!/^\d/.test(part)) return `\\${part}`;
    const digits = part.replace(/,(?=\d{3}(?!\d))/g, "").replace(/\B(?=(\d{3})+(?!\d))|[.,]/g, mark => (mark ? "[.,]" : "[.,' ]?"));
    return `(?<!\\d[.,]?)${digits}(?![.,]?\\d)`;
  }));
}
