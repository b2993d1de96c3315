// What a grader compared: the gold beside the answer, field by field and cell by cell.

function block(title, value, classes = "") {
  if (!isGiven(value)) return null;
  return make("div", classes, title && make("h4", "", title), Object.assign(make("pre", "", asText(value)), { tabIndex: 0 }));
}

const fold = (title, ...content) => make("details", "", make("summary", "", title), content);
const folded = (title, value) => isGiven(value) && fold(title, block("", value));
const scrolling = (...rows) => Object.assign(make("div", "scroll", make("table", "", rows)), { tabIndex: 0 });

function tableOf(header, rows) {
  const line = (tag, cells) => make("tr", "", cells.map((cell) => make(tag, "", cell)));
  return scrolling(line("th", header), rows.map((cells) => line("td", cells)));
}

const VERDICT_TONES = { right: "good", empty: "quiet" };
const isFault = (verdict) => isGiven(verdict) && !Object.hasOwn(VERDICT_TONES, verdict);
const valueOr = (text, nothing) => (isGiven(text) ? make("bdi", "", text) : make("i", "muted", nothing));
const answerOf = (verdict, answer) => valueOr(answer, verdict === "missed" ? "not given" : "blank");

function fieldsOf(fields) {
  const rows = fields.map(([name, [verdict, gold, answer]]) =>
    [breakable(name), valueOr(gold, "blank"), answerOf(verdict, answer), chip(VERDICT_TONES[verdict] ?? "bad", verdict)]);
  return rows.length > 0 && make("div", "fields", tableOf(["field", "gold", "answer", ""], rows));
}

// A cell holds the answer. One that failed also says how, and what its gold is.
function judgedCell(tag, cell) {
  const [verdict, gold, answer] = cell ?? [];
  if (!isFault(verdict)) return make(tag, "", make("bdi", "", answer));
  return make(tag, "bad failed",
    make("div", "", answerOf(verdict, answer)),
    make("small", "", make("b", "", verdict), isGiven(gold) && [", gold ", make("bdi", "", gold)]));
}

function sheetOf({ name, columns, header, rows }) {
  const failed = [header ?? [], ...rows].flat().filter((cell) => isFault(cell?.[0])).length;
  const top = columns?.map((column) => make("th", "", column)) ?? header.map((cell) => judgedCell("th", cell));
  const title = `${name ?? "The table"}, as answered: ${failed ? counted(failed) : "no"} cell${failed === 1 ? "" : "s"} failed`;
  return make("div", "sheet", make("h4", "", title),
    scrolling(make("tr", "", top), rows.map((row) => make("tr", "", row.map((cell) => judgedCell("td", cell))))));
}

function gradeOf(grade) {
  if (grade.sheets) return [fieldsOf(grade.sheets.fields), grade.sheets.tables.map(sheetOf)];
  const gold = grade.gold ?? grade.expected;
  return make("div", "pair", block("Gold", gold), block("Answer", grade.answer ?? (isGiven(gold) && "answer" in grade ? "(none)" : null)));
}
