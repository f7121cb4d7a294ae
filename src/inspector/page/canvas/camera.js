/** @import { Point } from "../frame.js" */

/** How far each point of view leans from straight down. */
const TILTS = /** @type {Record<string, number>} */ ({ top: 0, tilted: 1, side: Math.PI / 2 });

/** A parallel projection from the world to the canvas, in CSS pixels. */
export class Camera {
  /** @type {Point} */
  centre = [0, 0, 0];
  /** Pixels in a metre. */
  scale = 10;
  width = 1;
  height = 1;
  turn = 0;
  /** @type {Point} */
  #right = [1, 0, 0];
  /** @type {Point} */
  #up = [0, 1, 0];

  /** @param {string} angle */
  look(angle) {
    const [tilt, turn] = [TILTS[angle], angle === "tilted" ? this.turn + 0.4 : this.turn];
    this.#right = [Math.cos(turn), Math.sin(turn), 0];
    this.#up = [-Math.sin(turn) * Math.cos(tilt), Math.cos(turn) * Math.cos(tilt), Math.sin(tilt)];
  }

  /**
   * A direction on the screen, in metres.
   * @param {Point} vector
   * @returns {[number, number]}
   */
  flatten(vector) {
    const right = this.#right;
    const up = this.#up;
    return [vector[0] * right[0] + vector[1] * right[1], -(vector[0] * up[0] + vector[1] * up[1] + vector[2] * up[2])];
  }

  /**
   * @param {Point} point
   * @returns {[number, number]}
   */
  project(point) {
    const flat = this.flatten([point[0] - this.centre[0], point[1] - this.centre[1], point[2] - this.centre[2]]);
    return [this.width / 2 + flat[0] * this.scale, this.height / 2 + flat[1] * this.scale];
  }

  /**
   * The point under a pixel that is as far from the eye as `near`.
   * @param {number} x
   * @param {number} y
   * @param {Point} near
   */
  unproject(x, y, near = this.centre) {
    const [fromX, fromY] = this.project(near);
    return along(along(near, this.#right, (x - fromX) / this.scale), this.#up, (fromY - y) / this.scale);
  }

  /**
   * The point under a pixel that is at the height `z`. From the side there is none, and any depth must do.
   * @param {[number, number]} pixel
   * @param {number} z
   */
  atHeight([x, y], z) {
    const [point, right, up] = [this.unproject(x, y), this.#right, this.#up];
    /** @type {Point} */
    const outwards = [right[1] * up[2], -right[0] * up[2], right[0] * up[1] - right[1] * up[0]];
    return Math.abs(outwards[2]) < 0.01 ? point : along(point, outwards, (z - point[2]) / outwards[2]);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    this.centre = this.unproject(this.width / 2 - x, this.height / 2 - y);
  }

  /**
   * Zooms about a pixel.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const held = this.unproject(x, y);
    this.scale = Math.min(2000, Math.max(1e-6, this.scale * factor));
    const [nowX, nowY] = this.project(held);
    this.pan(x - nowX, y - nowY);
  }

  /** @param {Point[]} points */
  fit(points) {
    if (points.length === 0) return;
    this.centre = points[0];
    const pixels = points.map((point) => this.project(point));
    const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
      [Math.min, Math.max].map((pick) => pixels.reduce((best, pixel) => pick(best, pixel[axis]), pixels[0][axis])),
    );
    this.centre = this.unproject((left + right) / 2, (top + bottom) / 2);
    const fitting = Math.min((this.width - 70) / (right - left), (this.height - 110) / (bottom - top));
    this.scale = Math.max(1e-6, Math.min(this.scale * fitting, 32));
  }
}

/**
 * @param {Point} from
 * @param {Point} direction
 * @param {number} distance
 * @returns {Point}
 */
export function along(from, direction, distance) {
  return [from[0] + direction[0] * distance, from[1] + direction[1] * distance, from[2] + direction[2] * distance];
}
