// A parallel camera, as in `plotting/camera.py`: {right, up, focus, extent}.

/** The sum of [weight, vector] terms. */
export function combine(...terms) {
  return [0, 1, 2].map((axis) => terms.reduce((sum, [w, vector]) => sum + w * vector[axis], 0));
}

/** The direction from the scene to the viewer. */
export function normal({ right: [a, b, c], up: [x, y, z] }) {
  return [b * z - c * y, c * x - a * z, a * y - b * x];
}

export function pixelsPerUnit({ extent }, width, height) {
  return Math.min(width / extent[0], height / extent[1]) / 2;
}

export function turned(camera, across, down) {
  const toward = normal(camera);
  const right = combine([Math.cos(across), camera.right], [Math.sin(across), toward]);
  const between = normal({ right, up: camera.up });
  return { ...camera, right, up: combine([Math.cos(down), camera.up], [-Math.sin(down), between]) };
}

export function moved(camera, across, up) {
  return { ...camera, focus: combine([1, camera.focus], [across, camera.right], [up, camera.up]) };
}

/** Zoom about the place that lies `across` and `up` from the focus. */
export function zoomed(camera, factor, across = 0, up = 0) {
  const extent = camera.extent.map((half) => half / factor);
  if (Math.max(...extent) > 20 || Math.max(...extent) < 1e-4) return camera;
  return { ...moved(camera, across * (1 - 1 / factor), up * (1 - 1 / factor)), extent };
}

/** The front-most point drawn under the cursor, or else the nearest within 8 pixels, or -1. */
export function pick(points, codes, swatches, camera, scale, [across, up]) {
  const [rx, ry, rz] = camera.right, [ux, uy, uz] = camera.up, [nx, ny, nz] = normal(camera);
  const [cx, cy, cz] = moved(camera, across, up).focus;
  let best = -1, bestRank = -Infinity;
  for (let i = 0; i < codes.length; i++) {
    const x = points[3 * i] - cx, y = points[3 * i + 1] - cy, z = points[3 * i + 2] - cz;
    const squared = ((x * rx + y * ry + z * rz) ** 2 + (x * ux + y * uy + z * uz) ** 2) * scale ** 2;
    if (squared > 64 || swatches[codes[i]].hidden) continue;
    const under = 4 * squared <= swatches[codes[i]].size ** 2;
    // On flat data all depths tie, and the nearer point wins.
    const rank = under ? 100 + x * nx + y * ny + z * nz - 1e-6 * squared : -squared;
    if (rank > bestRank) [best, bestRank] = [i, rank];
  }
  return best;
}
