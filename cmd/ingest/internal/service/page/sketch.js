import { fromTemplate, part, setAttributes } from "./dom.js";
import { corners } from "./shapes.js";

/** @typedef {import("./types.js").Point} Point */

/** A press that moves by less than this share of the picture is a click. */
const LEAST_DRAG = 0.01;
/** @type {Record<string, Point>} */
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Keeps a share inside the picture, and short enough to read.
 * @param {number} share
 */
function tidy(share) {
  return Math.round(1000 * Math.min(1, Math.max(0, share))) / 1000;
}

/** A layer over a picture, on which one shape is drawn with a mouse, a finger or the keyboard. */
export class Sketch {
  element = fromTemplate("sketch");
  polygon = false;
  /** @type {Point[]} a polygon's corners, or two opposite ones of a rectangle */
  points = [];
  /** @type {Point} where the keyboard places a corner */
  cursor = [0.5, 0.5];

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.element.addEventListener("pointerdown", (event) => this.press(event));
    this.element.addEventListener("pointermove", (event) => this.drag(event));
    this.element.addEventListener("keydown", (event) => this.type(event));
  }

  /** @returns {import("./types.js").Shape | null} null until there are enough corners */
  get shape() {
    if (this.points.length < (this.polygon ? 3 : 2)) return null;
    if (this.polygon) return { polygon: this.points };
    const [[x1, y1], [x2, y2]] = this.points;
    return { x: Math.min(x1, x2), y: Math.min(y1, y2), width: tidy(Math.abs(x2 - x1)), height: tidy(Math.abs(y2 - y1)) };
  }

  /** @param {Point[]} points */
  set(points) {
    this.points = points;
    const [shape, [x, y]] = [this.shape, this.cursor];
    setAttributes(part(this.element, ".outline"), { points: (shape ? corners(shape) : points).join(" ") });
    setAttributes(part(this.element, ".corners"), { d: points.map((point) => `M${point}h0`).join("") });
    setAttributes(part(this.element, ".cursor"), { d: `M${x} 0V1M0 ${y}H1` });
    this.changed();
  }

  undo() {
    this.set(this.polygon ? this.points.slice(0, -1) : []);
  }

  /**
   * Adds a corner. After a whole rectangle, that begins another.
   * @param {Point} point
   */
  place(point) {
    this.set(!this.polygon && this.shape ? [point] : [...this.points, point]);
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  locate({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    return [tidy((clientX - box.left) / box.width), tidy((clientY - box.top) / box.height)];
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    this.place(this.locate(event));
  }

  /**
   * Moves the last corner, or pulls a rectangle's second corner out of its first.
   * @param {PointerEvent} event
   */
  drag(event) {
    if (!this.element.hasPointerCapture(event.pointerId) || !this.points.length) return;
    const [point, [first]] = [this.locate(event), this.points];
    if (this.polygon || this.shape) this.set([...this.points.slice(0, -1), point]);
    else if (Math.hypot(point[0] - first[0], point[1] - first[1]) > LEAST_DRAG) this.set([first, point]);
  }

  /** @param {KeyboardEvent} event */
  type(event) {
    const [way, step] = [KEYS[event.key], event.shiftKey ? 0.1 : 0.01];
    if (way) {
      this.cursor = [tidy(this.cursor[0] + step * way[0]), tidy(this.cursor[1] + step * way[1])];
      this.set(this.points);
    } else if (event.key === "Enter" || event.key === " ") {
      this.place(this.cursor);
    } else if (event.key === "Backspace") {
      this.undo();
    } else {
      return;
    }
    event.preventDefault();
  }
}
