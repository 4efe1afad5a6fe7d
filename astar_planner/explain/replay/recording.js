// Unpacks what recording.py wrote into the page: the map, and each search's numbers.

async function inflated(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpacked(text) {
  const planes = await inflated(text);
  const n = planes.length / 4;
  const numbers = new Int32Array(n);
  for (let i = 0, sum = 0; i < n; i++) {
    sum += planes[i] | (planes[n + i] << 8) | (planes[2 * n + i] << 16) | (planes[3 * n + i] << 24);
    numbers[i] = sum;
  }
  return numbers;
}

const element = document.getElementById("recording");
const recording = JSON.parse(element.textContent);
element.remove();

// `area` is the part of the map that was sent, in cells. Row 0 is at the bottom.
export const { cols, area, origin, resolution, shrink, searches } = recording;

for (const { numbers } of searches) {
  for (const name in numbers) numbers[name] = await unpacked(numbers[name]);
}

// A pixel for every `shrink` by `shrink` cells of the area.
export const backdrop = new Image();
backdrop.src = `data:image/png;base64,${recording.backdrop}`;
await backdrop.decode();

const costs = await inflated(recording.costs);
const keepout = recording.keepout && (await inflated(recording.keepout));

// A cell is one number.
export const cellAt = (row, col) => row * cols + col;
export const rowOf = (cell) => Math.floor(cell / cols);
export const colOf = (cell) => cell % cols;

export function groundOf(cell) {
  const index = (rowOf(cell) - area.bottom) * (area.right - area.left) + colOf(cell) - area.left;
  return { cost: costs[index], keepout: Boolean(keepout?.[index]) };
}
