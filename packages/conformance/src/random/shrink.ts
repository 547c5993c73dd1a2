import { type Difference, differenceOf, type Subject } from "./compare.ts";
import { type Expectation, expectationOf } from "./expectation.ts";
import type { Program } from "./program.ts";
import { bool, fixed, real, spell, statement, type Tree, whole } from "./tree.ts";

/** `w` and `r` are parameters of the kernel and of every function. */
const LEAVES: Partial<Record<Tree["kind"], Tree[]>> = {
  whole: [whole(0, "0"), whole(1, "1"), whole(32, "w"), whole(11, "id")],
  real: [real("r")],
  bool: [bool("true"), bool("false")],
};

function* nearestOfKind(node: Tree, kind: Tree["kind"]): Generator<Tree> {
  for (const part of node.parts) {
    if (part.kind === kind) yield part;
    else yield* nearestOfKind(part, kind);
  }
}

/** What might stand in the place of `node`, the simplest first. */
function replacements(node: Tree): Tree[] {
  if (node.kind === "fixed") return [];
  if (node.kind === "statement")
    return node.parts.filter(({ kind }) => kind === "block").map((part) => statement("$0", part));
  if (node.kind === "block") {
    const removable = node.parts.filter(({ kind }) => kind === "statement").reverse();
    return removable.map((removed) => ({ ...node, parts: node.parts.filter((part) => part !== removed) }));
  }
  return node.parts.length === 0 ? [] : [...(LEAVES[node.kind] ?? []), ...nearestOfKind(node, node.kind)];
}

/** Every tree that differs from `root` in one place: the statements of all blocks first, and then the expressions. */
function* variants(root: Tree, ofStatements: boolean): Generator<Tree> {
  if ((root.kind === "block" || root.kind === "statement") === ofStatements) yield* replacements(root);
  for (const [index, part] of root.parts.entries()) {
    for (const variant of variants(part, ofStatements)) yield { ...root, parts: root.parts.with(index, variant) };
  }
}

/** Removing a declaration may leave its name in a branch that the oracle never takes. */
function namesAreDeclared(trees: readonly Tree[]): boolean {
  const text = trees
    .map((tree) => spell(tree, "plain"))
    .join("\n")
    .replace(/".*?"/g, "");
  const declarations = text.match(/\b(const|let|var) (\{.*?\}|\[.*?\]|\w+)|, t\d+ =/g)?.join(" ") ?? "";
  const local = /\b([vrbqdtfk]|own|got|common)[1-9]\d*\b/g;
  const declared = new Set(declarations.match(local));
  return (text.match(local) ?? []).every((name) => declared.has(name));
}

function expectationIfValid(program: Program): Expectation | undefined {
  try {
    return namesAreDeclared(program.trees) ? expectationOf(program) : undefined;
  } catch (error) {
    if (error instanceof ReferenceError || error instanceof SyntaxError || error instanceof TypeError) return undefined;
    throw error;
  }
}

export interface Failure {
  readonly program: Program;
  readonly difference: Difference;
}

/** Programs that are one step simpler. Fewer work items keep their numbers only along the outermost axis. */
function* simpler(program: Program, ofStatements: boolean): Generator<Program> {
  const [outermost, ...inner] = program.range;
  if (program.earlierArgs) yield { ...program, earlierArgs: undefined };
  if (outermost > 1) yield { ...program, range: [Math.ceil(outermost / 2), ...inner] };
  for (const { parts } of variants(fixed("", ...program.trees), ofStatements)) yield { ...program, trees: parts };
}

/** Makes a failing program smaller for as long as it fails in the same way, and the time lasts. */
export async function shrink(subject: Subject, failure: Failure, seconds: number): Promise<Failure> {
  const deadline = performance.now() + seconds * 1000;
  let best = failure;
  for (const ofStatements of [true, false, true, false, true]) {
    let candidates = Array.from(simpler(best.program, ofStatements));
    for (let position = 0; position < candidates.length && performance.now() < deadline; ) {
      const program = candidates[position];
      const expectation = expectationIfValid(program);
      const judged = expectation && subject.lacks(program, expectation) === undefined;
      const difference = judged ? await differenceOf(subject, program, expectation) : undefined;
      if (difference?.kind === failure.difference.kind) {
        best = { program, difference };
        candidates = Array.from(simpler(program, ofStatements));
      } else position++;
    }
  }
  return best;
}
