// The colours that page.css declares, so that the legend and the canvases cannot disagree.
const style = getComputedStyle(document.documentElement);

export const colour = (name) => style.getPropertyValue(`--${name}`);

// `count` colours from one to another, each as the 32 bits of a pixel in an ImageData.
export function pixelRamp(from, to, count, opacity) {
  const [first, last] = [from, to].map((name) => colour(name).match(/\d+/g).map(Number));
  const bytes = new Uint8Array(4 * count).fill(255 * opacity);
  for (let i = 0; i < count; i++) {
    bytes.set(first.map((level, channel) => level + ((last[channel] - level) * i) / count), 4 * i);
  }
  return new Int32Array(bytes.buffer);
}

export const pixel = (name, opacity) => pixelRamp(name, name, 1, opacity)[0];
