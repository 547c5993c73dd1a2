/** The passes of Stockham's transform, as `plan.ts` lays them out. */
import { kernel } from "@offload-ts/compiler";
import type { Manifest } from "@offload-ts/core";
import type { Sequence } from "@offload-ts/core/internal";
import type { AnyArray } from "../arguments.ts";
import { memoised } from "../memoised.ts";
import { butterfly, type Complex, type Real, twiddlerIn } from "./complex.ts";
import { type Pass, planPasses, type Step } from "./plan.ts";

/** Rows of complex numbers that follow one another. */
export interface Rows {
  readonly real: Real;
  readonly rows: number;
  readonly length: number;
}

/** A butterfly's number in its team, as `group * lanes + lane`. */
interface Work {
  readonly group: number;
  readonly lane: number;
  readonly lanes: number;
}

/** `floor(number / unit) % count`, spelt so that a CPU sees where it is the same in all lanes, or counts up along them. */
function digitOf({ group, lane, lanes }: Work, unit: number, count: number): number {
  if (count === 1) return 0;
  if (unit % lanes === 0) return Math.floor(group / (unit / lanes)) % count;
  if (unit === 1 && count % lanes === 0) return (group % (count / lanes)) * lanes + lane;
  return Math.floor((group * lanes + lane) / unit) % count;
}

/**
 * The inverse is the conjugate of the transform of the conjugate, so `sign` lets one kernel go both ways. It is unchecked,
 * since its plan keeps it in bounds, and no two threads share a point.
 */
function kernelOf(planned: Pass) {
  // A launch need not compare what is frozen with what was compiled.
  const pass = Object.freeze({ ...planned, steps: Object.freeze(planned.steps.map((step) => Object.freeze(step))) });
  const [transform, twiddled] = [butterfly(), twiddlerIn(pass.real)];
  const type = pass.real as "f32";
  return kernel(
    { y: `${type}[]`, x: `${type}[]`, rows: "u32", sign: type, scale: type },
    ({ y, x, rows, sign, scale }, { team, teams, thread, shared, barrier }) => {
      const { length, radix, before, columns, blocks, lanes, groups, slots, steps } = pass;
      const [reals, imaginaries] = [shared(type, slots), shared(type, slots)];
      const tile = team.y * teams.x + team.x;
      const columnsInRow = length / radix;

      /** Which butterfly this thread has in a turn: its `own` number in its column, which is butterfly j of the pass. */
      const locate = (step: Step, turn: number) => {
        const work = { group: turn * groups + thread.y, lane: thread.x, lanes };
        const number = work.group * lanes + work.lane;
        const unit = step.byColumns ? columns : 1;
        const column = digitOf(work, step.byColumns ? 1 : step.butterflies, columns);
        const row = columnsInRow === 1 ? tile * columns + column : Math.floor(tile / blocks);
        const block = tile % blocks;
        const j = columnsInRow === 1 ? 0 : block * columns + column;
        const k =
          before === 1 ? 0 : before % columns === 0 ? (block % (before / columns)) * columns + column : j % before;
        const isLive =
          row < rows &&
          (columnsInRow % columns === 0 || columnsInRow === 1 || j < columnsInRow) &&
          ((turn + 1) * groups * lanes <= columns * step.butterflies || number < columns * step.butterflies);
        return { work, number, unit, column, row, j, k, isLive, own: digitOf(work, unit, step.butterflies) };
      };
      type Place = ReturnType<typeof locate>;

      const load = (step: Step, { row, j, k, own }: Place): Complex[] => {
        const first = row * length + j + own * columnsInRow;
        const points = Array.from({ length: step.radix }, (_, r) => {
          const at = 2 * (first + r * step.butterflies * columnsInRow);
          return { re: x[at]!, im: before === 1 ? x[at + 1]! * sign : x[at + 1]! };
        });
        return before === 1 ? points : twiddled(points, k * own, k * step.butterflies, before * radix);
      };

      const store = (step: Step, { row, j, k, own }: Place, points: readonly Complex[]): void => {
        const isLast = before * radix === length;
        const first = row * length + (isLast ? j : (j - k) * radix + k) + own * before;
        points.forEach(({ re, im }, r) => {
          const at = 2 * (first + r * step.before * before);
          y[at] = isLast ? re * scale : re;
          y[at + 1] = isLast ? im * (sign * scale) : im;
        });
      };

      const give = (step: Step, { number }: Place, points: readonly Complex[]): void => {
        points.forEach(({ re, im }, r) => {
          reals[step.start + r * step.pitch + number] = re;
          imaginaries[step.start + r * step.pitch + number] = im;
        });
      };

      /** Finds which butterfly of the earlier step gave each point, and as which of its own. */
      const take = (earlier: Step, step: Step, { work, unit, column }: Place): Complex[] => {
        const point = digitOf(work, unit * earlier.before, earlier.radix);
        const run = digitOf(work, unit * step.before, step.butterflies / step.before);
        const giver = run * earlier.before + digitOf(work, unit, earlier.before);
        const number = earlier.byColumns ? giver * columns + column : column * earlier.butterflies + giver;
        const between = (step.butterflies / earlier.radix) * (earlier.byColumns ? columns : 1);
        const first = earlier.start + point * earlier.pitch + number;
        const points = Array.from({ length: step.radix }, (_, r) => ({
          re: reals[first + r * between]!,
          im: imaginaries[first + r * between]!,
        }));
        return twiddled(points, undefined, digitOf(work, unit, step.before), step.before * step.radix);
      };

      steps.forEach((step, at) => {
        const isLast = at === steps.length - 1;
        const places = Array.from({ length: step.turns }, (_, turn) => locate(step, turn));
        const read = (place: Place): Complex[] => (at === 0 ? load(step, place) : take(steps[at - 1]!, step, place));
        if (at > 0 && !isLast && steps[at - 1]!.start === step.start) {
          // The step overwrites what it reads, so all read first. An idle thread holds any reals.
          const blank = (): Complex[] => Array.from({ length: step.radix }, () => ({ re: sign, im: sign }));
          const taken = places.map((place) => (place.isLive ? read(place) : blank()));
          barrier();
          places.forEach((place, turn) => {
            if (place.isLive) give(step, place, transform(taken[turn]!));
          });
        } else {
          places.forEach((place) => {
            if (place.isLive) (isLast ? store : give)(step, place, transform(read(place)));
          });
        }
        if (!isLast) barrier();
      });
    },
    {
      name: `fft-${pass.radix}`,
      threads: [pass.lanes, pass.groups],
      unchecked: true,
      uses: () => [type, pass, digitOf, transform, twiddled],
    },
  );
}

