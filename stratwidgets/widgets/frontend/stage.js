// All scenes on a page draw through one WebGL context: a browser grants only about sixteen.
import "@kitware/vtk.js/Rendering/OpenGL/Actor";
import "@kitware/vtk.js/Rendering/OpenGL/Camera";
import "@kitware/vtk.js/Rendering/OpenGL/PolyDataMapper";
import "@kitware/vtk.js/Rendering/OpenGL/Renderer";
import vtkRenderer from "@kitware/vtk.js/Rendering/Core/Renderer";
import vtkRenderWindow from "@kitware/vtk.js/Rendering/Core/RenderWindow";
import vtkOpenGLRenderWindow from "@kitware/vtk.js/Rendering/OpenGL/RenderWindow";

import { combine, normal } from "./camera.js";

/** The scene lies within the unit ball, and its overlays within this distance of the origin. */
export const DEPTH = 8;

const actorsOf = new Map();
let stage = null;

function open() {
  const view = vtkOpenGLRenderWindow.newInstance();
  const gl = view.getCanvas().getContext("webgl2", { antialias: true });
  if (!gl) return null;
  const renderer = vtkRenderer.newInstance();
  const window = vtkRenderWindow.newInstance();
  window.addRenderer(renderer);
  window.addView(view);
  return { gl, view, renderer };
}

/** Draw `actors` into a 2D canvas. Returns false where the browser has no WebGL. */
export function paint(canvas, actors, camera, halfHeight, background) {
  if (!stage || stage.gl.isContextLost()) stage = open();
  if (!stage) return false;
  const { view, renderer } = stage;
  actorsOf.set(canvas, actors);
  // Other scenes' actors stay, unseen, so that their buffers stay on the graphics card.
  renderer.removeAllViewProps();
  for (const [owner, owned] of actorsOf) {
    for (const actor of owned) {
      actor.setVisibility(owner === canvas);
      renderer.addActor(actor);
    }
  }
  const { up, focus } = camera;
  const toward = normal(camera);
  const depth = toward.reduce((sum, value, axis) => sum + value * focus[axis], 0);
  renderer.getActiveCamera().set({
    parallelProjection: true,
    parallelScale: halfHeight,
    position: combine([1, focus], [DEPTH + 1 - depth, toward]),
    focalPoint: combine([1, focus], [-depth, toward]),
    viewUp: up,
    clippingRange: [1, 2 * DEPTH + 1],
  });
  renderer.setBackground(...background, 1);
  view.setSize(canvas.width, canvas.height);
  view.traverseAllPasses();
  canvas.getContext("2d").drawImage(view.getCanvas(), 0, 0);
  return true;
}

/** Forget a canvas. The last one to leave gives the context back. */
export function leave(canvas) {
  actorsOf.delete(canvas);
  if (stage && actorsOf.size === 0) {
    stage.view.delete();
    stage.gl.getExtension("WEBGL_lose_context")?.loseContext();
    stage = null;
  }
}
