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

async function readIndex() {
  const firsts = [];
  const listed = JSON.parse(await unpack(document.getElementById("index")));
  return listed.map(([block, run, suite, id, sample, outcome, change, glimpse], number) => {
    firsts[block] ??= number;
    const line = number - firsts[block];
    return { number, block, line, run, suite, id, sample, outcome, change, glimpse };
  });
}

async function linesOf(block) {
  return (await unpack(blocks[block])).split("\n").slice(0, -1);
}

async function readRow(entry) {
  return JSON.parse((await linesOf(entry.block))[entry.line]);
}

// Words of the format, such as "reply" or a hash, are not text that anyone looks for.
const UNSEARCHED = new Set(["item_sha256", "verb", "role", "grader", "images", "url"]);

function holds(value, words) {
  if (typeof value === "string") return value.toLowerCase().includes(words);
  if (value === null || typeof value !== "object") return false;
  return Object.keys(value).some((key) => !UNSEARCHED.has(key) && holds(value[key], words));
}

// The numbers of the rows that hold these words, or null once `isWanted` says no.
async function rowsHolding(words, isWanted) {
  const found = new Set();
  const asStored = JSON.stringify(words).slice(1, -1);
  let number = 0;
  for (let block = 0; block < blocks.length; block++) {
    const lines = await linesOf(block);
    if (!isWanted()) return null;
    for (const line of lines) {
      if (line.toLowerCase().includes(asStored) && holds(JSON.parse(line), words)) found.add(number);
      number++;
    }
  }
  return found;
}

// The one way in which text enters the page: as a text node, never as markup.
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
