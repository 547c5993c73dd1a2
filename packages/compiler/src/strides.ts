/**
 * Stride versioning. A kernel is read once for each pattern of its shaped arrays' strides, with the short ones as
 * constants and the equal ones as one. Every analysis then sees the indices that a kernel on flat arrays would spell.
 */
import {
  DEFINITION,
  type Declaration,
  type Equality,
  type FunctionKernel,
  isFlat,
  type Kernel,
  positionsOf,
  Scalarisation,
  scalarsOfShaped,
  type Variant,
} from "@offload-ts/core/internal";
import type { Settings } from "./definition.ts";

/** Strides up to this are constants, as the 3 is in `points[3 * i + 1]`. */
const MAX_CONSTANT = 4;
/** The patterns that a kernel keeps. One that comes back is compiled again, so its bits depend on no earlier launch. */
const MAX_VERSIONS = 16;

type Scalars = ReturnType<typeof scalarsOfShaped>;

function shapedIn(declarations: readonly Declaration[]): Scalars[] {
  return positionsOf(declarations).flatMap(([declaration, first]) =>
    declaration.kind === "shaped" ? scalarsOfShaped(first, declaration.rank) : [],
  );
}

/** What holds of a launch with these values of its flat parameters. */
function equalitiesIn(arrays: readonly Scalars[], values: readonly number[]): Equality[] {
  const equalities: Equality[] = [];
  const pitches: number[] = [];
  for (const { shape, stride, offset } of arrays) {
    if (values[offset] === 0) equalities.push({ param: offset, value: 0 });
    for (const param of stride) {
      const value = values[param]!;
      const sameAs = pitches.find((other) => values[other] === value);
      if (Math.abs(value) <= MAX_CONSTANT) equalities.push({ param, value });
      else if (sameAs === undefined) pitches.push(param);
      else equalities.push({ param, sameAs });
    }
    // Rows that follow one another are as long as the stride between them.
    const length = shape[stride.findLastIndex((param) => values[param] === 1)];
    const pitch = length && stride.find((param) => values[param] === values[length] && values[param]! > 1);
    if (pitch) equalities.push({ param: length, sameAs: pitch });
  }
  return equalities;
}

function keyOf(equalities: readonly Equality[]): string {
  return equalities.map((each) => `${each.param}${"value" in each ? `:${each.value}` : `=${each.sameAs}`}`).join();
}

/** A bundle has variants for arrays whose rows are runs of memory, and then for any strides. */
function variantsOf(arrays: readonly Scalars[], versionFor: (equalities: Equality[]) => Kernel): readonly Variant[] {
  const general = versionFor([])[DEFINITION].variants!();
  if (arrays.length === 0) return general;
  const byRows = arrays.flatMap(({ stride, offset }) => [
    { param: offset, value: 0 },
    { param: stride.at(-1)!, value: 1 },
  ]);
  return [...versionFor(byRows)[DEFINITION].variants!().slice(0, -1), ...general.slice(-2)];
}

/** `flatKernel` makes a kernel that takes the flat arguments, and relies on the settings' equalities. */
export function scalarised(settings: Settings, flatKernel: (settings: Settings) => Kernel): Kernel {
  const { name, declarations } = settings;
  if (declarations.every(isFlat)) return flatKernel(settings);
  const [scalarisation, arrays] = [new Scalarisation(name, declarations), shapedIn(declarations)];
  const deciding = arrays.flatMap(({ shape, stride, offset }) => [...shape, ...stride, offset]);
  /** The most recently used last. */
  const versions = new Map<string, Kernel>();
  /** An inline cache. */
  let last: { readonly values: readonly number[]; readonly kernel: Kernel } | undefined;

  function versionFor(equalities: Equality[]): Kernel {
    const key = keyOf(equalities);
    const kernel = versions.get(key) ?? flatKernel({ ...settings, equalities });
    versions.delete(key);
    if (versions.set(key, kernel).size > MAX_VERSIONS) versions.delete(versions.keys().next().value!);
    return kernel;
  }

  function versionOf(values: readonly unknown[]): Kernel {
    if (last === undefined || deciding.some((param, at) => values[param] !== last!.values[at])) {
      const numbers = values as readonly number[];
      last = { values: deciding.map((param) => numbers[param]!), kernel: versionFor(equalitiesIn(arrays, numbers)) };
    }
    return last.kernel;
  }

  const definition: FunctionKernel = {
    ...versionFor([])[DEFINITION],
    declarations,
    bind(given) {
      const values = scalarisation.valuesOf(given);
      const [kernel, args] = [versionOf(values), scalarisation.argumentsOf(values)];
      return kernel[DEFINITION].bind!(args) ?? { kernel, args };
    },
    access: () => (last?.kernel ?? versionFor([]))[DEFINITION].access!(),
    variants: () => variantsOf(arrays, versionFor),
  };
  return Object.freeze({ name, [DEFINITION]: definition });
}
