// One case in the list: its verdict, its text and, once it is opened, its rows in full.

// A case opens beside the same case of this many other runs.
const MOST_BESIDE = 3;
const LONGEST_EXCERPT = 220;

const nameOf = (against) => runs.get(against)?.name ?? `the ${against}`;
const keyOf = (entry) => [entry.run, entry.suite, entry.id, entry.sample].join("/").toWellFormed();
const decidingGrade = ({ grades = [] }) => grades.find((grade) => !grade.correct) ?? grades.at(-1);

function badge(letter) {
  const { colour, name } = runs.get(letter);
  return runs.size > 1 && Object.assign(make("span", `badge ${colour}`, letter), { title: name });
}

const askedOf = (row) => row.conversation ?? row.facts?.layered ?? row.calls;
const isRawText = (row) => ["complete", "likelihoods"].includes(askedOf(row)[0]?.verb) && !askedOf(row)[0].request.texts;

// What the case asks. Earlier messages of a call are instructions and examples.
function textOf(row) {
  const texts = askedOf(row).map(({ request: { state, question, messages, prompt, context, texts } }) => {
    const said = state || (messages?.length && contentOf(messages.at(-1))) || prompt || context || texts?.[0] || question?.instructions;
    return isGiven(said) ? asText(said) : "";
  });
  if (!isRawText(row)) return texts[0] ?? "";
  // A test of raw text may probe the model first, so its own prompt is the one that it repeats.
  const times = (text) => texts.filter((each) => each === text).length;
  return texts.reduce((best, each) => (each && times(each) >= times(best) ? each : best));
}

// A long text is shown without the lines that all the others have too, such as instructions.
// Raw text has its question at its end, after any examples.
function excerptOf(text, others, isByEnd) {
  const lines = text.split("\n");
  const rivals = text.length > LONGEST_EXCERPT ? others.filter((each) => each !== text) : [];
  const sets = rivals.map((each) => new Set(each.split("\n")));
  const own = lines.filter((line) => !sets.length || !sets.every((set) => set.has(line)));
  // Where cases differ only in their images, the text tells little.
  const isCommon = !rivals.length && others.length > 1 && text.length > LONGEST_EXCERPT && !isByEnd;
  const shown = isCommon ? lines.slice(0, 1) : own.length ? own : lines;
  const excerpt = `${shown[0] === lines[0] ? "" : "… "}${shown.join(" ")}`.replace(/\s+/g, " ");
  if (excerpt.length <= LONGEST_EXCERPT) return excerpt;
  return isByEnd ? `…${excerpt.slice(-LONGEST_EXCERPT)}` : `${excerpt.slice(0, LONGEST_EXCERPT)}…`;
}

const named = (labels) => labels.map((label) => label || "(no answer)").join(", ") || "(none)";
const term = (name, said) => make("span", "term", make("small", "", name), " ", make("bdi", "", breakable(said)));

function verdictOf(entry, row) {
  const sure = entry.confidence !== null && term("confidence", percent(entry.confidence));
  const credit = entry.outcome === "wrong" && entry.score > 0 && term("score", figure(entry.score));
  if (entry.answers.length !== 1 || entry.outcome === "error") return [make("span", "glimpse", row.glimpse), credit, sure];
  const [[gold, answer]] = entry.answers;
  const why = entry.reason && entry.reason !== "mismatch" && chip("quiet", entry.reason);
  return [entry.outcome !== "correct" && term("gold", named(gold)), term("answer", named(answer)), sure, why];
}

function beforeOf(entry, row, change) {
  if (change?.against === BASELINE) return row.baseline && term(change.kind === "pinned" ? "pinned" : "the baseline answered", row.baseline);
  const other = change && counterpartOf(entry, change);
  if (!other) return null;
  const name = nameOf(other.run);
  if (other.answers.length === 1) return term(`${name} answered`, named(other.answers[0][1]));
  return other.score % 1 ? term(`${name} scored`, figure(other.score)) : term(`${name} was`, other.outcome);
}

function changeChip(entry, change) {
  const samples = samplesOf(entry, change);
  const right = samples.filter((each) => each.outcome === "correct").length;
  const tone = ["fixed", "broken"].includes(change.kind) ? change.kind : "warning";
  const title = `against ${nameOf(change.against)}`;
  return [Object.assign(chip(tone, change.kind), { title }), samples.length > 1 && chip("quiet", `${right} of ${samples.length} samples right`)];
}

async function attemptsOf(entry, change) {
  const counterpart = change && counterpartOf(entry, change);
  const isTwin = (each) => each.sample === entry.sample && each.run !== entry.run && each.run !== counterpart?.run;
  const shown = [entry, counterpart, ...entry.siblings.filter(isTwin)].filter(Boolean).slice(0, MOST_BESIDE + 1);
  const rows = await readRows(shown);
  const hasSamples = entry.siblings.some((each) => each.sample > 0);
  const href = addressOf({ suite: entry.suite, id: entry.id, sort: "id" });
  const all = entry.siblings.length > shown.length &&
    make("p", "every", Object.assign(make("a", "", `All ${entry.siblings.length} rows of this case`), { href }));
  const attempts = make("div", "attempts", shown.map((each, place) => {
    const name = runs.size > 1 && make("span", "run", badge(each.run), make("bdi", "", nameOf(each.run)));
    const isOther = rows[place].item_sha256 !== rows[0].item_sha256;
    const marks = [hasSamples && chip("quiet", `sample ${each.sample}`), isOther && chip("warning", "ANOTHER ITEM under this id")];
    return attemptOf(rows[place], each.number, [name, marks]);
  }));
  return make("div", "opened", attempts, all);
}

function caseOf(entry, row, excerpt, view, onToggle) {
  const changes = changesOf(entry, view);
  const change = changes.find(({ kind }) => kind === view.show) ?? changes[0];
  const summary = make("summary", "",
    badge(entry.run),
    chip(entry.outcome, entry.outcome),
    change && changeChip(entry, change),
    make("b", "", make("bdi", "", entry.id)),
    make("small", "", make("bdi", "", entry.suite), entry.sample > 0 && `, sample ${entry.sample}`),
    excerpt && make("span", "text", make("bdi", "", excerpt)),
    make("span", "verdict", verdictOf(entry, row), beforeOf(entry, row, change)),
  );
  const details = make("details", "case", summary);
  async function fill() {
    const attempts = details.open && (await attemptsOf(entry, change));
    details.querySelector(".opened")?.remove();
    if (attempts && details.open) details.append(attempts);
  }
  details.open = view.open.includes(keyOf(entry));
  details.ontoggle = () => {
    if (details.isConnected) onToggle(keyOf(entry), details.open);
    fill();
  };
  return details;
}

async function casesOf(shown, view, onToggle) {
  const rows = await readRows(shown);
  const texts = rows.map(textOf);
  return shown.map((entry, place) => {
    const alike = texts.filter((_, n) => shown[n].suite === entry.suite && (n === place || shown[n].id !== entry.id));
    return caseOf(entry, rows[place], excerptOf(texts[place], alike, isRawText(rows[place])), view, onToggle);
  });
}
