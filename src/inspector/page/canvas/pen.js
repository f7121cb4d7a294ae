/** @import { Point } from "../frame.js" */
/** @import { Camera } from "./camera.js" */

/** Draws shapes that are given in world coordinates. */
export class Pen {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   */
  constructor(context, camera) {
    this.context = context;
    this.camera = camera;
  }

  /**
   * Begins a path.
   * @param {string} colour
   * @param {number[]} dashes
   */
  begin(colour, width = 1.5, opacity = 1, dashes = []) {
    Object.assign(this.context, { strokeStyle: colour, fillStyle: colour, lineWidth: width, globalAlpha: opacity });
    this.context.lineCap = this.context.lineJoin = "round";
    this.context.setLineDash(dashes);
    this.context.beginPath();
    return this;
  }

  /** @param {Point[]} points */
  line(points) {
    for (const [index, point] of points.entries())
      this.context[index ? "lineTo" : "moveTo"](...this.camera.project(point));
    return this;
  }

  /**
   * @param {Point} centre
   * @param {number} radius
   */
  circle(centre, radius, extraPixels = 0) {
    const [x, y] = this.camera.project(centre);
    const pixels = Math.min(Math.max(0, radius * this.camera.scale + extraPixels), 2e4);
    this.context.moveTo(x + pixels, y);
    this.context.arc(x, y, pixels, 0, 2 * Math.PI);
    return this;
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  arrow(from, to) {
    const [[fromX, fromY], [x, y]] = [this.camera.project(from), this.camera.project(to)];
    const [head, angle] = [Math.min(7, Math.hypot(x - fromX, y - fromY) / 2), Math.atan2(y - fromY, x - fromX)];
    this.line([from, to]);
    for (const barb of [angle - 0.45, angle + 0.45]) {
      this.context.moveTo(x, y);
      this.context.lineTo(x - head * Math.cos(barb), y - head * Math.sin(barb));
    }
    return this;
  }

  /** @param {Point} at */
  cross(at, pixels = 5) {
    const [x, y] = this.camera.project(at);
    for (const slope of [-pixels, pixels]) {
      this.context.moveTo(x - pixels, y - slope);
      this.context.lineTo(x + pixels, y + slope);
    }
    return this;
  }

  /**
   * @param {string} text
   * @param {Point} at
   */
  write(text, at, pixelsDown = 0) {
    const [x, y] = this.camera.project(at);
    Object.assign(this.context, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    this.context.fillText(text, x, y + pixelsDown, 160);
  }

  stroke() {
    this.context.stroke();
  }

  fill() {
    this.context.fill();
  }
}
