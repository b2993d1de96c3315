// The list of cases: filters, search and pages.

const PAGE = 25;
// A case opens beside the same case of this many other runs.
const MOST_BESIDE = 3;
const CHANGES = ["broken", "no longer graded", "fixed", "now graded"];
const OUTCOMES = ["error", "wrong", "unsupported", "measured", "correct"];
const [search, show, suite, run, found, earlier, later, list] = [
  "search", "show", "suite", "run", "found", "earlier", "later", "list",
].map((id) => document.getElementById(id));
const runs = [...run.options].slice(1);

let entries = [];
let matching = [];
let page = 0;
let searched = { words: "", rows: null };

function badge(place) {
  const { letter, colour } = runs[place].dataset;
  return runs.length > 1 && Object.assign(make("span", `badge ${colour}`, letter), { title: runs[place].text });
}

async function attemptsOf(entry) {
  const isTwin = (each) => each.id === entry.id && each.suite === entry.suite && each.sample === entry.sample;
  const others = entries.filter((each) => isTwin(each) && each.run !== entry.run).sort((a, b) => a.run - b.run);
  const shown = [entry, ...others.slice(0, MOST_BESIDE)];
  const rows = await Promise.all(shown.map(readRow));
  return make("div", "attempts", shown.map((each, place) => {
    const name = runs.length > 1 && make("span", "run", badge(each.run), make("bdi", "", runs[each.run].text));
    const isOther = rows[place].item_sha256 !== rows[0].item_sha256;
    return attemptOf(rows[place], each.number, [name, isOther && chip("warning", "ANOTHER ITEM under this id")]);
  }));
}

function caseOf(entry) {
  const summary = make("summary", "",
    badge(entry.run),
    chip(entry.outcome, entry.outcome),
    entry.change && chip(entry.change.includes(" ") ? "warning" : entry.change, entry.change),
    make("b", "", make("bdi", "", entry.id)),
    make("small", "", make("bdi", "", entry.suite), entry.sample > 0 && `, sample ${entry.sample}`),
    make("span", "glimpse", entry.glimpse),
  );
  const details = make("details", "case", summary);
  details.ontoggle = async () => {
    const attempts = details.open && (await attemptsOf(entry));
    details.querySelector(".attempts")?.remove();
    if (attempts && details.open) details.append(attempts);
  };
  return details;
}

function turnTo(number) {
  page = number;
  const [first, last] = [page * PAGE, Math.min((page + 1) * PAGE, matching.length)];
  const count = (n) => n.toLocaleString("en");
  list.replaceChildren(...matching.slice(first, last).map(caseOf));
  found.textContent = last ? `${count(first + 1)} to ${count(last)} of ${count(matching.length)}` : "No case matches";
  earlier.disabled = page === 0;
  later.disabled = last === matching.length;
}

async function filter() {
  const typed = () => search.value.trim().toLowerCase();
  const words = typed();
  if (words !== searched.words) {
    found.textContent = "Searching…";
    const rows = words ? await rowsHolding(words, () => typed() === words) : null;
    if (typed() !== words) return;
    searched = { words, rows };
  }
  const [kind, name, place] = [show.value, suite.value, run.value];
  matching = entries.filter((entry) =>
    (!searched.rows || searched.rows.has(entry.number)) &&
    (!kind || kind === entry.outcome || kind === entry.change) &&
    (!name || name === entry.suite) &&
    (!place || +place === entry.run));
  turnTo(0);
}

function inOrder(unsorted) {
  const rank = (entry) => (entry.change === "broken" ? -1 : OUTCOMES.indexOf(entry.outcome));
  // Rows are stored in no fixed order. Padding puts case 9 before case 10.
  const key = (entry) => `${entry.suite}\0${entry.id.replace(/\d+/g, (n) => n.padStart(12, "0"))}`;
  const keyed = unsorted.map((entry) => [rank(entry), key(entry), entry]);
  keyed.sort(([rankA, keyA, a], [rankB, keyB, b]) =>
    rankA - rankB || (keyA > keyB) - (keyA < keyB) || a.sample - b.sample || a.run - b.run);
  return keyed.map((each) => each[2]);
}

async function start() {
  entries = inOrder(await readIndex());
  const kinds = new Set(entries.flatMap((entry) => [entry.outcome, entry.change]));
  const option = (name) => new Option(name, name);
  show.append(...[...CHANGES, ...OUTCOMES].filter((kind) => kinds.has(kind)).map(option));
  suite.append(...[...new Set(entries.map((entry) => entry.suite))].sort().map(option));
  search.oninput = show.onchange = suite.onchange = run.onchange = filter;
  earlier.onclick = () => turnTo(page - 1);
  later.onclick = () => turnTo(page + 1);
  for (const link of document.querySelectorAll("a[data-show]")) {
    link.onclick = () => {
      const { dataset } = link;
      [search.value, show.value, suite.value, run.value] = ["", dataset.show, dataset.suite, dataset.run];
      filter();
    };
  }
  await filter();
}

start().catch((fault) => {
  found.textContent = `This browser cannot open the cases: ${fault}`;
});
