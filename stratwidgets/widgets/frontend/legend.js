// Colours with their names, as switches; or a colour ramp with its ends.
import { add, follow } from "./dom.js";

export function legend(model, el) {
  const list = add(el, "div", "sw-legend");
  follow(model, ["entries", "ramp"], () => {
    const focused = [...list.children].indexOf(document.activeElement);
    list.replaceChildren();
    const { colors, low, high } = model.get("ramp");
    if (colors) {
      add(list, "span", "", { textContent: low });
      add(list, "span", "sw-ramp").style.background = `linear-gradient(to right, ${colors})`;
      add(list, "span", "", { textContent: high });
    }
    model.get("entries").forEach(({ name, color, detail, on }, index) => {
      const button = add(list, "button", "", { ariaPressed: on });
      button.onclick = () => model.send({ gesture: "click", index });
      add(button, "span", "sw-dot").style.background = color === "ink" ? "currentColor" : color;
      add(button, "span", "sw-name", { textContent: name });
      add(button, "span", "sw-detail", { textContent: detail });
    });
    list.children[focused]?.focus();
  });
}
