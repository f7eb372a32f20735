const outcome = make("span", { id: "status", role: "status" });
const undo = button("Undo", () => act({ do: "show", version: view.parent }), { title: "Ctrl+Z" });
const save = button("Save", () => act({ do: "save" }), { id: "save" });
/** Actions wait for each other, since each works on the version that the last one made. */
let queue = Promise.resolve();

function button(text, onclick, properties = {}) {
  return make("button", { type: "button", onclick, data: { key: text }, ...properties }, text);
}

/** Has the server do something, and shows the result. `toPin` gives the field to pin in it. A new version is a step for Back. */
function act(action, toPin, isStep = true) {
  const { classList } = document.body;
  // An index into a view that is about to be replaced, as from a double click, could mean another field.
  if ("index" in action && classList.contains("busy")) return queue;
  classList.add("busy");
  return queue = queue.then(async () => {
    const next = await ask({ version: view?.version, ...action }).finally(() => classList.remove("busy"));
    if (isStep) history[view && next.version !== view.version ? "pushState" : "replaceState"]({ version: next.version }, "");
    if (toPin) Object.assign(place, { field: toPin(next)?.label ?? null, column: -1 });
    const use = next.isInStore ? "The next crawl uses it." : `It is in ${next.destination}.`;
    outcome.textContent = outcome.title = action.do === "save" ? use : "";
    undo.disabled = next.parent === null;
    Object.assign(save, { className: next.isSaved ? "" : "primary", textContent: next.isSaved ? "Saved" : "Save", title: `Ctrl+S: to ${next.destination}` });
    await show(next);
  }).catch(error => one("#notice").replaceChildren(make("b", { role: "alert" }, error.message)));
}

async function ask(action) {
  const response = await fetch(location.pathname, { method: "POST", body: JSON.stringify(action) })
    .catch(() => { throw new Error("The editor gave no answer. Look at the terminal where it was started."); });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const added = next => next.fields.find(field => !view.fields.some(old => old.label === field.label));
const move = (index, target) => act({ do: "move", index, target });

hooks.fieldControls = (field, index) => {
  const rename = name => act({ do: "rename", index, name }, next => next.fields[index]);
  const name = make("input", { value: field.name, ariaLabel: "Name", spellcheck: false, onchange: () => rename(name.value), data: { key: "name" } });
  const type = make("select", { ariaLabel: "Type", data: { key: "type" }, onchange: () => act({ do: "retype", index, type: type.value }) },
    view.types[index].map(each => make("option", { selected: each === field.type }, each)));
  const siblings = view.fields.flatMap((each, number) => each.group === field.group ? [number] : []);
  const arrow = (text, ariaLabel, target) => button(text, () => move(index, target), { ariaLabel, title: ariaLabel, disabled: target === undefined });
  const free = field.otherNames.map(([each]) => each).filter(each => siblings.every(number => view.fields[number].name !== each));
  const names = [...field.isDoubtful ? [[field.name, `Keep ${field.name}`]] : [], ...free.map(each => [each, `Call it ${each}`])];
  return make("div", {},
    make("form", { className: "controls", onsubmit: event => { event.preventDefault(); rename(name.value); } }, name, make("button", { data: { key: "rename" } }, "Rename")),
    make("div", { className: "controls" }, type,
      arrow("←", "Move left", siblings[siblings.indexOf(index) - 1]), arrow("→", "Move right", siblings[siblings.indexOf(index) + 1]),
      button("Drop", () => act({ do: "drop", index })), names.map(([each, text]) => button(text, () => rename(each)))));
};

/** What the current record has that no column takes. Each is a node of the copy, and whether its link is meant. */
function unusedValues() {
  const inside = copy.elements(currentRow()?.nodes).flatMap(record => [record, ...all("[data-gi]", record)]);
  const isLinkTaken = each => each.dataset.giField?.split(" ").some(index => view.fields[index].origin);
  return [
    ...inside.filter(isUnused).map(each => [each, false]),
    ...inside.filter(each => "giLink" in each.dataset && !isLinkTaken(each)).map(each => [each, true]),
  ];
}

function isUnused(element) {
  const isValue = element.localName === "img" || (!element.childElementCount && /[\p{L}\p{N}]/u.test(element.textContent));
  return isValue && "gi" in element.dataset && element.closest("[data-gi-record]") && !element.closest("[data-gi-colour]");
}

async function pick(element, isLink) {
  await act({ do: "pick", page: place.page, index: Number(element.dataset.gi), is_link: isLink }, added);
  showPanel("fields");
  one("#fields input")?.focus();
  one("#fields input")?.select();
}

hooks.clickValue = (element, record) => {
  if (isUnused(element)) pick(element, false);
  else if (!record) one("#detail").append("That is outside the records. If it is in another list, look under “Other lists”.");
};

hooks.fieldsEnd = () => {
  const group = (heading, ...controls) => [make("h3", {}, heading), make("div", { className: "controls" }, ...controls)];
  const unused = unusedValues(), chosen = () => unused[menu.selectedIndex];
  const options = unused.map(([element, isLink]) => {
    const text = element.textContent.trim().slice(0, 60) || "a picture";
    return make("option", {}, isLink ? `the link of ${text}` : element.closest("gi-data") ? `${element.title}: ${text}` : text);
  });
  const menu = make("select", { className: "wide", ariaLabel: "Value to add", onchange: () => copy.reveal(shownAround(chosen()[0])) }, options);
  return [
    view.dropped.length && group("Dropped", view.dropped.map((name, index) => button(`Restore ${name}`, () => act({ do: "restore", index }, added)))),
    unused.length && group("To add a column, click its value on the page", menu, button("Add", () => pick(...chosen()))),
  ].flat();
};

hooks.listControls = index => make("div", { className: "controls" }, button("Preview", async () => {
  await act({ do: "preview", index });
  showPanel("fields");
  one("#notice button")?.focus();
}));

hooks.notice = () => {
  if (view.isPreview) {
    return ["This is a preview of another list.", button("Use this list", () => act({ do: "choose" }), { className: "primary" }), button("Cancel", undo.onclick)];
  }
  return view.changesIds ? ["These changes give the records other ids, so a database will take them for new ones."] : null;
};

hooks.drawn = () => {
  copy.root.onpointerover = event => only("gi-unused", isUnused(event.target) ? [event.target] : [], copy.root);
  copy.root.onkeydown = document.onkeydown;
};

// A heading is dragged with the mouse. A finger scrolls the table instead, and has the field's arrows.
let dragged;
const headingAt = event => event.target.closest?.("#records th[data-field]");
document.onpointerdown = event => { dragged = event.pointerType === "mouse" && headingAt(event); };
document.onpointerover = event => only("target", [dragged && headingAt(event) !== dragged ? headingAt(event) : null]);
document.onpointerup = () => {
  const [from, to] = [dragged, one(".target")].map(heading => heading?.dataset?.field);
  dragged = null;
  only("target", []);
  if (from && to && from !== to) move(Number(from), Number(to));
};

document.onkeydown = event => {
  const control = (event.ctrlKey || event.metaKey) && !event.shiftKey && { s: save, z: event.target.localName !== "input" && undo }[event.key];
  if (!control) return;
  event.preventDefault();
  if (event.target.localName === "input") event.target.blur(); // A name that is being typed is taken first.
  control.click();
};
addEventListener("popstate", ({ state }) => {
  Object.assign(place, state.place);
  act({ do: "show", version: state.version }, null, false);
});
one("#actions").append(outcome, undo, save);
act({ do: "show", version: history.state?.version });
