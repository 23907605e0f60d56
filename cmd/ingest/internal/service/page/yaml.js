// A drawn shape as lines for the list of cameras. The checks are those that the list's loader makes.

/** @typedef {import("./types.js").Shape} Shape */

const MOST_CORNERS = 256;
const LONGEST_NAME_BYTES = 100;

/**
 * Says why a shape would be refused, if it would.
 * @param {Shape} shape
 */
export function shapeProblem({ polygon, width, height }) {
  if (!polygon) return width && height ? "" : "The rectangle has no area. Draw it again.";
  if (polygon.length > MOST_CORNERS) return `A polygon has at most ${MOST_CORNERS} corners.`;
  const [first, ...rest] = polygon;
  const sides = rest.map(([x, y]) => [x - first[0], y - first[1]]);
  const bent = sides.some(([x1, y1]) => sides.some(([x2, y2]) => Math.abs(x1 * y2 - x2 * y1) > 1e-9));
  return bent ? "" : "The corners lie on one line. Add another.";
}

/**
 * Says why a region's name would be refused, if it would.
 * @param {string} name
 * @param {Shape[]} others the regions that the camera has
 */
export function nameProblem(name, others) {
  if (!name) return "Give the region a name.";
  if (new TextEncoder().encode(name).length > LONGEST_NAME_BYTES) return "The name is too long.";
  if (/\p{Cc}/u.test(name)) return "The name must be one line of text.";
  return others.some((other) => other.name?.trim().toLowerCase() === name.toLowerCase()) ? "The camera has a region of that name." : "";
}

/**
 * The lines are indented to go below a camera's url.
 * @param {"regions" | "masks"} list
 * @param {Shape} shape
 */
export function toYAML(list, shape) {
  const keys = Object.entries(shape).map(([key, value]) => {
    return `${key}: ${Array.isArray(value) ? `[${value.map(([x, y]) => `[${x}, ${y}]`).join(", ")}]` : JSON.stringify(value)}`;
  });
  return `    ${list}:\n      - {${keys.join(", ")}}\n`;
}
