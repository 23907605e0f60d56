// What the service sends. Each field is described beside the Go type of the same name.

/**
 * @typedef {object} Status
 * @property {string} name
 * @property {string} source
 * @property {string} run
 * @property {string} address
 * @property {string} bank
 * @property {string} state
 * @property {string} [error]
 * @property {number} width
 * @property {number} height
 * @property {number} fps
 * @property {number} frames
 * @property {number} dropped
 * @property {number} reconnects
 * @property {number} lag
 * @property {number} age
 */

/** @typedef {{broker: boolean, store_error?: string, reload_error?: string, cameras: Status[]}} Health */

/** @typedef {{time: number, moving?: number, vx?: number, vy?: number, speed?: number, pan_x?: number, pan_y?: number}} Second */

/** @typedef {{type: "start" | "end", region?: string, start: number, end: number, wall: string, vx: number, vy: number, speed: number}} Event */

/** @typedef {{label: string, probability?: number}} Label */

/** @typedef {{now: number, model: string, seconds: Second[], events?: Event[], label?: Label}} Recent */

/** @typedef {{time: number, means: number[]}} Features */

/** @typedef {[x: number, y: number]} Point in shares of the picture, from its top left */

/** @typedef {{name?: string, x?: number, y?: number, width?: number, height?: number, polygon?: Point[], image?: string}} Shape */

/** @typedef {{masks: Shape[] | null, regions: Shape[] | null, cells: Shape[] | null}} Shapes */

export {};
