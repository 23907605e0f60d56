// The dialog in which people draw a region or a mask and copy its YAML. It changes nothing in the service.

import { part, setTexts } from "./dom.js";
import { Sketch } from "./sketch.js";
import { nameProblem, shapeProblem, toYAML } from "./yaml.js";

/** @typedef {import("./card.js").Card} Card */

const PURPOSES = {
  regions: "A region gets its own figures and events.",
  masks: "Whatever happens under a mask is ignored.",
};

/** @type {HTMLDialogElement} */
const dialog = part(document, "#editor");
/** @type {HTMLTextAreaElement} */
const output = part(dialog, "textarea");
const stage = part(dialog, ".stage");
const sketch = new Sketch(describe);

/** @type {Card | null} */
let card = null;

/** @param {string} selector */
function control(selector) {
  return /** @type {HTMLInputElement} */ (part(dialog, selector));
}

export function editedCard() {
  return card;
}

/**
 * Borrows a card's picture, which stays live, until the dialog closes.
 * @param {Card} from
 */
export function openEditor(from) {
  card = from;
  stage.append(card.frame);
  stage.style.setProperty("--aspect", card.frame.style.getPropertyValue("--aspect"));
  card.frame.append(sketch.element);
  setTexts(dialog, { h2: card.status.name });
  let number = 1;
  while (nameProblem(`region${number}`, regions())) number++;
  control("[name=name]").value = `region${number}`;
  sketch.set([]);
  dialog.showModal();
}

function regions() {
  const shapes = card?.drawn?.shapes;
  return [...(shapes?.regions ?? []), ...(shapes?.cells ?? [])];
}

/** Shows the YAML of what is drawn, or what is still missing. */
function describe() {
  const list = /** @type {"regions" | "masks"} */ (control("[name=list]:checked").value);
  const [shape, name, named] = [sketch.shape, control("[name=name]").value.trim(), list === "regions"];
  const problem = shape ? shapeProblem(shape) || (named ? nameProblem(name, regions()) : "") : "Its YAML will appear here.";
  output.value = shape && !problem ? toYAML(list, named ? { name, ...shape } : shape) : "";
  part(dialog, ".named").hidden = !named;
  control("[name=copy]").disabled = !output.value;
  const next = `Paste this below the camera's url in the list of cameras. If it has “${list}:” already, ` +
    "add only the last line there. Then reload the service with SIGHUP, or restart it.";
  setTexts(dialog, {
    ".purpose": PURPOSES[list],
    ".how": sketch.polygon ? "Click each of its corners." : "Drag across the picture.",
    ".next": problem || next,
    ".copied": "",
  });
}

async function copy() {
  output.select();
  // A page that comes over plain HTTP from another machine has no clipboard.
  const copied = await navigator.clipboard?.writeText(output.value).then(() => true, () => false);
  setTexts(dialog, { ".copied": copied ? "Copied" : "Selected: now copy it with Ctrl+C" });
}

dialog.addEventListener("input", () => {
  const polygon = control("[name=form]:checked").value === "polygon";
  const points = polygon === sketch.polygon ? sketch.points : [];
  sketch.polygon = polygon;
  sketch.set(points);
});
dialog.addEventListener("close", () => {
  sketch.element.remove();
  if (card) part(card.element, ".view").prepend(card.frame);
  card = null;
});
control("[name=copy]").addEventListener("click", copy);
control("[name=undo]").addEventListener("click", () => sketch.undo());
