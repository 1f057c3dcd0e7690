// Pointer and keyboard on a scene. Places are [across, up] from the focus, in the scene's units.
import { moved, turned, zoomed } from "./camera.js";

const DRAG_PIXELS = 4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A page that scrolls past a scene must not get caught in it.
let lastScroll = -Infinity;
addEventListener("scroll", () => (lastScroll = performance.now()), { capture: true, passive: true });

export function listen(canvas, scene) {
  let drag = null;

  function place({ clientX, clientY }) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const scale = scene.scale();
    return [(clientX - left - width / 2) / scale, (top + height / 2 - clientY) / scale];
  }

  function push(dx, dy, pan) {
    const camera = scene.camera(), scale = scene.scale();
    if (pan || scene.flat()) scene.look(moved(camera, -dx / scale, dy / scale));
    else scene.look(turned(camera, dx / 120, dy / 120));
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    const lasso = event.button === 0 && scene.wantsLasso(event);
    drag = { last: event, moving: false, pan: event.button > 0 || event.shiftKey, lasso };
    drag.outline = [place(event)];
    scene.hover(null);
  };
  canvas.onpointermove = (event) => {
    if (!drag) return scene.hover(place(event), event);
    const dx = event.clientX - drag.last.clientX, dy = event.clientY - drag.last.clientY;
    drag.moving ||= Math.hypot(dx, dy) > DRAG_PIXELS;
    if (!drag.moving) return;
    drag.last = event;
    if (!drag.lasso) return push(dx, dy, drag.pan);
    drag.outline.push(place(event));
    scene.outline(drag.outline);
  };
  canvas.onpointerup = (event) => {
    if (drag?.lasso) scene.lasso(drag.outline);
    else if (drag && !drag.moving && event.button === 0) scene.click(place(event));
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = () => scene.hover(null);
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  canvas.onwheel = (event) => {
    if (performance.now() - lastScroll < 300) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    scene.look(zoomed(scene.camera(), Math.exp(-pixels / 500), ...place(event)));
  };
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const factor = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 }[event.key];
    const step = { n: 1, p: -1 }[event.key];
    if (arrow) push(15 * arrow[0], 15 * arrow[1], event.shiftKey);
    else if (factor) scene.look(zoomed(scene.camera(), factor));
    else if (step) scene.step(step);
    else if (event.key === "0") scene.home();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
}
