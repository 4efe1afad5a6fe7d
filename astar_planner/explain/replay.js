// A frame costs the same at any number of expansions: each panel keeps, for every pixel in view,
// the first step that expanded a cell there, and a frame compares those with the slider.
const NEVER = 0x7fffffff;
const SECONDS_TO_PLAY = 14;

const byId = (id) => document.getElementById(id);
const recording = JSON.parse(byId("recording").textContent);
const { cols, window: area } = recording;
const main = document.querySelector("main");
const slider = byId("step");
const style = getComputedStyle(main);
const colour = (name) => style.getPropertyValue(`--${name}`);
const grouped = (number) => number.toLocaleString("en");

const rgba = (r, g, b, a) => r | (g << 8) | (b << 16) | (a << 24);
const NEWEST = rgba(240, 140, 20, 255);
const RAMP = Int32Array.from({ length: 256 }, (_, i) =>
  rgba(174 - (111 * i) / 255, 230 - (103 * i) / 255, 216 + (4 * i) / 255, 215),
);

// The grid position at the middle of every panel, and CSS pixels per cell.
const view = { u: 0, v: 0, scale: 1, fitted: 1 };
let step = 0;
let pointed = null;
let playing = null;
let frameWanted = false;

async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const n = planes.length / 4;
  const numbers = new Int32Array(n);
  for (let i = 0, sum = 0; i < n; i++) {
    sum += planes[i] | (planes[n + i] << 8) | (planes[2 * n + i] << 16) | (planes[3 * n + i] << 24);
    numbers[i] = sum;
  }
  return numbers;
}

