// Finds the rows that hold some words, in any order.

// Words of the format, such as a role or a hash, are not text that anyone looks for.
const UNSEARCHED = new Set([
  "item_sha256", "suite", "outcome", "reason", "verb", "role", "grader", "type", "finish_reason", "reading",
  "images", "url", "options", "among", "tools", "schema", "examples", "sheets", "fields", "glimpse",
]);
// Options that this many cases share would match every one of them.
const FEWEST_SHARING = 3;

// Words in quotes stay together.
function wordsOf(typed) {
  const found = typed.toLowerCase().matchAll(/"([^"]+)"(?=\s|$)|\S+/g);
  return [...found].map(([word, phrase]) => phrase ?? word);
}

function sharedQuestions(entries) {
  const cases = new Map();
  for (const { id, answers } of entries) {
    for (const [, , matrix] of answers) {
      if (!cases.has(matrix)) cases.set(matrix, new Set());
      if (matrix && cases.get(matrix).size < FEWEST_SHARING) cases.get(matrix).add(id);
    }
  }
  return new Set([...cases.keys()].filter((matrix) => cases.get(matrix).size === FEWEST_SHARING));
}

function textsOf(value, withOptions) {
  if (typeof value === "string") return [value.toLowerCase()];
  if (value === null || typeof value !== "object") return [];
  // A call's own `prompt` is its request again, as rendered.
  const isSearched = (key) =>
    !UNSEARCHED.has(key) && (withOptions || key !== "criteria") && !(key === "prompt" && value.verb);
  return Object.keys(value).filter(isSearched).flatMap((key) => textsOf(value[key], withOptions));
}

// The entries whose rows hold all the words, or null once `isWanted` says no.
async function entriesHolding(words, entries, isWanted) {
  const [found, shared] = [new Set(), sharedQuestions(entries)];
  const stored = [];
  for (const entry of entries) stored[entry.number] = entry;
  const asStored = words.map((word) => JSON.stringify(word).slice(1, -1));
  let number = 0;
  for (let block = 0; block < blocks.length; block++) {
    const lines = await linesOf(block);
    if (!isWanted()) return null;
    for (const line of lines) {
      const [entry, lower] = [stored[number++], line.toLowerCase()];
      if (!asStored.every((word) => lower.includes(word))) continue;
      const withOptions = !entry.answers.some(([, , matrix]) => shared.has(matrix));
      const text = textsOf(JSON.parse(line), withOptions).join("\0");
      if (words.every((word) => text.includes(word))) found.add(entry);
    }
  }
  return found;
}
