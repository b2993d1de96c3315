// Images with their boxes and points, and game replays.

const NUMBER = "(-?[\\d.]+(?:e[-+]?\\d+)?)";
const POINT = new RegExp(`^\\(${NUMBER}, ${NUMBER}\\)$`);
// The two ways in which an option names a region.
const BY_EDGES = new RegExp(`x ${NUMBER} to ${NUMBER}, y ${NUMBER} to ${NUMBER}`);
const BY_SIZE = new RegExp(`\\(x=${NUMBER}, y=${NUMBER}\\), size ${NUMBER}x${NUMBER}`);
const MOST_ZOOM = 8;
const ZOOM_STEP = 1.5;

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

function marked(sha256, grades) {
  const { image, width, height } = stored(sha256);
  image.alt = "The image that the model was sent";
  const overlay = shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
  overlay.append(...grades.flatMap((grade) => marksOf(grade, Math.max(width, height) / 70)).filter(Boolean));
  return { picture: make("div", "picture", image, overlay), image, width, height };
}

// The picture over the whole window. `at` is the spot to show, in shares of its sides.
async function enlarge(sha256, grades, at) {
  const { picture, image, width, height } = marked(sha256, grades);
  const [pane, scale] = [Object.assign(make("div", "pane", picture), { tabIndex: 0, autofocus: true }), make("output")];
  let zoom = 1;
  const fit = () => Math.min(pane.clientWidth / width, pane.clientHeight / height);
  const middle = () => [
    (pane.scrollLeft + pane.clientWidth / 2 - picture.offsetLeft) / picture.offsetWidth,
    (pane.scrollTop + pane.clientHeight / 2 - picture.offsetTop) / picture.offsetHeight,
  ];
  function zoomTo(wanted, [x, y] = middle()) {
    zoom = Math.min(Math.max(wanted, fit()), Math.max(MOST_ZOOM, fit()));
    picture.style.width = `${Math.floor(width * zoom)}px`;
    scale.textContent = `${Math.round(100 * zoom)}%`;
    pane.scrollTo(x * picture.offsetWidth - pane.clientWidth / 2, y * picture.offsetHeight - pane.clientHeight / 2);
  }
  const dialog = make("dialog", "enlarged", make("div", "stepper",
    button("−", () => zoomTo(zoom / ZOOM_STEP), "Zoom out"), button("+", () => zoomTo(zoom * ZOOM_STEP), "Zoom in"),
    button("Fit", () => zoomTo(0)), scale, button("Close", () => dialog.close())), pane);
  dialog.onclose = () => dialog.remove();
  pane.onpointermove = (move) => move.buttons && move.pointerType === "mouse" && pane.scrollBy(-move.movementX, -move.movementY);
  image.draggable = false;
  await image.decode();
  document.body.append(dialog);
  dialog.showModal();
  zoomTo(1, at);
}

function pictureOf(sha256, grades) {
  if (!document.getElementById(`picture-${sha256}`)) return notAtHand(`The image ${sha256.slice(0, 12)}`);
  const { picture, image, width, height } = marked(sha256, grades);
  const key = picture.querySelector("svg *") ? " The gold is green, and the model's answer pink." : "";
  const caption = make("figcaption", "muted", `${width} × ${height} pixels as sent.${key} `, button("Enlarge", () => enlarge(sha256, grades, [0, 0])));
  image.onload = () => {
    if (image.naturalWidth < width) caption.append(` This page has it at ${Math.round((100 * image.naturalWidth) / width)}% of that size (--pictures-mb).`);
  };
  picture.onclick = ({ clientX, clientY }) => {
    const box = picture.getBoundingClientRect();
    enlarge(sha256, grades, [(clientX - box.x) / box.width, (clientY - box.y) / box.height]);
  };
  return make("figure", "", picture, caption);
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