function firstAtLeast(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Panel {
  constructor(search) {
    this.search = search;
    this.total = search.cells.length;
    this.element = byId("panel").content.firstElementChild.cloneNode(true);
    this.canvas = this.element.querySelector("canvas");
    this.canvas.ariaLabel = `Cells expanded by ${search.title}`;
    this.layer = document.createElement("canvas");
    const bound = search.bound === null ? "no bound" : `bound ${+search.bound.toFixed(3)}`;
    const direction = search.fromGoal ? ", searched from the goal" : "";
    this.write("title", search.title);
    this.write("result", `cost ${search.cost.toFixed(3)}, ${bound}${direction}`);
    main.append(this.element);
  }

  write(name, text) {
    this.element.querySelector(`.${name}`).textContent = text;
  }

  // Bin the expansions in view into squares of about one pixel.
  rebin() {
    const { clientWidth, clientHeight } = this.canvas;
    this.canvas.width = clientWidth * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
    const [across, up] = [clientWidth / view.scale / 2, clientHeight / view.scale / 2];
    const size = Math.max(1, Math.round(1 / view.scale));
    const left = Math.max(area.left, Math.floor(view.u - across));
    const right = Math.min(area.right, Math.ceil(view.u + across));
    const bottom = Math.max(area.bottom, Math.floor(view.v - up));
    const top = Math.min(area.top, Math.ceil(view.v + up));
    const width = (this.layer.width = Math.max(1, Math.ceil((right - left) / size)));
    const height = (this.layer.height = Math.max(1, Math.ceil((top - bottom) / size)));
    const firsts = new Int32Array(width * height).fill(NEVER);
    const { cells, steps } = this.search;
    // Far out, a pixel's middle row stands for it; thin searches are small enough to bin in full.
    const stride = this.total > 2 * firsts.length ? size : 1;
    for (let row = bottom + (stride >> 1); row < top; row += stride) {
      const line = (height - 1 - Math.floor((row - bottom) / size)) * width;
      const first = row * cols + left;
      const end = firstAtLeast(cells, row * cols + right);
      for (let i = firstAtLeast(cells, first); i < end; i++) {
        const bin = line + (((cells[i] - first) / size) | 0);
        if (steps[i] < firsts[bin]) firsts[bin] = steps[i];
      }
    }
    this.bins = { firsts, left, bottom, size, image: new ImageData(width, height), step: -1 };
  }

  paintBins(shown) {
    const { firsts, image } = this.bins;
    const pixels = new Int32Array(image.data.buffer);
    const newest = shown < this.total ? shown - Math.ceil(shown / 25) : NEVER;
    const toRamp = 255 / this.total;
    for (let i = 0; i < firsts.length; i++) {
      const first = firsts[i];
      pixels[i] = first >= shown ? 0 : first >= newest ? NEWEST : RAMP[(first * toRamp) | 0];
    }
    this.layer.getContext("2d").putImageData(image, 0, 0);
    this.bins.step = shown;
  }

  draw() {
    const shown = Math.min(step, this.total);
    this.write("tally", `${grouped(shown)} of ${grouped(this.total)}`);
    this.write("values", pointed ? this.valuesAt(pointed.row * cols + pointed.col) : "");
    if (!this.bins) this.rebin();
    else if (this.bins.step === shown && this.pointed === pointed) return;
    if (this.bins.step !== shown) this.paintBins(shown);
    this.pointed = pointed;

    const { clientWidth, clientHeight } = this.canvas;
    const x = (u) => clientWidth / 2 + (u - view.u) * view.scale;
    const y = (v) => clientHeight / 2 - (v - view.v) * view.scale;
    const centre = (cell) => [x((cell % cols) + 0.5), y(Math.floor(cell / cols) + 0.5)];
    const pen = this.canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.imageSmoothingQuality = "medium";
    pen.clearRect(0, 0, clientWidth, clientHeight);
    const place = (image, { left, bottom }, size) => {
      const [width, height] = [image.width * size * view.scale, image.height * size * view.scale];
      pen.imageSmoothingEnabled = size * view.scale < 1;
      pen.drawImage(image, x(left), y(bottom) - height, width, height);
    };
    place(backdrop, area, recording.shrink);
    place(this.layer, this.bins, this.bins.size);

    const { path } = this.search;
    pen.lineJoin = "round";
    pen.lineWidth = 2;
    if (shown === this.total) {
      pen.strokeStyle = colour("path");
      pen.beginPath();
      for (const cell of path) pen.lineTo(...centre(cell));
      pen.stroke();
    }
    pen.strokeStyle = "white";
    for (const [name, cell] of Object.entries({ start: path[0], goal: path.at(-1) })) {
      pen.fillStyle = colour(name);
      pen.beginPath();
      pen.arc(...centre(cell), 5, 0, 2 * Math.PI);
      pen.stroke();
      pen.fill();
    }
    if (pointed) {
      const side = Math.max(view.scale, 7);
      const [across, down] = centre(pointed.row * cols + pointed.col);
      pen.strokeStyle = colour("ink");
      pen.strokeRect(across - side / 2, down - side / 2, side, side);
    }
  }

  // The cell's latest expansion so far.
  valuesAt(cell) {
    const { cells, steps, decimals, weight } = this.search;
    let latest = -1;
    for (let i = firstAtLeast(cells, cell); cells[i] === cell && steps[i] < step; i++) latest = i;
    if (latest < 0) return "not expanded";
    const [g, h] = [this.search.g[latest] / 10 ** decimals, this.search.h[latest] / 10 ** decimals];
    const f = weight === null ? h : g + weight * h;
    const [gs, hs, fs] = [g, h, f].map((value) => value.toFixed(Math.max(decimals, 0)));
    return `g ${gs}, h ${hs}, f ${fs}, step ${grouped(steps[latest] + 1)}`;
  }
}

function redraw() {
  if (frameWanted) return;
  frameWanted = true;
  requestAnimationFrame(() => {
    frameWanted = false;
    if (playing) advance();
    slider.value = step;
    byId("count").textContent = `${grouped(step)} of ${grouped(last)}`;
    byId("play").textContent = playing ? "Pause" : "Play";
    for (const panel of panels) panel.draw();
    if (playing) redraw();
  });
}

function advance() {
  const seconds = (performance.now() - playing.since) / 1000;
  const pace = Number(byId("pace").value);
  // Speeding up gives short searches time to be seen beside long ones.
  const share = Math.cbrt(playing.from / last) + seconds / SECONDS_TO_PLAY;
  step = Math.min(last, Math.round(pace ? playing.from + pace * seconds : last * share ** 3));
  if (step === last) playing = null;
}

function play() {
  playing = { from: step < last ? step : 0, since: performance.now() };
}

function moveView(u, v, scale) {
  view.u = Math.min(Math.max(u, area.left), area.right);
  view.v = Math.min(Math.max(v, area.bottom), area.top);
  view.scale = scale;
  for (const panel of panels) panel.bins = null;
  redraw();
}

// Choose the number of columns that shows the map largest, and fit the map to a panel.
function fit() {
  const [across, up] = [area.right - area.left, area.top - area.bottom];
  const scaleWith = (columns) =>
    Math.min(
      (main.clientWidth / columns - 30) / across,
      (Math.max(main.clientHeight / Math.ceil(panels.length / columns), 250) - 90) / up,
    );
  const fitting = panels.map((_, i) => i + 1).filter((n) => n === 1 || main.clientWidth / n > 300);
  const unscrolled = fitting.filter((n) => main.clientHeight / Math.ceil(panels.length / n) > 250);
  const columns = unscrolled.sort((a, b) => scaleWith(b) - scaleWith(a))[0] ?? fitting.at(-1);
  main.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
  const { clientWidth, clientHeight } = panels[0].canvas;
  view.fitted = Math.min(clientWidth / across, clientHeight / up);
  moveView(area.left + across / 2, area.bottom + up / 2, view.fitted);
}

function gridPosition({ target, clientX, clientY }) {
  const box = target.getBoundingClientRect();
  const u = view.u + (clientX - box.left - target.clientWidth / 2) / view.scale;
  return [u, view.v - (clientY - box.top - target.clientHeight / 2) / view.scale];
}

function point(u, v) {
  const inside = u >= area.left && u < area.right && v >= area.bottom && v < area.top;
  pointed = inside ? { row: Math.floor(v), col: Math.floor(u) } : null;
  byId("position").textContent = inside ? describe(pointed) : "";
  redraw();
}

function describe({ row, col }) {
  const [x0, y0, yaw] = recording.origin;
  const [u, v] = [col, row].map((index) => (index + 0.5) * recording.resolution);
  const x = x0 + u * Math.cos(yaw) - v * Math.sin(yaw);
  const y = y0 + u * Math.sin(yaw) + v * Math.cos(yaw);
  return `x ${x.toFixed(2)}, y ${y.toFixed(2)} (row ${row}, column ${col})`;
}

const backdrop = new Image();
backdrop.src = `data:image/png;base64,${recording.backdrop}`;
await backdrop.decode();
const panels = [];
for (const search of recording.searches) {
  for (const key of ["path", "cells", "steps", "g", "h"]) search[key] = await unpack(search[key]);
  panels.push(new Panel(search));
}
byId("recording").remove();
const last = (slider.max = step = Math.max(...panels.map((panel) => panel.total)));

for (const { canvas } of panels) {
  let held = null;
  canvas.onpointerdown = (event) => {
    held = gridPosition(event);
    canvas.setPointerCapture(event.pointerId);
    point(...held);
  };
  canvas.onlostpointercapture = () => (held = null);
  canvas.onpointermove = (event) => {
    const [u, v] = gridPosition(event);
    if (held) moveView(view.u + held[0] - u, view.v + held[1] - v, view.scale);
    else point(u, v);
  };
  canvas.onpointerleave = () => point(NaN, NaN);
  canvas.ondblclick = fit;
  canvas.onwheel = (event) => {
    event.preventDefault();
    const [u, v] = gridPosition(event);
    const scale = Math.max(view.fitted, Math.min(view.scale * 1.002 ** -event.deltaY, 60));
    const kept = view.scale / scale;
    moveView(u + (view.u - u) * kept, v + (view.v - v) * kept, scale);
  };
}
slider.oninput = () => {
  [step, playing] = [Number(slider.value), null];
  redraw();
};
byId("play").onclick = () => {
  if (playing) playing = null;
  else play();
  redraw();
};
byId("pace").onchange = () => playing && play();
slider.disabled = byId("play").disabled = false;
addEventListener("resize", fit);
fit();
