// Images with their boxes and points, and game replays.

const NUMBER = "(-?[\\d.]+(?:e[-+]?\\d+)?)";
const POINT = new RegExp(`^\\(${NUMBER}, ${NUMBER}\\)$`);
// The two ways in which an option names a region.
const BY_EDGES = new RegExp(`x ${NUMBER} to ${NUMBER}, y ${NUMBER} to ${NUMBER}`);
const BY_SIZE = new RegExp(`\\(x=${NUMBER}, y=${NUMBER}\\), size ${NUMBER}x${NUMBER}`);

function stored(name) {
  const holder = document.getElementById(`picture-${name}`);
  if (!holder) return null;
  const image = new Image();
  image.src = `data:image/webp;base64,${holder.textContent}`;
  const { width, height, durations } = holder.dataset;
  return { image, width: +width, height: +height, durations: durations.split(",").map(Number) };
}

function notAtHand(what) {
  const isFull = document.getElementById("picture-full");
  const why = isFull ? ", or this page had no room left (--pictures-mb)" : "";
  return make("p", "chip warning", `${what} is not at hand: it was not kept with the run${why}.`);
}

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function regionOf(option) {
  const edges = BY_EDGES.exec(option)?.slice(1).map(Number);
  if (edges) return [edges[0], edges[2], edges[1] - edges[0], edges[3] - edges[2]];
  return BY_SIZE.exec(option)?.slice(1).map(Number);
}

function marksOf(grade, reach) {
  const box = (kind, region) => {
    const [x, y, width, height] = region ?? [];
    return region && shape("rect", { class: kind, x, y, width, height });
  };
  if (grade.grader !== "point") {
    const options = (grade.options ?? []).map((option) => box("option", regionOf(option)));
    return [...options, box("gold", regionOf(grade.gold)), box("given", regionOf(grade.answer))];
  }
  const [, x, y] = POINT.exec(grade.answer) ?? [];
  const d = `M${x} ${y}m${-reach} 0h${2 * reach}m${-reach} ${-reach}v${2 * reach}`;
  return [box("gold", grade.gold), x && shape("path", { class: "given", d })];
}

function pictureOf(sha256, grades) {
  const found = stored(sha256);
  if (!found) return notAtHand(`The image ${sha256.slice(0, 12)}`);
  const { image, width, height } = found;
  image.alt = "The image that the model was sent";
  const marks = grades.flatMap((grade) => marksOf(grade, Math.max(width, height) / 70)).filter(Boolean);
  const overlay = shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
  overlay.append(...marks);
  const key = marks.length ? " The gold is green, and the model's answer pink." : "";
  const caption = make("figcaption", "muted", `${width} × ${height} pixels as sent.${key}`);
  return make("figure", "", make("div", "picture", image, overlay), caption);
}

// A replay has a frame for each step. A frame that lasts longer stands for several.
function replayOf(number) {
  const found = stored(`replay-${number}`);
  if (!found) return null;
  const { image, width, height, durations } = found;
  const stepMs = Math.max(Math.min(...durations), 20);
  const frames = durations.flatMap((ms, frame) => Array(Math.max(Math.round(ms / stepMs), 1)).fill(frame));
  const canvas = Object.assign(make("canvas"), { width, height, role: "img", ariaLabel: "Replay" });
  const ready = image.decode();
  async function show(step) {
    await ready;
    const columns = image.naturalWidth / width;
    const [left, top] = [frames[step] % columns, Math.floor(frames[step] / columns)];
    canvas.getContext("2d").drawImage(image, -left * width, -top * height);
  }
  return { canvas, show, steps: frames.length, stepMs };
}
