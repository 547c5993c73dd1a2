import type { Declaration, Equality, FunctionKernel, LaunchFacts, LaunchFamily, Param } from "../abi/program.ts";
import { declarationOfParam, ownAliasesOf } from "../data/declarations.ts";
import { badImage } from "../images/bytes.ts";
import { checkAxes } from "../program/axes.ts";
import { programFrom } from "../program/description.ts";
import { checkDisjoint } from "../program/overlaps.ts";
import type { BundledKernel } from "./contents.ts";

export function declarationsOf({
  declarations,
  params,
}: Pick<BundledKernel, "declarations" | "params">): readonly Declaration[] {
  return declarations ?? params.map(declarationOfParam);
}

/** A kernel that chooses among its stored variants where another would call the compiler. */
export function definitionFrom({ name, params, declarations, threads, variants }: BundledKernel): FunctionKernel {
  const own = declarations && ownAliasesOf(declarations);
  const programs = variants.map(({ description, images }) => programFrom(name, description, { ir: undefined, images }));
  return {
    kind: "function",
    name,
    params,
    threads,
    reduces: programs[0]!.finish !== undefined,
    specialise(facts) {
      checkAxes(name, variants[0]!.launches.axes ?? 1, facts);
      checkDisjoint(name, params, variants[0]!.launches.disjoint ?? [], facts);
      for (let at = 0; at < variants.length; at++) {
        if (covers(variants[at]!.launches, params, own, facts)) return programs[at]!;
      }
      throw badImage("The bundle", `has no variant of ${JSON.stringify(name)} for this launch. Build it again`);
    },
  };
}

/** `own` has the overlaps that every launch has. */
function covers(
  family: LaunchFamily,
  params: readonly Param[],
  own: readonly number[] | undefined,
  { range, values, aliases, aligned }: LaunchFacts,
): boolean {
  if (family.aligned && !aligned) return false;
  if (family.distinct && aliases?.some((first, at) => first !== at && first !== own?.[at])) return false;
  const holds = (each: Equality): boolean =>
    values[each.param] === ("value" in each ? each.value : values[each.sameAs]);
  if (family.equalities?.every(holds) === false) return false;
  if (range[0] > family.range[0] || range[1] > family.range[1] || range[2] > family.range[2]) return false;
  const { length, scalar = Infinity } = family;
  return params.every(({ array, type }, at) =>
    array ? values[at]! <= length : (type !== "i32" && type !== "u32") || Math.abs(values[at]!) <= scalar,
  );
}
