// What the user has chosen. It is kept after the # of the page's address, and every control is drawn from it.

let chosen = new URLSearchParams(location.hash.slice(1));

function choose(key, values) {
  chosen.delete(key);
  for (const value of values) if (value !== "") chosen.append(key, value);
  update();
}

function toggle(key, value) {
  const values = chosen.getAll(key);
  choose(key, values.includes(value) ? values.filter(other => other !== value) : [...values, value]);
}

// Adds a step for Back to undo. Changes in a row that name the same `step`, such as the letters of a word, make one.
function remember(step = null) {
  const method = step && step === history.state?.step ? "replaceState" : "pushState";
  history[method]({ step }, "", `#${chosen}`);
}

function rememberInPlace() {
  history.replaceState(history.state ?? {}, "", `#${chosen}`);
}

addEventListener("popstate", event => {
  const stars = chosen.getAll("star");
  chosen = new URLSearchParams(location.hash.slice(1));
  // Back takes no stars away. An address that was pasted has no state, and brings its own.
  choose("star", event.state ? stars : chosen.getAll("star"));
  rememberInPlace();
});
