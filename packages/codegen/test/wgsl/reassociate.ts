/** A compiler at its worst: it does at random all that the rules of real numbers allow, whatever that costs. */
import { Builder, constant, mapBodies, walk } from "@offload-ts/compiler/ir";

const MAX_TERMS = 12;
const ARITHMETIC = ["add", "sub", "mul", "neg", "mulAdd"];

const isArithmetic = (statement) =>
  statement?.kind === "compute" && ARITHMETIC.includes(statement.op) && statement.results[0].type === "f32";

function times(a, b) {
  return a.flatMap((x) => b.map((y) => ({ scale: x.scale * y.scale, factors: [...x.factors, ...y.factors] })));
}

/** Cancels and folds like terms. */
function collected(terms) {
  const like = new Map();
  for (const { scale, factors } of terms) {
    const key = String(factors.map(({ id }) => id).sort());
    like.set(key, { scale: scale + (like.get(key)?.scale ?? 0), factors });
  }
  return [...like.values()].filter(({ scale }) => scale !== 0);
}

/** Expands each result into a polynomial, and evaluates that in a new order. `random` gives numbers below 1. */
export function reassociate(ir, random) {
  const builder = new Builder(ir.nextId);
  const [definitions, squared] = [new Map(), new Set()];
  walk(ir.body, (statement) => {
    if (!isArithmetic(statement)) return;
    const [a, b] = statement.args;
    definitions.set(statement.results[0].id, statement);
    if (statement.op.startsWith("mul") && a.id === b.id) squared.add(a.id);
  });
  const shuffled = (list) =>
    list
      .map((item) => [random(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);

  /** The one restraint: a sum that is needed for its square is not expanded again as a factor. */
  function termsOf(value, isFactor = false) {
    if (value.kind === "constant") return [{ scale: value.value, factors: [] }];
    const definition = definitions.get(value.id);
    const terms = definition && random() < 0.8 && !(isFactor && squared.has(value.id)) && expanded(definition);
    return terms && terms.length <= MAX_TERMS ? terms : [{ scale: 1, factors: [value] }];
  }

  function expanded({ op, args: [a, b, c] }) {
    const negated = (value) => times([{ scale: -1, factors: [] }], termsOf(value));
    if (op === "neg") return negated(a);
    if (op === "add" || op === "sub") return collected([...termsOf(a), ...(op === "sub" ? negated(b) : termsOf(b))]);
    return collected([...times(termsOf(a, true), termsOf(b, true)), ...(c ? termsOf(c) : [])]);
  }

  function productOf({ scale, factors }) {
    return shuffled([constant("f32", scale), ...factors]);
  }

  function sumOf(terms) {
    const multiply = (values) => values.reduce((product, value) => builder.op("mul", product, value));
    const common = terms[0]?.factors.find((factor) => terms.slice(1).some(({ factors }) => factors.includes(factor)));
    if (common !== undefined && random() < 0.5) {
      const having = terms.filter(({ factors }) => factors.includes(common));
      const inner = having.map(({ scale, factors }) => ({
        scale,
        factors: factors.toSpliced(factors.indexOf(common), 1),
      }));
      const factored = { scale: 1, factors: [common, sumOf(collected(inner))] };
      return sumOf(shuffled([factored, ...terms.filter((term) => !having.includes(term))]));
    }
    return terms.map(productOf).reduce(
      (sum, [first, ...rest]) => {
        const contracts = rest.length > 0 && random() < 0.5;
        return contracts
          ? builder.op("mulAdd", first, multiply(rest), sum)
          : builder.op("add", sum, multiply([first, ...rest]));
      },
      constant("f32", -0),
    );
  }

  const visit = (list) =>
    builder.collect(() => {
      for (const statement of list) {
        // It leaves alone what would be NaN only by its own doing.
        if (
          !isArithmetic(statement) ||
          statement.args.some(({ value }) => value === 0 || Math.abs(value) === Infinity)
        ) {
          builder.emit(mapBodies(statement, visit));
        } else {
          builder.emit({ ...statement, op: "convert", args: [sumOf(shuffled(expanded(statement)))] });
        }
      }
    });
  const body = visit(ir.body);
  return { ...ir, body, nextId: builder.nextId };
}
