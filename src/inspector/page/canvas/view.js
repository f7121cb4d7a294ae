// The canvas: what is drawn on it, and where it looks.

import { find, part, plural, say } from "../dom.js";
import { send } from "../link.js";
import { showGround } from "../panels/ground.js";
import { roundUp } from "../panels/timeline.js";
import { Camera } from "./camera.js";
import { Crowd } from "./crowd.js";
import { levelChoices, offerFloors, onGround } from "./level.js";
import { drawOverlays } from "./overlays.js";
import { Pen } from "./pen.js";
import { grip } from "./pointer.js";
import { drawTerrain, landmarks } from "./terrain.js";
import { drawTrails } from "./trails.js";

/** @import { Frame, Point } from "../frame.js" */
/** @import { Grip, Pixel } from "./pointer.js" */

/** Pixels beyond which a click becomes a drag. */
const SLOP = 8;
/** Fit leaves out a target that is more than this many times as far off as the rest of the world is wide. */
const FAR_TARGET = 2;
/** The view widens by itself to a third of its first scale, or to this many pixels a metre. */
const WIDEST = 4;
/** The scale is a bar of at least this many pixels. */
const BAR = 50;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 */
function clearedPen(canvas, camera) {
  const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, camera.width, camera.height);
  return new Pen(context, camera);
}

export class View {
  camera = new Camera();
  isFollowing = false;
  /** @type {Frame | null} */
  frame = null;
  #canvas = find("view", HTMLCanvasElement);
  /** The terrain is on a canvas of its own, behind, and is drawn only when this changes. */
  #backdrop = "";
  #crowd = new Crowd();
  /** The camera as it was last fitted. While it stays so, it widens to keep everyone in view. */
  #fitted = "";
  #leastScale = 0;
  /** @type {Pixel | null} */
  #pointer = null;
  /** @type {{ from: Pixel, at: Pixel | null, grip: Grip } | null} */
  #drag = null;

  constructor() {
    const canvas = this.#canvas;
    canvas.onpointerdown = (event) => {
      const { button, offsetX, offsetY, pointerId } = event;
      this.#pointer = [offsetX, offsetY];
      if (!this.frame || button === 2) return;
      canvas.setPointerCapture(pointerId);
      this.#drag = { from: this.#pointer, at: null, grip: grip(this.camera, this.frame, this.#pointer, event) };
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      const drag = this.#drag;
      this.#pointer = [x, y];
      if (!drag || (!drag.at && Math.hypot(x - drag.from[0], y - drag.from[1]) <= SLOP)) return;
      [drag.at, this.isFollowing] = [this.#pointer, false];
      drag.grip.to(drag.at);
    };
    canvas.onpointerleave = () => (this.#pointer = null);
    canvas.onpointerup = canvas.onpointercancel = () => {
      this.#drag?.grip.end(this.#drag.at !== null);
      this.#drag = null;
    };
    canvas.oncontextmenu = (event) => {
      event.preventDefault();
      this.aimSelected();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.camera.zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 500)), event.offsetX, event.offsetY);
    };
  }

  /** The point under the pointer, or else in the middle of the view. */
  pointed(near = this.camera.centre) {
    const point = this.camera.unproject(...(this.#pointer ?? [this.camera.width / 2, this.camera.height / 2]), near);
    return this.frame ? onGround(this.frame.world, point) : point;
  }

  aimSelected() {
    const agent = this.frame?.selected;
    if (agent) send({ do: "aim", id: agent.id, at: this.pointed(agent.position) });
  }

  fit() {
    this.#fitAll();
    this.#leastScale = Math.min(this.camera.scale / 3, WIDEST);
  }

  #fitAll() {
    if (!this.frame) return;
    const { agents, world } = this.frame;
    const indices = Array.from({ length: agents.count }, (_, index) => index);
    const places = [...landmarks(world), ...indices.map((index) => agents.position(index))];
    const gap = (/** @type {Point} */ point) => Math.hypot(...point.map((at, axis) => at - places[0][axis]));
    const reach = FAR_TARGET * places.reduce((most, point) => Math.max(most, gap(point)), 30);
    const targets = indices.map((index) => agents.target(index)).filter((it) => it !== null);
    this.isFollowing = false;
    this.camera.fit([...places, ...targets.filter((target) => gap(target) <= reach)]);
    if (!world.bounds && !world.map && !world.level) this.camera.zoom(0.75);
    this.#fitted = this.#outlook();
  }

  #outlook() {
    return `${this.camera.centre} ${this.camera.scale}`;
  }

  /** @param {Frame} frame */
  #aimCamera(frame) {
    const { camera } = this;
    const [width, height] = [this.#canvas.clientWidth, this.#canvas.clientHeight];
    const isResized = width !== camera.width || height !== camera.height;
    Object.assign(camera, { width, height });
    const angle = find("angle", HTMLSelectElement);
    angle.hidden = !frame.world.volume;
    if (!frame.world.volume) camera.turn = 0;
    camera.look(frame.world.volume ? angle.value : "top");
    const [last, isFitted] = [this.frame, this.#fitted === this.#outlook() && !this.#drag && !this.isFollowing];
    this.frame = frame;
    const hasChanged = isResized || this.#crowd.strays > 0;
    if (!last || last.scene !== frame.scene || (isFitted && last.take !== frame.take)) this.fit();
    else if (isFitted && hasChanged) {
      const { centre, scale } = camera;
      this.#fitAll();
      // Some agents never stop, and would shrink all the rest to nothing.
      if (!isResized && camera.scale < this.#leastScale)
        [camera.centre, camera.scale, this.#fitted] = [centre, scale, ""];
    }
    if (this.isFollowing && frame.selected) camera.centre = frame.selected.position;
    part("follow").ariaPressed = String(this.isFollowing);
  }

  /** @param {Frame} frame */
  show(frame) {
    const { camera } = this;
    offerFloors(frame.world);
    this.#aimCamera(frame);
    // A held agent is let go unless this is repeated.
    if (this.#drag?.at && !frame.paused) this.#drag.grip.to(this.#drag.at);

    const backdrop = JSON.stringify([
      frame.world.version,
      camera,
      camera.flatten([1, 2, 3]),
      levelChoices(),
      devicePixelRatio,
    ]);
    if (backdrop !== this.#backdrop) drawTerrain(clearedPen(find("backdrop", HTMLCanvasElement), camera), frame.world);
    this.#backdrop = backdrop;
    const pen = clearedPen(this.#canvas, camera);
    const colours = this.#crowd.draw(pen, frame, find("colouring", HTMLSelectElement).value);
    const hasGhosts = drawTrails(pen, frame, colours);
    [this.#canvas.dataset.ghosts, part("ghost-key").hidden] = [String(hasGhosts), !hasGhosts];
    const metres = roundUp(BAR / camera.scale);
    say(part("scale"), `${metres} m`);
    part("scale").style.width = `${metres * camera.scale}px`;
    part("stage").classList.toggle("empty", frame.isStandIn);
    if (frame.selected) drawOverlays(pen, frame.selected);
    showGround(pen, frame);
    part("strays").hidden = this.#crowd.strays === 0 || this.#fitted === this.#outlook();
    say(part("strays"), `${plural(this.#crowd.strays, "agent")} out of view`);
  }
}
