// The canvas: what is drawn on it, and what the pointer does there.
import { Camera } from "./camera.js";
import { Crowd } from "./crowd.js";
import { find, part } from "./dom.js";
import { send } from "./link.js";
import { drawOverlays } from "./overlays.js";
import { Pen } from "./pen.js";
import { drawTerrain, landmarks } from "./terrain.js";
import { Trails } from "./trails.js";

/** @import { Frame, Point } from "./link.js" */

/** Pixels within which a click finds something, and beyond which it becomes a drag. */
const REACH = 12;
const SLOP = 4;

export class View {
  camera = new Camera();
  isFollowing = false;
  /** @type {Frame | null} */
  frame = null;
  #canvas = find("view", HTMLCanvasElement);
  #crowd = new Crowd();
  #trails = new Trails();
  /** @type {[number, number] | null} */
  #pointer = null;
  /** @type {{ from: [number, number], hasMoved: boolean, to: (x: number, y: number) => void, click: () => void } | null} */
  #drag = null;

  constructor() {
    const canvas = this.#canvas;
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event.offsetX, event.offsetY);
    canvas.onpointerleave = () => (this.#pointer = null);
    canvas.onpointerup = canvas.onpointercancel = () => {
      if (this.#drag && !this.#drag.hasMoved) this.#drag.click();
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
    return this.camera.unproject(...(this.#pointer ?? [this.camera.width / 2, this.camera.height / 2]), near);
  }

  aimSelected() {
    const agent = this.frame?.selected;
    if (agent) send({ do: "aim", id: agent.id, at: this.pointed(agent.position) });
  }

  fit() {
    if (!this.frame) return;
    const { agents, world } = this.frame;
    const places = Array.from({ length: agents.count }, (_, index) => [
      agents.position(index),
      agents.target(index) ?? agents.position(index),
    ]);
    this.isFollowing = false;
    this.camera.fit([...landmarks(world), ...places.flat()]);
    if (!world.bounds && !world.map) this.camera.zoom(0.8);
  }

  /**
   * The indices of the agents whose `place` is the nearest to the pointer.
   * @param {(index: number) => Point | null} place
   * @param {(index: number) => number} radius
   */
  #under(place, radius) {
    const [x, y] = this.#pointer ?? [NaN, NaN];
    let [least, found] = [REACH, /** @type {number[]} */ ([])];
    for (let index = 0; index < (this.frame?.agents.count ?? 0); index++) {
      const point = place(index);
      const [atX, atY] = point ? this.camera.project(point) : [NaN, NaN];
      const gap = Math.hypot(atX - x, atY - y) - radius(index) * this.camera.scale;
      if (gap < least) [least, found] = [gap, []];
      if (gap === least) found.push(index);
    }
    return found;
  }

  /** @param {PointerEvent} event */
  #press({ button, offsetX, offsetY, pointerId }) {
    this.#pointer = [offsetX, offsetY];
    if (!this.frame || button === 2) return;
    this.#canvas.setPointerCapture(pointerId);
    const { agents } = this.frame;
    const [index] = this.#under(
      (at) => agents.position(at),
      (at) => agents.radius(at),
    );
    const aiming = this.#under(
      (at) => agents.target(at),
      () => 0,
    );
    const id = index === undefined ? null : agents.id(index);
    /** @type {(x: number, y: number) => void} */
    let to = (x, y) => this.camera.pan(x - (this.#pointer?.[0] ?? x), y - (this.#pointer?.[1] ?? y));
    // An agent that has arrived stands on its target, and it is the target that is wanted then.
    if (aiming.length > 0) {
      const near = agents.target(aiming[0]) ?? undefined;
      to = (x, y) => {
        for (const at of aiming) send({ do: "aim", id: agents.id(at), at: this.camera.unproject(x, y, near) });
      };
    } else if (id !== null) {
      to = (x, y) => send({ do: "move", id, to: this.camera.unproject(x, y, agents.position(index)) });
    }
    this.#drag = { from: this.#pointer, hasMoved: false, to, click: () => send({ do: "select", id }) };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #move(x, y) {
    const drag = this.#drag;
    if (drag && (drag.hasMoved || Math.hypot(x - drag.from[0], y - drag.from[1]) > SLOP)) {
      drag.hasMoved = true;
      this.isFollowing = false;
      drag.to(x, y);
    }
    this.#pointer = [x, y];
  }

  /** @param {Frame} frame */
  show(frame) {
    const [canvas, camera, ratio] = [this.#canvas, this.camera, devicePixelRatio];
    [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const angle = find("angle", HTMLSelectElement);
    angle.hidden = !frame.world.volume;
    if (!frame.world.volume) camera.turn = 0;
    camera.look(frame.world.volume ? angle.value : "top");
    const isNew = !this.frame || this.frame.scene !== frame.scene;
    this.frame = frame;
    if (isNew) this.fit();
    if (this.isFollowing && frame.selected) camera.centre = frame.selected.position;
    part("follow").ariaPressed = String(this.isFollowing);

    const context = canvas.getContext("2d");
    if (!context) return;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    const pen = new Pen(context, camera);
    drawTerrain(pen, frame.world);
    this.#trails.record(frame);
    this.#trails.draw(pen, frame, this.#crowd.draw(pen, frame, find("colouring", HTMLSelectElement).value));
    canvas.dataset.ghosts = String(this.#trails.hasGhosts);
    if (frame.selected) drawOverlays(pen, frame.selected);
  }
}
