// The case browser's controls. Each changes the address, and the address decides what is shown.

const PAGE = 25;
const MOST_CHOICES = 300;
const SELECTS = ["show", "suite", "run", "label", "answer", "reason"];
const [section, search, slice, sort, active, found, earlier, later, download, list] = [
  "cases", "search", "slice", "sort", "active", "found", "earlier", "later", "download", "list",
].map((id) => document.getElementById(id));

let entries = [];
let sliceKinds = [];
let view = viewOf("");
let matching = [];
let searched = { typed: "", entries: null };
let drawing = 0;

function keep(next, how, address = addressOf(next)) {
  view = next;
  history[how]({ view }, "", address);
  document.querySelector('nav a[href^="#cases"]').href = addressOf(view);
}

function go(next, how = "pushState") {
  keep({ open: [], ...next }, how);
  return draw();
}

// Another selection starts at its first page, with nothing open.
function choose(changes, how) {
  const next = { ...without(view, "page", "open"), ...changes };
  return go(without(next, ...Object.keys(changes).filter((name) => changes[name] === undefined)), how);
}

function noteOpen(key, isOpen) {
  if (view.open.includes(key) === isOpen) return;
  keep({ ...view, open: isOpen ? [...view.open, key] : view.open.filter((each) => each !== key) }, "replaceState");
}

function titleOf(name, value) {
  if (name === "run" || name === "against") return nameOf(value);
  return name === "answer" ? named([value]) : value;
}

// An option's value is JSON, since an empty answer is a choice too.
function optionsFor(name, counts, valueOf = (value) => value) {
  const values = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, MOST_CHOICES);
  if (name in view && !values.includes(view[name])) values.push(view[name]);
  const more = counts.size > MOST_CHOICES && new Option(`and ${counted(counts.size - MOST_CHOICES)} rarer ones: search for them`);
  return values
    .sort((a, b) => compare(naturally(a), naturally(b)))
    .map((value) => new Option(`${titleOf(name, value)} (${counted(counts.get(value) ?? 0)})`, JSON.stringify(valueOf(value)), false, value === view[name]))
    .concat(more ? [Object.assign(more, { disabled: true })] : []);
}

function refill(select, options) {
  select.replaceChildren(select.options[0], ...options);
  select.selectedIndex = Math.max([...select.options].findLastIndex((option) => option.selected), 0);
  select.disabled = options.length === 0;
}

function drawControls(searchedFor) {
  const choices = (name) => choicesOf(name, searchedFor, view, matching);
  for (const name of SELECTS) refill(document.getElementById(name), optionsFor(name, choices(name)));
  const groups = sliceKinds.map((kind) => {
    const options = optionsFor(SLICE + kind, choices(SLICE + kind), (value) => [kind, value]);
    return Object.assign(make("optgroup", "", options), { label: kind });
  });
  refill(slice, groups.filter((group) => group.children.length));
  sort.value = Object.hasOwn(ORDERS, view.sort) ? view.sort : "";
  const words = { least: "confidence from", matrix: "one confusion matrix" };
  const names = Object.keys(view).filter((name) => filterOf(name) || name === "search" || name === "against");
  const chips = names.map((name) => {
    const said = `${words[name] ?? name.replace(SLICE, "")}${name === "matrix" ? "" : `: ${titleOf(name, view[name])}`}`;
    return button(make("bdi", "", said), () => choose({ [name]: undefined }), `Remove ${said}`);
  });
  const clear = Object.assign(make("a", "", "Clear all"), { href: "#cases" });
  active.replaceChildren(...chips, ...(chips.length > 1 ? [clear] : []));
}

function saidOf(first, last) {
  if (!last) return "No case matches";
  // A case may give the same answer to several questions, and a confusion matrix counts each.
  const times = (entry) => FILTERS.label(entry, view).filter((label) => label === view.label).length;
  const answers = "label" in view && "answer" in view ? matching.reduce((sum, entry) => sum + times(entry), 0) : 0;
  const more = answers > matching.length ? `, with ${counted(answers)} such answers` : "";
  return `${counted(first + 1)} to ${counted(last)} of ${counted(matching.length)}${more}`;
}

async function draw() {
  const own = ++drawing;
  const isWanted = () => own === drawing;
  const typed = view.search ?? "";
  if (search.value !== typed) search.value = typed;
  list.ariaBusy = "true";
  found.textContent = typed === searched.typed ? "…" : "Searching…";
  if (typed !== searched.typed) {
    const words = wordsOf(typed);
    const holding = words.length ? await entriesHolding(words, entries, isWanted) : null;
    if (!isWanted()) return;
    searched = { typed, entries: holding && entries.filter((entry) => holding.has(entry)) };
  }
  matching = inOrder(passing(searched.entries ?? entries, view), view.sort);
  drawControls(searched.entries ?? entries);
  const page = Math.max(Math.min(parseInt(view.page) || 1, Math.ceil(matching.length / PAGE)), 1);
  const [first, last] = [(page - 1) * PAGE, Math.min(page * PAGE, matching.length)];
  const cases = await casesOf(matching.slice(first, last), view, noteOpen);
  if (!isWanted()) return;
  list.replaceChildren(...cases);
  list.ariaBusy = "false";
  found.textContent = saidOf(first, last);
  [earlier.disabled, later.disabled, download.disabled] = [page === 1, last === matching.length, !last];
  earlier.onclick = () => go({ ...view, open: [], page: page - 1 });
  later.onclick = () => go({ ...view, open: [], page: page + 1 });
}

// The address of another section has no view, so its place in the history keeps one.
async function follow() {
  const [isNew, isOwn] = [!history.state, /^#cases(\?|$)/.test(location.hash)];
  const next = isOwn ? viewOf(location.hash) : history.state?.view ?? view;
  const isSame = drawing > 0 && addressOf(next) === addressOf(view);
  keep(next, "replaceState", null);
  if (!isSame) await draw();
  if (isNew && isOwn) (list.querySelector(".case[open]") ?? section).scrollIntoView();
}

function listen() {
  const chosen = (select) => (select.value ? JSON.parse(select.value) : undefined);
  for (const name of SELECTS) {
    document.getElementById(name).onchange = ({ target }) => {
      choose({ [name]: chosen(target), ...(name === "suite" && { matrix: undefined }) });
    };
  }
  slice.onchange = () => {
    const [kind, value] = chosen(slice) ?? [];
    const kinds = slice.value ? [kind] : sliceKinds;
    choose({ matrix: undefined, ...Object.fromEntries(kinds.map((each) => [SLICE + each, value])) });
  };
  sort.onchange = () => choose({ sort: sort.value || undefined });
  // Back undoes a search, and not each of its letters.
  search.oninput = () => choose({ search: search.value || undefined }, view.search && search.value ? "replaceState" : "pushState");
  download.onclick = async () => {
    download.disabled = true;
    save(await csvOf(matching, view));
    download.disabled = false;
  };
  addEventListener("popstate", follow);
  // A link to the view that is shown already changes no address.
  addEventListener("click", ({ target }) => target.closest('a[href^="#cases"]') && section.scrollIntoView());
}

async function start() {
  entries = arranged(await readIndex());
  sliceKinds = [...new Set(entries.flatMap(({ slices }) => Object.keys(slices)))].sort();
  listen();
  await follow();
}

start().catch((fault) => {
  found.textContent = `This browser cannot open the cases: ${fault}`;
});
