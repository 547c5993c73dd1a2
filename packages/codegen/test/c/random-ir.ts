/**
 * Seeded kernels that aim at the vectorising pass: divergent exits, indices of every shape, and barriers inside uniform
 * control flow. Each work item writes only its own elements, so there is one right answer.
 */
import { arraysIn, Builder, constant, simplify } from "@offload-ts/compiler/ir";
import { ARRAY_CLASSES } from "@offload-ts/core/plugin";

const INPUT_LENGTH = 3000;
const INPUTS = ["i32", "u8", "i16", "f64"];
const OUTPUTS = ["i32", "u8", "u16", "f64"];
const TEAMS = [
  [64, 1, 1],
  [37, 1, 1],
  [16, 4, 1],
  [3, 5, 2],
  [1, 24, 1],
  [160, 1, 1],
];
const RANGES = [[1], [700], [2100], [5, 333], [90, 3], [3, 1, 150], [7, 9, 2], [2, 1100]];

export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return (below) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 4) % below;
  };
}

/** The choices that are left undefined are the cost model's. */
export function randomSchedule(seed) {
  const below = seeded(~seed);
  const pick = (...list) => [undefined, ...list][below(list.length + 1)];
  return { jam: pick(1, 2, 3, 4, 4), interleave: pick(1, 2, 4), adaptive: pick(false, true) };
}

