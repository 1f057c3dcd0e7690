// The page that `page.py` writes: the same components, on a model with no kernel behind it.
import { legend } from "./legend.js";
import { scene } from "./scene.js";

export function standalone(traits) {
  const events = new EventTarget();
  const model = {
    get: (name) => traits[name],
    set(name, value) {
      traits[name] = value;
      events.dispatchEvent(new Event(`change:${name}`));
    },
    on: (name, react) => events.addEventListener(name, react),
    save_changes() {},
    send({ index }) {
      const entry = traits.entries[index];
      if (!entry) return;
      entry.on = !entry.on;
      for (const swatch of traits.swatches) if (swatch.name === entry.name) swatch.hidden = !entry.on;
      model.set("entries", traits.entries);
      model.set("swatches", traits.swatches);
    },
  };
  scene(model, document.getElementById("scene"));
  legend(model, document.getElementById("legend"));
}
