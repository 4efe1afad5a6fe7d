// The part of the map in view, which all panels share. Grid positions are (u, v): column and row,
// with fractions. Canvas positions are (x, y) in CSS pixels, with y running down.
import { area } from "recording.js";

const LARGEST_CELL = 120;
const MARGIN = 4;

const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

export class View {
  u = 0; // The grid position at the middle of every canvas.
  v = 0;
  scale = 1; // Pixels per cell.
  fitted = 1; // The scale that shows the whole area.

  constructor(onChange) {
    this.onChange = onChange;
  }

  static scaleToFit(width, height) {
    const [across, up] = [area.right - area.left, area.top - area.bottom];
    return Math.min((width - MARGIN) / across, (height - MARGIN) / up);
  }

  // A view that the user has zoomed stays as it is.
  resize(width, height) {
    const zoomed = this.scale > this.fitted;
    this.fitted = View.scaleToFit(width, height);
    this.move(this.u, this.v, zoomed ? this.scale : this.fitted);
  }

  fit() {
    this.move(this.u, this.v, this.fitted);
  }

  pan(x, y) {
    this.move(this.u - x / this.scale, this.v + y / this.scale, this.scale);
  }

  // The grid position (u, v) stays where it is on the canvas.
  zoom(factor, [u, v] = [this.u, this.v]) {
    const kept = this.scale / this.allowed(this.scale * factor);
    this.move(u + (this.u - u) * kept, v + (this.v - v) * kept, this.scale * factor);
  }

  allowed(scale) {
    return Math.max(this.fitted, Math.min(scale, LARGEST_CELL));
  }

  move(u, v, scale) {
    this.scale = this.allowed(scale);
    const whole = this.scale === this.fitted;
    this.u = whole ? (area.left + area.right) / 2 : clamped(u, area.left, area.right);
    this.v = whole ? (area.bottom + area.top) / 2 : clamped(v, area.bottom, area.top);
    this.onChange();
  }

  toCanvas({ clientWidth, clientHeight }, u, v) {
    const { scale } = this;
    return [clientWidth / 2 + (u - this.u) * scale, clientHeight / 2 - (v - this.v) * scale];
  }

  toGrid({ clientWidth, clientHeight }, x, y) {
    const { scale } = this;
    return [this.u + (x - clientWidth / 2) / scale, this.v - (y - clientHeight / 2) / scale];
  }

  // The cells of the area that show on the canvas.
  cellsOn(canvas) {
    const [left, top] = this.toGrid(canvas, 0, 0);
    const [right, bottom] = this.toGrid(canvas, canvas.clientWidth, canvas.clientHeight);
    return {
      left: Math.max(area.left, Math.floor(left)),
      right: Math.min(area.right, Math.ceil(right)),
      bottom: Math.max(area.bottom, Math.floor(bottom)),
      top: Math.min(area.top, Math.ceil(top)),
    };
  }
}
