// The coloured cells of one search in one view.
//
// A frame must cost the same at any number of expansions. So the cells in view are sorted once into
// bins of about a pixel, each of which keeps the first step that expanded, reached or jumped over
// one of its cells. A frame only compares those with the step to show.
import { pixel, pixelRamp } from "colours.js";
import { cellAt } from "recording.js";
import { firstAtLeast } from "search.js";

const NEVER = 0x7fffffff;
const EXPANDED = pixelRamp("early", "late", 256, 0.85);
const FRONTIER = pixel("frontier", 1);
const JUMPED = pixel("jumped", 0.85);

export class Bins {
  constructor(search, box, scale) {
    this.search = search;
    this.box = box;
    this.size = Math.max(1, Math.round(1 / scale)); // Cells along a bin's side.
    this.image = document.createElement("canvas");
    this.image.width = Math.max(1, Math.ceil((box.right - box.left) / this.size));
    this.image.height = Math.max(1, Math.ceil((box.top - box.bottom) / this.size));
    this.pixels = new ImageData(this.image.width, this.image.height);
    const unset = () => new Int32Array(this.image.width * this.image.height).fill(NEVER);
    [this.expanded, this.reached, this.jumped] = [unset(), unset(), unset()];
    this.addEntries();
    this.addJumps();
  }

  // The index of the first bin in the line that holds this row. The image's top line comes first.
  lineOf(row) {
    const { width, height } = this.image;
    return (height - 1 - Math.floor((row - this.box.bottom) / this.size)) * width;
  }

  addEntries() {
    const { cells, opened, waited } = this.search;
    const { size, expanded, reached } = this;
    const { left, right, bottom, top } = this.box;
    // Far out, a bin's middle row stands for it; thin searches are small enough to bin in full.
    const stride = cells.length > 2 * expanded.length ? size : 1;
    for (let row = bottom + (stride >> 1); row < top; row += stride) {
      const [line, first] = [this.lineOf(row), cellAt(row, left)];
      const end = firstAtLeast(cells, cellAt(row, right));
      for (let i = firstAtLeast(cells, first); i < end; i++) {
        const bin = line + (((cells[i] - first) / size) | 0);
        reached[bin] = Math.min(reached[bin], opened[i]);
        if (waited[i]) expanded[bin] = Math.min(expanded[bin], opened[i] + waited[i]);
      }
    }
  }

  addJumps() {
    const { search, box, size, jumped } = this;
    for (const [index, step] of search.jumpSteps.entries()) {
      const jump = search.jumpBox(index);
      const [left, right] = [Math.max(jump.left, box.left), Math.min(jump.right, box.right)];
      const [bottom, top] = [Math.max(jump.bottom, box.bottom), Math.min(jump.top, box.top)];
      for (let row = bottom; row < top; row += size) {
        const line = this.lineOf(row);
        for (let col = left; col < right; col += size) {
          const bin = line + (((col - box.left) / size) | 0);
          jumped[bin] = Math.min(jumped[bin], step);
        }
      }
    }
  }

  // A canvas with a pixel for each bin.
  imageAt(step) {
    if (step === this.paintedStep) return this.image;
    const { expanded, reached, jumped } = this;
    const pixels = new Int32Array(this.pixels.data.buffer);
    const toRamp = 255 / this.search.total;
    for (let i = 0; i < pixels.length; i++) {
      if (expanded[i] <= step) pixels[i] = EXPANDED[(expanded[i] * toRamp) | 0];
      else if (reached[i] <= step) pixels[i] = FRONTIER;
      else pixels[i] = jumped[i] <= step ? JUMPED : 0;
    }
    this.image.getContext("2d").putImageData(this.pixels, 0, 0);
    this.paintedStep = step;
    return this.image;
  }
}
