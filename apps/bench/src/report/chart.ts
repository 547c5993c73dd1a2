/** Bars of speed-ups on a logarithmic scale: a panel for each comparison, and a row for each kernel. */
import { geometricMean } from "../targets.ts";
import { ratio } from "./tables.ts";

export interface Panel {
  readonly title: string;
  readonly subtitle: string;
  /** For each row; undefined where it did not run. */
  readonly speedups: readonly (number | undefined)[];
}

const LABELS = 175;
const PANEL = 200;
/** Room for a figure at the end of the longest bar. */
const FIGURE = 62;
const TOP = 58;
const ROW = 22;
const BAR = 14;

const STYLE = `
text { font: 13px system-ui, sans-serif; fill: #1f2328; }
.page { fill: #fff; } .note { fill: #59636e; font-size: 12px; } .strong { font-weight: 600; }
.faster { fill: #0969da; } .slower { fill: #bc4c00; } .even { stroke: #59636e; }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc; } .page { fill: #0d1117; } .note { fill: #9198a1; }
  .faster { fill: #4493f8; } .slower { fill: #db6d28; } .even { stroke: #9198a1; }
}`;

function text(x: number, y: number, content: string, attributes = ""): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x.toFixed(1)}" y="${y}"${attributes && ` ${attributes}`}>${escaped}</text>`;
}

export function chart(kernels: readonly string[], panels: readonly Panel[]): string {
  const all = panels.flatMap(({ speedups }) => speedups.filter((each) => each !== undefined));
  const [least, most] = [Math.min(0.8, ...all), Math.max(2, ...all)];
  const scale = (PANEL - FIGURE) / Math.log(most / least);
  const topOf = (row: number): number => TOP + ROW * row + (row === kernels.length ? 6 : 0);
  const bottom = topOf(kernels.length) + ROW;
  const emphasis = (row: number): string => (row === kernels.length ? 'class="strong"' : "");

  function draw({ title, subtitle, speedups }: Panel, position: number): string[] {
    const left = LABELS + PANEL * position;
    const xOf = (speedup: number): number => left + scale * Math.log(speedup / least);
    const ran = speedups.filter((each) => each !== undefined);
    const bars = [...speedups, ran.length > 0 ? geometricMean(ran) : undefined].flatMap((speedup, row) => {
      const y = topOf(row);
      if (speedup === undefined) return [text(xOf(1) + 5, y + BAR - 2, "absent", 'class="note"')];
      const [from, to] = [xOf(Math.min(1, speedup)), xOf(Math.max(1, speedup))];
      const box = `x="${from.toFixed(1)}" y="${y}" width="${(to - from).toFixed(1)}" height="${BAR}"`;
      return [
        `<rect class="${speedup < 1 ? "slower" : "faster"}" ${box}/>`,
        text(to + 5, y + BAR - 2, `${ratio(speedup)}×`, emphasis(row)),
      ];
    });
    const even = `<path class="even" d="M${xOf(1).toFixed(1)} ${TOP - 4}V${bottom - 4}"/>`;
    return [text(left, 24, title, 'class="strong"'), text(left, 42, subtitle, 'class="note"'), ...bars, even];
  }

  const [width, height] = [LABELS + PANEL * panels.length, bottom + 26];
  const caption = "How many times as fast offload-ts is, with its checks on. The scale is logarithmic.";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" role="img">`,
    `<title>${caption}</title>`,
    `<style>${STYLE}\n</style>`,
    `<rect class="page" width="${width}" height="${height}"/>`,
    ...[...kernels, "geometric mean"].map((name, row) =>
      text(LABELS - 8, topOf(row) + BAR - 2, name, `text-anchor="end" ${emphasis(row)}`.trim()),
    ),
    ...panels.flatMap(draw),
    text(LABELS, bottom + 14, caption, 'class="note"'),
    "</svg>\n",
  ].join("\n");
}
