// A view is what the address holds: filters, an order, a page and the open cases.

const OUTCOMES = ["error", "wrong", "unsupported", "measured", "correct"];
const BASELINE = "baseline";
const SLICE = "slice.";
const runs = new Map([...document.querySelectorAll("#runs li")].map(({ dataset, textContent }) =>
  [dataset.letter, { name: textContent, colour: dataset.colour, candidate: dataset.candidate }]));

const repeatsOf = (letter) => [...runs.keys()].filter((each) => runs.get(each).candidate === runs.get(letter)?.candidate);
const changesOf = (entry, view) => entry.changes.filter(({ against }) => against === (view.against ?? against));

// One side of the answers whose other side, and whose matrix, the view allows.
function sideOf(entry, view, side, other) {
  const isAllowed = (answer) =>
    (view.matrix ?? answer[2]) === answer[2] && (other === undefined || answer[1 - side].includes(other));
  return entry.answers.filter(isAllowed).flatMap((answer) => answer[side]);
}

// The values of an entry for each filter. It passes if the view's value is among them.
const FILTERS = {
  show: (entry, view) => [entry.outcome, ...changesOf(entry, view).filter((each) => each.leads).map((each) => each.kind)],
  suite: (entry) => [entry.suite],
  // A change from another run is of all the repeats together.
  run: (entry, view) => (runs.has(view.against) ? repeatsOf(entry.run) : [entry.run]),
  label: (entry, view) => sideOf(entry, view, 0, view.answer),
  answer: (entry, view) => sideOf(entry, view, 1, view.label),
  reason: (entry) => (entry.reason ? [entry.reason] : []),
  id: (entry) => [entry.id],
  matrix: (entry) => entry.answers.map((answer) => answer[2]),
  least: (entry, view) => (entry.confidence !== null && entry.confidence >= +view.least ? [view.least] : []),
};

function filterOf(name) {
  if (!name.startsWith(SLICE)) return Object.hasOwn(FILTERS, name) ? FILTERS[name] : null;
  const kind = name.slice(SLICE.length);
  return ({ slices }) => (Object.hasOwn(slices, kind) ? [slices[kind]] : []);
}

const without = (view, ...names) => Object.fromEntries(Object.entries(view).filter(([name]) => !names.includes(name)));

function passing(entries, view) {
  const tests = Object.keys(view).filter(filterOf).map((name) => [filterOf(name), view[name]]);
  return entries.filter((entry) => tests.every(([valuesOf, value]) => valuesOf(entry, view).includes(value)));
}

// How many rows each value of a filter would give. `matching` are those that the view gives.
function choicesOf(name, entries, view, matching) {
  const [counts, valuesOf, rest] = [new Map(), filterOf(name), without(view, name)];
  for (const entry of name in view ? passing(entries, rest) : matching) {
    const values = valuesOf(entry, rest);
    for (const value of values.length > 1 ? new Set(values) : values) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

// Padding puts case 9 before case 10.
const naturally = (text) => text.replace(/\d+/g, (n) => n.padStart(24, "0"));
const compare = (a, b) => (a > b) - (a < b);
const LAST = Number.MAX_VALUE;
const isBroken = (entry) => entry.changes.some(({ kind, leads }) => leads && kind === "broken");
const ORDERS = {
  "": (entry) => (isBroken(entry) ? -1 : OUTCOMES.indexOf(entry.outcome)),
  surest: (entry) => (entry.confidence === null ? LAST : -entry.confidence),
  "least sure": (entry) => entry.confidence ?? LAST,
  "lowest score": (entry) => entry.score ?? LAST,
  id: () => 0,
};

// The sort is stable, so equals stay in the order of their ids.
function inOrder(entries, order) {
  const rank = ORDERS[Object.hasOwn(ORDERS, order) ? order : ""];
  return entries.map((entry) => [rank(entry), entry]).sort((a, b) => compare(a[0], b[0])).map((each) => each[1]);
}

// Sorts them by id, as rows are stored in no fixed order, and gives each the rows of its case.
function arranged(entries) {
  const places = new Map([...runs.keys()].map((letter, place) => [letter, place]));
  const keyed = entries.map((entry) => [`${entry.suite}\0${naturally(entry.id)}\0${entry.id}`, entry]);
  keyed.sort(([keyA, a], [keyB, b]) => compare(keyA, keyB) || a.sample - b.sample || places.get(a.run) - places.get(b.run));
  keyed.forEach(([key, entry], place) => {
    entry.siblings = keyed[place - 1]?.[0] === key ? keyed[place - 1][1].siblings : [];
    entry.siblings.push(entry);
  });
  for (const entry of entries) for (const change of entry.changes) change.leads = leadOf(entry, change) === entry;
  return keyed.map((each) => each[1]);
}

const worth = (entry) => (entry.outcome === "correct" ? 2 : entry.outcome === "wrong" ? entry.score ?? 0 : -1);
const isGraded = (entry) => worth(entry) >= 0;

// The sample that shows best that a case went well, or badly.
function bestOf(samples, isGood) {
  const telling = samples.some(isGraded) ? samples.filter(isGraded) : samples;
  return telling.reduce((best, each) => ((isGood ? worth(each) > worth(best) : worth(each) < worth(best)) ? each : best));
}

// The samples that a change is about.
function samplesOf(entry, { against, kind }) {
  const own = against === BASELINE ? [entry.run] : repeatsOf(entry.run);
  const hasIt = (each) => each.changes.some((change) => change.against === against && change.kind === kind);
  return entry.siblings.filter((each) => own.includes(each.run) && hasIt(each));
}

// A change is of a case, and is counted once. So one sample stands for the case.
const leadOf = (entry, change) => bestOf(samplesOf(entry, change), change.kind === "fixed");

// The row of the other run that a change is best seen against.
function counterpartOf(entry, { against, kind }) {
  const repeats = repeatsOf(against);
  const samples = entry.siblings.filter((each) => repeats.includes(each.run));
  return samples.length ? bestOf(samples, kind !== "fixed") : null;
}

function viewOf(address) {
  const given = new URLSearchParams(address.replace(/^#cases\??/, ""));
  return { ...Object.fromEntries(given), open: given.getAll("open") };
}

function addressOf({ open = [], ...view }) {
  const query = String(new URLSearchParams([...Object.entries(view), ...open.map((name) => ["open", name])]));
  return query ? `#cases?${query}` : "#cases";
}