interface CompiledPass extends Pass {
  readonly kernel: ReturnType<typeof kernelOf>;
}

const compiled = /* @__PURE__ */ memoised((pass: Pass): CompiledPass => ({ ...pass, kernel: kernelOf(pass) }));

/** For each device, by type and length. Planning takes longer than a GPU does for a million points. */
const plans = /* @__PURE__ */ new WeakMap<Manifest, Record<Real, Map<number, CompiledPass[]>>>();

function passesFor(length: number, real: Real, manifest: Manifest): CompiledPass[] {
  if (!plans.has(manifest)) plans.set(manifest, { f32: new Map(), f64: new Map() });
  const known = plans.get(manifest)![real];
  if (!known.has(length))
    known.set(
      length,
      planPasses(length, real, manifest).map((pass) => compiled(pass)),
    );
  return known.get(length)!;
}

function runPass(
  sequence: Sequence,
  pass: CompiledPass,
  y: AnyArray,
  x: AnyArray,
  rows: number,
  inverse: boolean,
): void {
  const tiles = pass.radix === pass.length ? Math.ceil(rows / pass.columns) : rows * pass.blocks;
  const down = Math.ceil(tiles / sequence.manifest.limits.teams[0]);
  const args = { y, x, rows, sign: inverse ? -1 : 1, scale: inverse ? 1 / pass.length : 1 };
  sequence.run(pass.kernel, { teams: [Math.ceil(tiles / down), down] }, args as never);
}

/**
 * Plans the transform of rows of a smooth length, and gives what queues it. Passes go to scratch memory and to the output
 * by turns. The last writes the very points that it reads, so it may do that in place. The output may be the input, but
 * must not overlap it otherwise.
 */
export function stockham(
  sequence: Sequence,
  { real, rows: mostRows, length }: Rows,
): (out: AnyArray, input: AnyArray, rows: number, inverse: boolean) => void {
  const passes = passesFor(length, real, sequence.manifest);
  const scratch = passes.length > 1 ? sequence.scratch(real, 2 * mostRows * length) : undefined;
  return (out, input, rows, inverse) => {
    let from = input;
    for (const [at, pass] of passes.entries()) {
      const to = at % 2 === 0 && at < passes.length - 1 ? scratch! : out;
      runPass(sequence, pass, to, from, rows, inverse);
      from = to;
    }
  };
}
