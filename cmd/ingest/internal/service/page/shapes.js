// Masks and regions, drawn over a picture.

import { fromTemplate, part, setAttributes } from "./dom.js";

/** @typedef {import("./types.js").Shape} Shape */
/** @typedef {import("./types.js").Point} Point */

/** More cells than this have no room for their names. */
const MOST_NAMED_CELLS = 24;

/**
 * Returns a rectangle's or a polygon's corners.
 * @param {Shape} shape
 * @returns {Point[]}
 */
export function corners({ polygon, x = 0, y = 0, width = 0, height = 0 }) {
  return polygon ?? [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
}

/**
 * Returns the first point of an image's white part, in reading order.
 * @param {string} url
 * @returns {Promise<Point>}
 */
async function firstWhite(url) {
  const side = 128;
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(image, 0, 0, side, side);
  const pixel = Math.max(0, pen.getImageData(0, 0, side, side).data.findIndex((value, i) => i % 4 === 0 && value > 0)) / 4;
  return [(pixel % side) / side, Math.floor(pixel / side) / side];
}

/**
 * @param {Shape} shape
 * @param {string} kind
 */
async function draw(shape, kind) {
  const element = fromTemplate("shape");
  element.classList.add(kind);
  element.dataset.name = shape.name;
  const [area, tag] = [part(element, ".area"), part(element, ".tag")];
  const points = shape.image ? [await firstWhite(shape.image)] : corners(shape);
  if (shape.image) {
    element.classList.add("image");
    area.style.setProperty("mask-image", `url("${shape.image}")`);
  } else {
    area.style.clipPath = `polygon(evenodd, ${points.map(([x, y]) => `${100 * x}% ${100 * y}%`).join()})`;
    setAttributes(part(element, "polygon"), { points: points.join(" ") });
  }
  const [x, y] = points.reduce((best, point) => (point[0] + point[1] < best[0] + best[1] ? point : best));
  tag.textContent = shape.name ?? "";
  tag.style.top = `min(${100 * y}%, 100% - 1.5em)`;
  tag.style.setProperty("--left", `${100 * x}%`);
  return element;
}

/**
 * @param {HTMLElement} layer
 * @param {import("./types.js").Shapes} shapes
 */
export async function drawShapes(layer, { masks, regions, cells }) {
  layer.classList.toggle("crowded", (cells?.length ?? 0) > MOST_NAMED_CELLS);
  const kinds = Object.entries({ cell: cells, mask: masks, region: regions });
  layer.replaceChildren(...(await Promise.all(kinds.flatMap(([kind, shapes]) => (shapes ?? []).map((shape) => draw(shape, kind))))));
}

/**
 * Lights up the regions in which something is moving.
 * @param {HTMLElement} layer
 * @param {Set<string | undefined>} names
 */
export function lightRegions(layer, names) {
  for (const element of /** @type {Iterable<HTMLElement>} */ (layer.querySelectorAll(".region, .cell"))) {
    element.classList.toggle("lit", names.has(element.dataset.name));
  }
}
