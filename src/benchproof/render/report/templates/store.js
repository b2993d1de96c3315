// The packed rows. Only the index is held in memory; a block is opened when it is needed.
"use strict";

const blocks = document.querySelectorAll("script.block");

async function unpack(holder) {
  const text = atob(holder.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

// In the order of the blocks. `answers` hold a gold, an answer and the name of their matrix.
async function readIndex() {
  const firsts = [];
  const listed = JSON.parse(await unpack(document.getElementById("index")));
  return listed.map((each, number) => {
    const [block, run, suite, id, sample, outcome, reason, score, confidence, slices, answers, moves] = each;
    firsts[block] ??= number;
    const line = number - firsts[block];
    const changes = moves.map(([against, kind]) => ({ against, kind, leads: false }));
    return { number, block, line, run, suite, id, sample, outcome, reason, score, confidence, slices, answers, changes };
  });
}

async function linesOf(block) {
  return (await unpack(blocks[block])).split("\n").slice(0, -1);
}

// A whole number that a float cannot hold is kept as it was written.
function parsedRow(line) {
  const isRounded = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);
  const exactly = (_, value, about) => (isRounded(value) && about ? JSON.rawJSON(about.source) : value);
  return /[:,[]-?\d{16}/.test(line) ? JSON.parse(line, exactly) : JSON.parse(line);
}

// What `take` makes of each entry's row, in the entries' order. One block is open at a time.
async function readRows(wanted, take = (row) => row) {
  const taken = new Map();
  let [block, lines] = [null, null];
  for (const entry of [...wanted].sort((a, b) => a.number - b.number)) {
    if (entry.block !== block) [block, lines] = [entry.block, await linesOf(entry.block)];
    taken.set(entry, take(parsedRow(lines[entry.line]), entry));
  }
  return wanted.map((entry) => taken.get(entry));
}

// The one way in which text enters the page: as a text node, never as markup.
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const isGiven = (value) => value !== undefined && value !== null && value !== "";
const chip = (tone, text) => make("span", `chip ${tone}`, text);
const button = (text, onclick, ariaLabel = null) => Object.assign(make("button", "", text), { onclick, ariaLabel });
// So that a long label breaks at its underscores before it breaks within a word.
const breakable = (text) => text.split(/(?<=_)/).flatMap((part) => [part, make("wbr")]);
const counted = (n) => n.toLocaleString("en");

function asText(value) {
  if (typeof value === "string") return value;
  const line = JSON.stringify(value);
  return line.length <= 80 ? line : JSON.stringify(value, null, 1);
}

// With as many places as it takes not to read as certain, or as impossible.
function percent(share) {
  let places = 1;
  const shown = () => (100 * share).toFixed(places);
  while (places < 6 && +shown() % 100 === 0 && share % 1 !== 0) places++;
  return +shown() === 0 && share > 0 ? "<0.000001%" : `${shown()}%`;
}

// Six digits, but never fewer than stand before the point.
const figure = (value) => String(Math.abs(value) >= 1e5 ? Math.round(value) : +value.toPrecision(6));
