import { get } from "./api.js";
import { fromTemplate, part, setAttributes, setTexts } from "./dom.js";
import { drawEvents } from "./events.js";
import { drawFeatures } from "./features.js";
import { activity } from "./motion.js";
import { drawShapes, lightRegions } from "./shapes.js";
import { drawTimeline } from "./timeline.js";
import { delay, percent } from "./words.js";

/** @typedef {import("./types.js").Status} Status */
/** @typedef {import("./types.js").Recent} Recent */

const UP = ["live", "still"];
/** In these states frames still come, although something may be wrong with them. */
const RECEIVING = [...UP, "behind", "damaged", "not_stored"];
/** History is fetched for at least this long, so that "quiet" can say since when. */
const LEAST_SPAN = 600;
/** History that was fetched longer ago than this says nothing of the present. */
const FOLLOWED_SECONDS = 5;

/** @param {Status} status */
export function isUp(status) {
  return UP.includes(status.state);
}

/** @param {Status} status */
export function cardID(status) {
  return `camera-${encodeURIComponent(status.source)}`;
}

/** One camera's part of the page. */
export class Card {
  element = fromTemplate("card");
  frame = part(this.element, ".frame");
  /** @type {HTMLDetailsElement} */
  featurePanel = part(this.element, ".features");
  inView = false;
  /** Whether status is what the service says now. */
  current = true;

  /** @type {Recent} */
  recent = { now: 0, model: "", seconds: [] };
  /** When recent came, by this browser's clock, and the span that it covers. */
  fetched = { at: Date.now(), span: 0 };
  /** @type {import("./types.js").Features[]} */
  features = [];
  /** @type {{run: string, shapes: import("./types.js").Shapes} | null} */
  drawn = null;
  /** The last picture's ETag, and when it came. */
  picture = { tag: "", at: 0 };

  /** @param {Status} status */
  constructor(status) {
    this.status = status;
    this.path = `live/${encodeURIComponent(status.source)}`;
  }

  get receiving() {
    return this.current && RECEIVING.includes(this.status.state);
  }

  /** The service's clock, which runs on while the service is away. */
  get now() {
    return this.recent.now + (Date.now() - this.fetched.at) / 1000;
  }

  get paper() {
    return this.recent.model.startsWith("paper");
  }

  /** @param {Status | null} status null if the service has not said */
  show(status) {
    [this.status, this.current] = [status ?? this.status, Boolean(status)];
    const { name, state, error, width, height, address, source, bank } = this.status;
    const shown = status ? state : "unknown";
    setAttributes(this.element, { id: cardID(this.status), "data-state": shown, "aria-label": name });
    setTexts(this.element, {
      h2: name,
      ".state": shown.replace("_", " "),
      ".error": status ? error ?? "" : "no news from the service",
      ".fps": status ? `${status.fps.toFixed(1)} fps` : "",
      ".lag": status && this.receiving ? delay(status.lag) : "–",
      ".age": !status ? "–" : status.frames ? `${delay(status.age)} ago` : "never",
      ".size": width ? `${width}×${height}` : "–",
      ".frames": this.status.frames.toLocaleString(),
      ".dropped": this.status.dropped.toLocaleString(),
      ".reconnects": this.status.reconnects.toLocaleString(),
      ".address": address,
      ".source": source,
      ".bank": bank,
    });
    if (this.inView) this.drawPresent();
  }

  /** @param {boolean} inView */
  setInView(inView) {
    this.inView = inView;
    this.drawPresent();
  }

  async updatePicture() {
    if (performance.now() - this.picture.at < 750 / Math.max(1, this.status.fps)) return; // no new frame is due yet
    const response = await get(`${this.path}/picture`, { headers: { "If-None-Match": this.picture.tag } });
    if (response.status === 200) {
      const picture = await createImageBitmap(await response.blob());
      /** @type {HTMLCanvasElement} */
      const canvas = part(this.frame, "canvas");
      setAttributes(canvas, { width: picture.width, height: picture.height });
      this.frame.style.setProperty("--aspect", String(picture.width / picture.height));
      canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
      this.picture = { tag: response.headers.get("ETag") ?? "", at: performance.now() };
      part(this.element, ".draw").removeAttribute("disabled");
    }
    this.frame.classList.toggle("fresh", this.inView && this.receiving && response.status !== 204);
  }

  /** @param {number} span in seconds */
  async updateHistory(span) {
    try {
      if (this.current) await Promise.all([this.fetchRecent(Math.max(span, LEAST_SPAN)), this.fetchShapes()]);
    } finally {
      drawTimeline(part(this.element, ".timeline"), this.recent.seconds, this.now, span);
      this.drawPresent();
    }
  }

  /**
   * Fetches the seconds that are new or still filling, or all of them if the span has grown.
   * @param {number} span
   */
  async fetchRecent(span) {
    const seconds = span > this.fetched.span ? span : Math.min(span, Math.ceil(Math.abs(this.now - this.recent.now)) + 15);
    /** @type {Recent} */
    const recent = await (await get(`${this.path}/history?seconds=${seconds}`)).json();
    const first = Math.floor(recent.now) - seconds;
    recent.seconds.unshift(...this.recent.seconds.filter(({ time }) => time < first && time > recent.now - span - 2));
    const wasPaper = this.paper;
    [this.recent, this.fetched] = [recent, { at: Date.now(), span }];
    this.element.classList.toggle("paper", this.paper);
    if (this.paper && !wasPaper) this.featurePanel.open = true; // it has nothing else to show
  }

  async fetchShapes() {
    const { run } = this.status;
    if (this.drawn?.run === run) return;
    const shapes = await (await get(`${this.path}/shapes`)).json();
    await drawShapes(part(this.frame, ".shapes"), shapes);
    this.drawn = { run, shapes };
  }

  async updateFeatures() {
    try {
      if (this.current) this.features = await (await get(`${this.path}/features`)).json();
    } finally {
      drawFeatures(this.featurePanel, this.features, this.now, this.paper);
    }
  }

  /** Draws all that speaks of this moment. It says nothing of a camera that the page is not following. */
  drawPresent() {
    const { seconds, events = [], label } = this.recent;
    const followed = this.inView && this.now - this.recent.now < FOLLOWED_SECONDS && this.fetched.span > 0;
    const watching = followed && this.receiving;
    if (!watching) this.frame.classList.remove("fresh"); // an old picture stays faint until a new one comes
    let [kind, text] = activity(watching ? seconds : [], this.recent.now, 1 / Math.max(this.status.fps, 0.1));
    if (this.inView && !this.current) text = "Not known";
    else if (!followed) text = "…";
    else if (watching && this.paper) text = "The paper model gives only features";
    setAttributes(this.element, { "data-activity": kind });
    const probability = label?.probability === undefined ? "" : ` · ${percent(label.probability)}`;
    setTexts(this.element, { ".activity": text, ".label": watching && label ? label.label + probability : "" });
    drawEvents(part(this.element, ".events"), events, watching);
    const open = events.filter((event) => watching && event.type === "start");
    lightRegions(part(this.frame, ".shapes"), new Set(open.map((event) => event.region)));
  }
}
