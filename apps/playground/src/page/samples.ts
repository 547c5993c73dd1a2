import attractor from "../../samples/attractor.ts?raw";
import mandelbrot from "../../samples/mandelbrot.ts?raw";
import rayMarching from "../../samples/ray-marching.ts?raw";
import ripples from "../../samples/ripples.ts?raw";
import voronoi from "../../samples/voronoi.ts?raw";

export const SAMPLES: ReadonlyMap<string, string> = new Map([
  ["Mandelbrot set", mandelbrot],
  ["Ray marching", rayMarching],
  ["Strange attractor", attractor],
  ["Ripple tank", ripples],
  ["Voronoi cells", voronoi],
]);

const KEY = "offload-ts playground: ";

/** Edits last for the visit even where the browser refuses storage. */
const drafts = new Map<string, string>();

/** The sample as the user last left it. */
export function draftOf(sample: string): string {
  try {
    return drafts.get(sample) ?? localStorage.getItem(KEY + sample) ?? SAMPLES.get(sample)!;
  } catch {
    return SAMPLES.get(sample)!;
  }
}

export function keepDraft(sample: string, text: string): void {
  drafts.set(sample, text);
  try {
    if (text === SAMPLES.get(sample)) localStorage.removeItem(KEY + sample);
    else localStorage.setItem(KEY + sample, text);
  } catch (error) {
    console.warn("Edits will not outlast this page.", error);
  }
}
