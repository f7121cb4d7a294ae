// Draws agents that are too small for a shape. A browser takes far longer over 10,000 rectangles than over one image.

/** A dot's side, in CSS pixels. */
export const DOT = 2;

let image = new ImageData(1, 1);

/** @param {string} colour As `#rrggbb`. */
function pixelOf(colour) {
  const channels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

/**
 * It covers whatever was on the canvas, so it comes first.
 * @param {CanvasRenderingContext2D} context
 * @param {{ dots: { x: number, y: number }[], colour: string }[]} groups In CSS pixels.
 */
export function drawDots(context, groups) {
  const { width, height } = context.canvas;
  if (width === 0 || height === 0 || groups.every(({ dots }) => dots.length === 0)) return;
  if (image.width !== width || image.height !== height) image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer).fill(0);
  const ratio = devicePixelRatio;
  const side = Math.max(1, Math.round(DOT * ratio));
  for (const { dots, colour } of groups) {
    const pixel = pixelOf(colour);
    for (const { x, y } of dots) {
      const left = Math.round(x * ratio - side / 2);
      const top = Math.round(y * ratio - side / 2);
      for (let row = Math.max(0, top); row < Math.min(height, top + side); row++) {
        for (let column = Math.max(0, left); column < Math.min(width, left + side); column++) {
          pixels[row * width + column] = pixel;
        }
      }
    }
  }
  context.putImageData(image, 0, 0);
}
