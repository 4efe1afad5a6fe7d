// One search's canvas in one view. A new view needs a new Drawing.
import { Bins } from "bins.js";
import { colour } from "colours.js";
import { area, backdrop, cellAt, colOf, rowOf, shrink } from "recording.js";
import { figure } from "wording.js";

// The least pixels per cell at which each is drawn.
const LINES_FROM = 8;
const VALUES_FROM = 30;
const SMALLEST_FONT = 8;

export class Drawing {
  constructor(canvas, search, view) {
    Object.assign(this, { canvas, search, view });
    this.box = view.cellsOn(canvas);
    this.bins = new Bins(search, this.box, view.scale);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.imageSmoothingQuality = "medium";
    this.pen.lineJoin = "round";
  }

  draw(step, pointed) {
    if (step === this.step && pointed === this.pointed) return;
    [this.step, this.pointed] = [step, pointed];
    const { canvas, search, view } = this;
    const finished = step === search.total;
    this.pen.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    this.place(backdrop, area, shrink);
    this.place(this.bins.imageAt(step), this.box, this.bins.size);
    const states = view.scale >= VALUES_FROM ? this.statesInView(step) : [];
    this.fillFrontier(states);
    this.drawLines();
    if (finished) this.drawPath();
    this.drawEnd(search.path[0], "start");
    this.drawEnd(search.path.at(-1), "goal");
    this.frame(search.expandedAt(step + 1), "current", 2, [4, 3]);
    this.frame(search.expandedAt(step), "current", 3);
    this.frame(pointed, "ink", 1.5);
    this.writeValues(states);
  }

  at(u, v) {
    return this.view.toCanvas(this.canvas, u, v);
  }

  centreOf(cell) {
    return this.at(colOf(cell) + 0.5, rowOf(cell) + 0.5);
  }

  squareOn(cell, side) {
    const [x, y] = this.centreOf(cell);
    return [x - side / 2, y - side / 2, side, side];
  }

  stroke(name, width, dashes = []) {
    this.pen.strokeStyle = colour(name);
    this.pen.lineWidth = width;
    this.pen.setLineDash(dashes);
    this.pen.stroke();
  }

  place(image, { left, bottom }, cellsPerPixel) {
    const scale = cellsPerPixel * this.view.scale;
    const [x, y] = this.at(left, bottom);
    const [width, height] = [image.width * scale, image.height * scale];
    this.pen.imageSmoothingEnabled = scale < 1;
    this.pen.drawImage(image, x, y - height, width, height);
  }

  statesInView(step) {
    const states = [];
    for (let row = this.box.bottom; row < this.box.top; row++) {
      for (let col = this.box.left; col < this.box.right; col++) {
        const state = this.search.stateOf(cellAt(row, col), step);
        if (state) states.push({ cell: cellAt(row, col), ...state });
      }
    }
    return states;
  }

  // The bins know only a cell's first expansion, but a cheaper way puts it back on the frontier.
  fillFrontier(states) {
    this.pen.fillStyle = colour("frontier");
    for (const { cell, expanded } of states) {
      if (!expanded) this.pen.fillRect(...this.squareOn(cell, this.view.scale));
    }
  }

  drawLines() {
    const { pen } = this;
    const { left, right, bottom, top } = this.box;
    const line = (from, to) => {
      pen.moveTo(...this.at(...from));
      pen.lineTo(...this.at(...to));
    };
    if (this.view.scale >= LINES_FROM) {
      pen.beginPath();
      for (let u = left; u <= right; u++) line([u, bottom], [u, top]);
      for (let v = bottom; v <= top; v++) line([left, v], [right, v]);
      this.stroke("lines", 1);
    }
    const [[x0, y0], [x1, y1]] = [this.at(area.left, area.top), this.at(area.right, area.bottom)];
    pen.beginPath();
    pen.rect(x0, y0, x1 - x0, y1 - y0);
    this.stroke("faint", 1.5);
  }

  drawPath() {
    this.pen.beginPath();
    for (const cell of this.search.path) this.pen.lineTo(...this.centreOf(cell));
    this.stroke("path", 2);
  }

  // In a cell with room for values, the dot moves out of their way, to a corner of its own.
  drawEnd(cell, name) {
    const aside = this.view.scale >= VALUES_FROM ? this.view.scale / 2 - 5 : 0;
    const [x, y] = this.centreOf(cell);
    this.pen.beginPath();
    this.pen.arc(x + (name === "goal" ? aside : -aside), y - aside, 5, 0, 2 * Math.PI);
    this.stroke("paper", 2);
    this.pen.fillStyle = colour(name);
    this.pen.fill();
  }

  frame(cell, name, width, dashes) {
    if (cell === null) return;
    this.pen.beginPath();
    this.pen.rect(...this.squareOn(cell, Math.max(this.view.scale, 9)));
    this.stroke(name, width, dashes);
  }

  // All cells share the font that fits the longest value, or show none if that is too small.
  writeValues(states) {
    const { pen, search, view } = this;
    const lines = states.flatMap((state) =>
      ["g", "h", "f"].map((name, index) => ({
        text: `${name} ${figure(state[name], search)}`,
        centre: this.centreOf(state.cell),
        line: index - 1,
      })),
    );
    pen.font = "bold 10px sans-serif";
    const longest = lines.reduce((best, { text }) => (text.length > best.length ? text : best), "");
    const fitting = (10 * 0.9 * view.scale) / pen.measureText(longest).width;
    const size = Math.min(16, view.scale / 3.8, fitting);
    if (size < SMALLEST_FONT) return;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: 2.5 });
    Object.assign(pen, { fillStyle: colour("ink"), strokeStyle: colour("halo") });
    pen.setLineDash([]);
    for (const { text, centre: [x, y], line } of lines) {
      pen.font = `${line === 1 ? "bold " : ""}${size}px sans-serif`;
      pen.strokeText(text, x, y + line * size * 1.1);
      pen.fillText(text, x, y + line * size * 1.1);
    }
  }
}