export function randomKernel(seed) {
  const below = seeded(seed);
  const pick = (list) => list[below(list.length)];
  const b = new Builder();
  const int = (value) => constant("i32", value);
  const threads = below(5) < 2 ? pick(TEAMS) : undefined;
  const extents = threads ? pick([[1], [3], [2, 2]]) : pick(RANGES);
  const range = [0, 1, 2].map((axis) => extents[axis] ?? 1);
  const teamSize = threads ? threads[0] * threads[1] * threads[2] : 1;
  const items = range[0] * range[1] * range[2] * teamSize;

  const [params, args] = [[], []];
  const global = (element, data, readOnly) => {
    const param = params.push({ name: "", array: true, type: element }) - 1;
    args.push(ARRAY_CLASSES[element].from(data));
    return { id: b.id(), name: "", space: "global", element, param, group: param, readOnly };
  };
  const local = (space, length) => ({ id: b.id(), name: "", space, element: "i32", length });
  const filled = (length) => Array.from({ length }, () => below(600) - 200);
  const inputs = INPUTS.map((element) => global(element, filled(INPUT_LENGTH), true));
  const outputs = OUTPUTS.map((element) => {
    const stride = pick([1, 1, 2, 3, 4, 5]);
    return { stride, array: global(element, filled(items * stride), false) };
  });
  const [counters, counterOp] = [global("i32", filled(8), false), pick(["add", "min", "xor"])];
  const scalar = (value) => {
    args.push(value);
    return b.input({ what: "scalar", param: params.push({ name: "", array: false, type: "i32" }) - 1 }, "i32");
  };
  const scalars = [scalar(below(4)), scalar(1 + below(300)), scalar(1 + below(items))];
  const [own, shared] = [local("private", 4), local("team", teamSize)];

  const along = (what, axes) => axes.map((axis) => b.input({ what, axis }, "i32"));
  const number = (coordinates, sizes) =>
    coordinates.reduce((sum, coordinate, at) => b.op("add", b.op("mul", sum, sizes[at]), coordinate), int(0));
  const axes = threads ? [2, 1, 0] : extents.map((_, axis) => axis);
  const outer = along(threads ? "team" : "index", axes);
  const inner = threads ? along("thread", axes) : [];
  const thread = number(
    inner,
    axes.map((axis) => threads?.[axis]),
  );
  const item = b.op("add", b.op("mul", number(outer, along("extent", axes)), teamSize), thread);
  const varying = [item, (threads ? inner : outer).at(-1), ...outer, ...inner];
  const variables = ["i32", "i32", "i32", "i32", "i64", "f64"].map((type) => b.variable(type));

  /** `scope` has the visible temps, those of them that the whole team shares, and the labels that may be left. */
  const edgy = (scope) => b.op("add", pick(varying.slice(0, 2)), below(3) ? below(9) - 4 : pick(scope.uniform));

  function load(scope, depth) {
    const array = pick(inputs);
    const index = below(2) ? b.op("add", b.op("mul", edgy(scope), 1 + below(4)), below(3)) : value(scope, depth);
    const at = (where) => b.convert(b.load(array, b.convert(where, pick(["i32", "u32", "i64"]))), "i32");
    if (below(3) === 0) return at(b.op("min", b.op("max", index, 0), INPUT_LENGTH - 1));
    return b.choose(
      b.op("lt", b.convert(index, "u32"), INPUT_LENGTH),
      "i32",
      () => at(index),
      () => int(7),
    );
  }

  function value(scope, depth = 2) {
    const operand = () => value(scope, depth - 1);
    const leaves = [
      () => pick(scope.temps),
      () => pick(scope.uniform),
      () => edgy(scope),
      () => b.convert(b.get(pick(variables)), "i32"),
      () => int(pick([0, 1, 2, 17, 300, -5, 2 ** 31 - 40])),
    ];
    const branches = [
      () => b.op(pick(["add", "add", "sub", "mul", "min", "max", "xor"]), operand(), operand()),
      () => b.op(pick(["div", "rem"]), operand(), pick([scalars[1], int(3), int(8), int(300)])),
      () => b.op(pick(["and", "shr", "shl"]), operand(), pick([1, 8, 31])),
      () => b.op("and", operand(), 511),
      () => b.select(condition(scope, depth - 1), operand(), operand()),
      () => load(scope, depth - 1),
      () => b.load(own, below(2) ? int(below(4)) : b.op("and", operand(), 3)),
    ];
    return pick(depth <= 0 || below(4) === 0 ? leaves : branches)();
  }

  function condition(scope, depth = 1) {
    if (depth > 0 && below(5) === 0) return b.op(pick(["and", "or"]), condition(scope, 0), condition(scope, 0));
    if (below(3) === 0) return b.op("eq", b.op("and", value(scope, depth), pick([1, 3, 31])), 0);
    const type = pick(["i32", "i32", "u32", "i64"]);
    const sides = [value(scope, depth), below(2) ? pick(scope.uniform) : value(scope, 0)];
    return b.op(pick(["lt", "le", "eq", "ne"]), ...(below(2) ? sides : sides.reverse()).map((x) => b.convert(x, type)));
  }

  function assign(scope, variable = pick(variables)) {
    b.set(variable, b.convert(value(scope), variable.type));
  }

  function store(stored) {
    const { array, stride } = pick(outputs);
    const index = b.op("add", b.op("mul", item, stride), below(stride));
    b.store(array, index, array.element === "f64" ? b.convert(stored, "f64") : stored);
  }

  /** A loop of about `limit` trips, counted or plain. If the team `shares` it, so it does the bounds. */
  function counted(scope, limit, shares, build) {
    const enter = (trip, label) => {
      const uniform = shares ? [...scope.uniform, trip] : scope.uniform;
      build({ ...scope, temps: [...scope.temps, trip], uniform }, label);
    };
    if (below(4) === 0) {
      const counter = b.variable("i32");
      b.set(counter, int(0));
      b.loop((label) => {
        const trip = b.get(counter);
        b.if(b.op("le", limit, trip), () => b.exit(label));
        enter(trip, label);
        b.set(counter, b.op("add", trip, 1));
      });
      return;
    }
    const small = () => b.op("and", shares || below(2) ? pick(scope.uniform) : value(scope, 1), 3);
    const start = pick([() => int(0), () => int(-2), small, () => (shares ? int(5) : edgy(scope))])();
    const step = below(5) ? int(pick([1, 1, 1, 2, 3, -1, -1, -2])) : b.op("add", small(), 1);
    const end = b.op("add", b.op("add", start, b.op("mul", limit, step.value ?? 2)), pick([0, 0, 1]));
    const type = pick(["i32", "i32", "i32", "i64"]);
    const bounds = [start, end, step].map((bound) => b.convert(bound, type));
    b.for(bounds, (induction, label) => enter(b.convert(induction, "i32"), label));
  }

  function statements(outerScope, depth, count = 1 + below(3)) {
    const scope = { ...outerScope, temps: [...outerScope.temps] };
    const nested = (inside, ...labels) => statements({ ...inside, labels: [...inside.labels, ...labels] }, depth - 1);
    const leave = () => {
      if (below(2)) nested(scope);
      b.exit(pick(scope.labels));
    };
    const plain = [
      () => assign(scope),
      () => assign(scope),
      () => scope.temps.push(value(scope)),
      () => store(value(scope)),
      () => b.store(own, b.op("and", value(scope, 0), 3), value(scope, 1)),
      () => b.atomic(counterOp, counters, b.op("and", value(scope, 0), 7), value(scope, 1)),
      () => b.contribute(0, b.convert(value(scope, 1), "i64")),
      () => b.if(b.op("le", items, item), () => b.fault(0, b.convert(item, "u32"))),
    ];
    const branching = [
      () =>
        b.if(
          condition(scope),
          () => nested(scope),
          () => below(2) && nested(scope),
        ),
      () => b.if(condition(scope), leave, () => below(3) || nested(scope)),
      () => b.if(condition(scope), () => below(3) || nested(scope), leave),
      () => b.block((label) => nested(scope, label)),
      () => {
        const limit = pick([int(3), scalars[0], b.op("and", value(scope, 1), 3)]);
        counted(scope, limit, false, (inside, label) => b.block((next) => nested(inside, label, next)));
      },
    ];
    while (count--) pick(depth > 0 && below(2) ? branching : plain)();
    return scope;
  }

  /** Code that all of a team reaches. */
  function together(outerScope, depth) {
    const scope = { ...outerScope, temps: [...outerScope.temps, value(outerScope)] };
    const agreed = () => b.op("ne", b.op("and", pick(scope.uniform), 1), 0);
    const exchange = () => {
      b.store(shared, thread, value(scope));
      b.barrier();
      scope.temps.push(b.load(shared, pick([b.op("sub", teamSize - 1, thread), int(0)])));
      b.barrier();
    };
    const constructs = [
      () =>
        b.if(
          agreed(),
          () => together(scope, depth - 1),
          () => below(2) && together(scope, depth - 1),
        ),
      () =>
        counted(scope, pick([int(2), scalars[0]]), true, (inside, label) => {
          together(inside, depth - 1);
          if (below(2)) b.if(agreed(), () => b.exit(label));
        }),
      // Threads may part ways after the last barrier in a block.
      () =>
        b.block((label) => {
          b.if(agreed(), () => {
            b.barrier();
            statements({ ...scope, labels: [label] }, 2, 2);
          });
          assign(scope);
        }),
    ];
    for (let count = 1 + below(2); count--; ) {
      pick(depth > 0 && below(2) ? constructs : [exchange])();
      b.block((label) => statements({ ...scope, labels: [label] }, 1));
    }
  }

  const scope = { temps: varying, uniform: threads ? [...scalars, ...outer] : scalars, labels: [] };
  for (let at = 0; at < 4; at++) b.store(own, int(at), pick(varying));
  for (const variable of variables) b.set(variable, b.convert(pick([...varying, ...scalars]), variable.type));
  if (threads && below(4)) together(scope, 2);
  b.block((label) => statements({ ...scope, labels: [label] }, 3, 3 + below(3)));
  // The other variables die early, and must not be the worse for it.
  const kept = variables.filter(() => below(3)).map((variable) => b.convert(b.get(variable), "i32"));
  b.contribute(
    0,
    b.convert(
      kept.reduce((hash, each) => b.op("add", b.op("mul", hash, 31), each), item),
      "i64",
    ),
  );

  const reductions = [{ op: "add", type: "i64", identity: 0 }];
  const ir = { name: "", params, threads, rank: extents.length, aligned: false, sources: [], reductions };
  const whole = { ...ir, body: b.list, arrays: arraysIn(b.list), nextId: b.nextId };
  return { ir: below(3) ? simplify(whole) : whole, range, args };
}
