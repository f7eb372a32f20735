"use strict";
const one = selector => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Moves a class to the chosen elements. */
function only(name, chosen, root = document) {
  for (const element of all(`.${name}`, root)) element.classList.remove(name);
  for (const element of chosen) element?.classList.add(name);
}

/** The copy of one page in its frame, with its records and values marked. */
class PageCopy {
  /** Each copy gets a new frame, as loading another into the old one would add to the browser's history. */
  static async load(html) {
    // With no allow-scripts, a frame runs nothing. Having the same origin only lets the report mark it.
    const frame = Object.assign(document.createElement("iframe"), { title: "The page", tabIndex: -1 });
    frame.setAttribute("sandbox", "allow-same-origin");
    frame.srcdoc = html;
    one("#frame").replaceChildren(frame);
    await new Promise(resolve => frame.addEventListener("load", resolve));
    return new PageCopy(frame.contentDocument, html);
  }

  constructor(root, html) {
    Object.assign(this, { root, html, window: root.defaultView, sheets: all("style", root) });
    this.nodes = new Map(all("[data-gi]", root).map(each => [Number(each.dataset.gi), each]));
    this.looks = ["style", "hidden"].flatMap(name => all(`[${name}]`, root).map(each => [each, name, each.getAttribute(name)]));
    root.head.append(Object.assign(root.createElement("style"), { textContent: one("#marks").textContent }));
    this.colours = root.head.appendChild(root.createElement("style"));
  }

  elements(numbers = []) {
    return numbers.map(number => this.nodes.get(number)).filter(Boolean);
  }

  mark(rows, fields, colours) {
    this.colours.textContent = colours;
    this.clear("record", "field", "colour");
    rows.forEach((row, number) => {
      for (const element of this.elements(row.nodes)) element.dataset.giRecord = number;
      fields.forEach((field, index) => {
        for (const element of this.elements(row.marks[index])) {
          element.dataset.giField = `${element.dataset.giField ?? ""} ${index}`.trim();
          if (field.type !== "group" && (!field.origin || element.matches("img, gi-data *"))) element.dataset.giColour ??= index;
        }
      });
    });
  }

  clear(...names) {
    for (const name of names) for (const each of all(`[data-gi-${name}]`, this.root)) each.removeAttribute(`data-gi-${name}`);
  }

  /** Outlines one record, and writes the fields' names beside its values. */
  choose(row, fields) {
    only("gi-current", this.elements(row?.nodes), this.root);
    this.clear("name");
    row?.marks.forEach((numbers, index) => {
      const element = this.elements(numbers).at(fields[index].group ? 0 : -1);
      if (!element || !("giColour" in element.dataset) || fields[index].type === "group") return;
      element.dataset.giName = [element.dataset.giName, fields[index].name].filter(Boolean).join(", ");
    });
  }

  setStyled(isStyled) {
    one("#styled").checked = isStyled;
    for (const sheet of this.sheets) sheet.disabled = !isStyled;
    for (const [element, name, value] of this.looks) isStyled ? element.setAttribute(name, value) : element.removeAttribute(name);
  }

  /** Without its scripts and linked sheets, a page's own styles may hide, clip or cover its values. */
  chooseStyles() {
    const values = all("[data-gi-colour]:not(img)", this.root);
    const probes = (values.length ? values : all("h1, h2, h3, p, td", this.root)).slice(0, 40);
    const [plain, styled] = [false, true].map(isStyled => {
      this.setStyled(isStyled);
      return probes.filter(each => this.isReadable(each)).length;
    });
    this.setStyled(plain ? styled >= 0.9 * plain : Boolean(this.root.body?.innerText.trim()));
  }

  isReadable(element) {
    if (!isShown(element)) return false;
    this.reveal(element);
    const box = element.getClientRects()[0];
    const isOnTop = share => element.contains(this.root.elementFromPoint(box.left + share * Math.min(box.width, 200), box.top + share * Math.min(box.height, 20)));
    return box.width > 4 && [0.3, 0.7].every(isOnTop);
  }

  /** Scrolls the frame, and not the report around it, until the element is in view. */
  reveal(element) {
    if (!element) return;
    const box = element.getBoundingClientRect(), { clientWidth, clientHeight } = this.root.documentElement;
    const isBeside = box.left < 0 || box.left + Math.min(box.width, 80) > clientWidth;
    const isBeyond = box.top < 0 || box.top + Math.min(box.height, clientHeight / 2) > clientHeight;
    this.window.scrollBy(isBeside ? box.left - 40 : 0, isBeyond ? box.top - (box.height < 60 ? clientHeight / 3 : 20) : 0);
  }
}

function isShown(element) {
  const { width, height, right } = element.getBoundingClientRect(), isOffPage = right + element.ownerDocument.defaultView.scrollX < 0;
  return width > 1 && height > 1 && !isOffPage && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** The element, or for a hidden one the nearest around it that can be seen. */
function shownAround(element) {
  return isShown(element) || !element.parentElement ? element : shownAround(element.parentElement);
}

