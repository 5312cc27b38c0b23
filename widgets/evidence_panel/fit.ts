// Which layout shows the network largest on a laptop's screen.
import { clamp } from "../shared/format";
import type { Layout } from "./layout";

/** The width of the answers beside the network, with their gap, and the least that has room. */
const [SIDE, ROOMY] = [280, 860];
/** The stage's height: its least, over the answers, beside them, and longer than a screen. */
const [LOWEST, OVER, BESIDE, TALL] = [200, 380, 470, 760];
const [LEGIBLE, LARGEST] = [0.62, 1.1];
/** Below this scale the states' text is too small to read, and gives way to the names. */
export const FAR = 0.55;

export interface Fit {
  layout: Layout;
  /** The answers are beside the network, and not under it. */
  isBeside: boolean;
  scale: number;
  /** The size of the stage. */
  width: number;
  height: number;
}

export function bestFit(layouts: Layout[], width: number): Fit {
  const fits = (isBeside: boolean, most: number): Fit[] =>
    layouts.map((layout) => {
      const across = isBeside ? width - SIDE : width;
      const scale = Math.min(across / layout.width, most / layout.height, LARGEST);
      const height = clamp(Math.ceil(layout.height * scale), LOWEST, most);
      return { layout, isBeside, scale, width: across, height };
    });
  const largest = (among: Fit[]) => among.reduce((a, b) => (b.scale > a.scale ? b : a));
  const hasSide = width >= ROOMY;
  const short = largest([...fits(hasSide, BESIDE), ...fits(false, OVER)]);
  const tall = largest(fits(hasSide, TALL));
  // Scrolling the notebook is worth it only where it makes the states legible.
  return short.scale < LEGIBLE && tall.scale >= FAR && tall.scale > short.scale ? tall : short;
}
