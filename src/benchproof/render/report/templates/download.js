// The matching cases as CSV.

// A spreadsheet would run a formula, drop a number's zeros or last digits, or make a date of 3/4.
function cellOf(value) {
  if (typeof value === "number") return String(value);
  const spelt = (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = (value ?? "").replace(/\r\n/g, "\n").replace(/[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, spelt);
  const isKept = text.length < 12 && String(+text) === text;
  const isChanged = /^\s*[-=+@]/.test(text) || (/^[\d.,:/ e-]+$/i.test(text) && /^\s*\.?\d/.test(text) && !isKept);
  return `"${isChanged ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

async function csvOf(matching, view) {
  const kinds = [...new Set(matching.flatMap(({ slices }) => Object.keys(slices)))].sort();
  const side = (entry, place) => entry.answers.flatMap((answer) => answer[place]).join("; ");
  const graded = (row, name) => (isGiven(decidingGrade(row)?.[name]) ? asText(decidingGrade(row)[name]) : "");
  const columns = [
    ["run", (entry) => runs.get(entry.run).name],
    ...["suite", "id", "sample", "outcome", "reason", "score", "confidence"].map((name) => [name, (entry) => entry[name]]),
    ["label", (entry, row) => side(entry, 0) || graded(row, "gold")],
    ["answer", (entry, row) => side(entry, 1) || graded(row, "answer")],
    ["text", (_, row) => textOf(row)],
    ["reply", (_, row) => (row.conversation ?? row.calls).at(-1)?.reply],
    ["message", (_, row) => row.message],
    ["change", (entry) => changesOf(entry, view).map(({ against, kind }) => `${kind} against ${nameOf(against)}`).join("; ")],
    ["baseline", (_, row) => row.baseline],
    ...kinds.map((kind) => [SLICE + kind, (entry) => filterOf(SLICE + kind)(entry)[0]]),
  ];
  const line = (cells) => `${cells.map(cellOf).join(",")}\n`;
  const lines = await readRows(matching, (row, entry) => line(columns.map(([, cell]) => cell(entry, row))));
  // Without the mark, Excel does not read it as UTF-8.
  return new Blob(["\ufeff", line(columns.map(([name]) => name)), ...lines], { type: "text/csv" });
}

function save(blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(make("a"), { href, download: "cases.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
