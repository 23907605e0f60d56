// Keeps the cards in step with the service. Only cards in view cost anything, and a hidden tab asks for nothing.

import { get } from "./api.js";
import { Card } from "./card.js";
import { part } from "./dom.js";
import { editedCard, openEditor } from "./editor.js";
import { showFailure, showHealth, showLoading } from "./notices.js";

const STATUS_MS = 500;
const HISTORY_MS = 1000;
const FEATURES_MS = 200;
/** A service that takes longer to give its status is not answering. */
const PATIENCE_SECONDS = 2.5;
/** Drawing pictures takes the cameras' processor time, so the cards in view share a budget. */
const PICTURES_PER_SECOND = 30;
const SHORTEST_PICTURE_MS = 66;

/** @type {Card[]} in the order of the list of cameras */
let cards = [];

const viewport = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const card = cards.find(({ element }) => element === target);
    card?.setInView(isIntersecting);
  }
  wakeHistory();
}, { rootMargin: "100px" });

/** @param {import("./types.js").Status} status */
function newCard(status) {
  const card = new Card(status);
  part(card.element, ".draw").addEventListener("click", () => openEditor(card));
  viewport.observe(card.element);
  return card;
}

/** @param {import("./types.js").Status[]} statuses */
function arrange(statuses) {
  const before = new Map(cards.map((card) => [card.status.source, card]));
  cards = statuses.map((status) => {
    const old = before.get(status.source);
    const card = old?.status.name === status.name ? old : newCard(status);
    card.show(status);
    return card;
  });
  for (const { element } of [...before.values()].filter((card) => !cards.includes(card))) {
    viewport.unobserve(element);
    element.remove();
  }
  const list = part(document, "#cameras");
  cards.forEach(({ element }, i) => {
    if (list.children[i] !== element) list.insertBefore(element, list.children[i] ?? null); // moving a card takes its focus
  });
  part(document, "#controls").hidden = !cards.length;
  part(document, "#empty").hidden = Boolean(cards.length);
}

async function updateStatus() {
  try {
    /** @type {import("./types.js").Health} */
    const health = await (await get("live", { seconds: PATIENCE_SECONDS })).json();
    if (document.hidden) return;
    arrange(health.cameras);
    showHealth(health);
  } catch (error) {
    if (document.hidden) return;
    for (const card of cards) card.show(null);
    showFailure(error);
  }
}

function watched() {
  const edited = editedCard();
  return edited ? [edited] : cards.filter((card) => card.inView);
}

/**
 * Updates cards one after another. With each kind of request taking its turn, a browser's six connections are enough.
 * @param {Card[]} some
 * @param {(card: Card) => Promise<void>} update
 */
async function inTurn(some, update) {
  for (const card of some) await update(card).catch(() => {}); // the status says what is wrong
}

/**
 * Repeats a job for as long as the page is shown.
 * @param {() => number} interval in milliseconds
 * @param {() => Promise<void>} job
 * @returns {() => void} what cuts the current wait short
 */
function repeat(interval, job) {
  let wake = () => {};
  document.addEventListener("visibilitychange", () => wake());
  (async () => {
    for (;;) {
      const pause = new Promise((resolve) => {
        wake = () => resolve(null);
        if (!document.hidden) setTimeout(resolve, interval());
      });
      if (!document.hidden) await job();
      await pause;
    }
  })();
  return () => wake();
}

const span = () => Number(/** @type {HTMLInputElement} */ (part(document, "#span :checked")).value);
const pictured = () => watched().filter((card) => card.receiving);

repeat(() => STATUS_MS, updateStatus);
const wakeHistory = repeat(() => HISTORY_MS, () => inTurn(watched(), (card) => card.updateHistory(span())));
repeat(() => FEATURES_MS, () => inTurn(watched().filter((card) => card.featurePanel.open), (card) => card.updateFeatures()));
repeat(
  () => Math.max(SHORTEST_PICTURE_MS, (1000 * pictured().length) / PICTURES_PER_SECOND),
  () => inTurn(pictured(), (card) => card.updatePicture()),
);

part(document, "#span").addEventListener("change", wakeHistory);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) return;
  for (const card of cards) card.show(null); // on its return, the tab must not show old news as live
  showLoading();
});
