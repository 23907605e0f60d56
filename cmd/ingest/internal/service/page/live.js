// @ts-check
// Whatever comes from the server enters the page as textContent, never as markup.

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
/** @typedef {{time: number, features: number[]}} TracePoint */

const STATUS_MS = 500;
const PATIENCE_MS = 5000;
const TRACE_SECONDS = 10;
// Drawing pictures takes the cameras' CPU, so the cards in view share a budget.
const PICTURES_PER_SECOND = 30;
const SHORTEST_PICTURE_MS = 66;
const COLOURS = ["#60a5fa", "#f472b6", "#4ade80", "#facc15", "#c084fc", "#fb923c"];

/** @type {Map<string, Card>} by run */
const cards = new Map();

/**
 * @template {Element} [T=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {T}
 */
function part(parent, selector) {
  return /** @type {T} */ (parent.querySelector(selector));
}

/** @param {HTMLCanvasElement} canvas */
function pen(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {string} path */
async function get(path) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), PATIENCE_MS);
  // The document's own address may hold a password, which fetch refuses.
  const response = await fetch(new URL(path, location.origin + location.pathname), { signal: patience.signal });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 1) return `${Math.round(1000 * seconds)} ms`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

class Card {
  /** @param {Status} status */
  constructor(status) {
    /** @type {HTMLTemplateElement} */
    const template = part(document, "#card");
    this.element = /** @type {HTMLElement} */ (part(template.content, "article").cloneNode(true));
    this.path = `cameras/${encodeURIComponent(status.source)}`;
    this.status = status;
    /** @type {TracePoint[]} */
    this.trace = [];
  }

  /** @param {Status} status */
  show(status) {
    this.status = status;
    this.element.dataset.state = status.state;
    const size = status.width ? `${status.width}×${status.height} · ` : "";
    const texts = {
      h2: status.name,
      ".state": status.state,
      ".error": status.error ?? "",
      ".fps": status.fps.toFixed(1),
      ".lag": duration(status.lag),
      ".frames": status.frames.toLocaleString(),
      ".dropped": status.dropped.toLocaleString(),
      ".reconnects": status.reconnects.toLocaleString(),
      ".age": status.frames ? duration(status.age) : "never",
      ".about": `${status.address} · ${size}${status.bank}`,
    };
    for (const [selector, text] of Object.entries(texts)) part(this.element, selector).textContent = text;
  }

  get up() {
    return this.status.state === "live" || this.status.state === "still";
  }

  get watched() {
    const box = this.element.getBoundingClientRect();
    return this.up && !document.hidden && box.bottom > 0 && box.top < innerHeight;
  }

  async follow() {
    while (this.element.isConnected) {
      const watched = [...cards.values()].filter((card) => card.watched).length;
      const pause = sleep(Math.max(SHORTEST_PICTURE_MS, (1000 * watched) / PICTURES_PER_SECOND));
      // A failure shows in the camera's status.
      if (this.watched) await Promise.allSettled([this.drawPicture(), this.extendTrace()]);
      await pause;
    }
  }

  async drawPicture() {
    const picture = await createImageBitmap(await (await get(`${this.path}/picture`)).blob());
    /** @type {HTMLCanvasElement} */
    const canvas = part(this.element, ".picture");
    [canvas.width, canvas.height] = [picture.width, picture.height];
    pen(canvas).drawImage(picture, 0, 0);
    picture.close();
  }

  async extendTrace() {
    /** @type {TracePoint[] | null} */
    const points = await (await get(`${this.path}/trace?after=${this.trace.at(-1)?.time ?? 0}`)).json();
    this.trace.push(...(points ?? []));
    const now = this.trace.at(-1)?.time ?? 0;
    this.trace = this.trace.filter((point) => point.time > now - TRACE_SECONDS);
    drawTraces(part(this.element, ".traces"), this.trace, now);
  }
}

/**
 * Draws each feature in a lane of its own, all to one scale.
 * @param {HTMLCanvasElement} canvas
 * @param {TracePoint[]} trace
 * @param {number} now
 */
function drawTraces(canvas, trace, now) {
  const context = pen(canvas);
  const [left, right, lane] = [64, canvas.width - 120, canvas.height / COLOURS.length];
  const scale = Math.max(0.05, ...trace.flatMap((point) => point.features.map(Math.abs)));
  context.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(context, { font: "24px system-ui, sans-serif", textBaseline: "middle", lineWidth: 2.5 });
  COLOURS.forEach((colour, feature) => {
    const middle = lane * (feature + 0.5);
    context.fillStyle = "#2c3440";
    context.fillRect(left, middle - 1, right - left, 2);
    context.fillStyle = context.strokeStyle = colour;
    context.textAlign = "left";
    context.fillText(`y${feature + 1}`, 24, middle);
    context.textAlign = "right";
    context.fillText(trace.at(-1)?.features[feature].toFixed(2) ?? "", canvas.width - 24, middle);
    context.beginPath();
    for (const { time, features } of trace) {
      context.lineTo(right - ((now - time) / TRACE_SECONDS) * (right - left), middle - (0.45 * lane * features[feature]) / scale);
    }
    context.stroke();
  });
  const latest = trace.at(-1)?.features.map((value) => value.toFixed(2)) ?? [];
  canvas.setAttribute("aria-label", `Traces of the six features, now ${latest.join(", ")}`);
}

/** @param {Status[]} statuses */
function arrange(statuses) {
  for (const [run, card] of cards) {
    if (!statuses.some((status) => status.run === run)) {
      card.element.remove();
      cards.delete(run);
    }
  }
  statuses.forEach((status, place) => {
    const card = cards.get(status.run) ?? new Card(status);
    card.element.style.order = String(place);
    card.show(status);
    if (!cards.has(status.run)) {
      cards.set(status.run, card);
      part(document, "#cameras").append(card.element);
      card.follow();
    }
  });
}

/** @returns {Promise<[text: string, trouble: boolean]>} */
async function refresh() {
  /** @type {{broker: boolean, cameras: Status[]}} */
  const { broker, cameras } = await (await get("cameras")).json();
  arrange(cameras);
  const up = [...cards.values()].filter((card) => card.up).length;
  const count = cameras.length ? `${up} of ${cameras.length} cameras up` : "No cameras: list some in a file for ingest serve";
  return [broker ? count : `${count}; the broker is away`, !broker || up < cameras.length];
}

for (;;) {
  const outcome = await refresh().catch(() => null);
  const [text, trouble] = outcome ?? ["The service does not answer", true];
  document.body.classList.toggle("unreachable", !outcome);
  part(document, "#summary").textContent = text;
  part(document, "#summary").classList.toggle("trouble", trouble);
  await sleep(STATUS_MS);
}

export {};
