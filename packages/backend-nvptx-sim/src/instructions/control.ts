import { signatureOf, signatureOfFunction } from "../ptx/parse.ts";
import { meaningOf } from "../ptx/scope.ts";
import { bytesOf, type Operand, type PtxFunction } from "../ptx/syntax.ts";
import { quote } from "../ptx/tokens.ts";
import { B32, B64, PRED, resized, type Type, U32 } from "../ptx/types.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";

/** An argument that is not in a `.param` variable is put in a slot of the caller's frame. */
export const SPILL_SLOT_BYTES = 8;

export const FRAME_ALIGNMENT = 32;

function frameEnd(w: Writer): string {
  return `fp + ${w.context.frameBytes} + ${w.int(w.context.allocated, U32)}`;
}

function codeIndex(w: Writer, operand: Operand): number {
  const meaning = operand.kind === "label" ? meaningOf(operand) : undefined;
  if (meaning?.of !== "code") throw w.error(`${w.name} needs the label of an instruction`);
  return meaning.index;
}

interface Argument {
  readonly operand: Operand;
  readonly address: string;
  readonly bytes: number;
  /** Set if it is in a spill slot. */
  readonly spilledAs: Type | undefined;
}

function placeArguments(w: Writer, operands: readonly Operand[], callee: PtxFunction | undefined): Argument[] {
  const formals = callee === undefined ? [] : [...callee.results, ...callee.params];
  let slot = 0;
  return operands.map((operand, position) => {
    if (operand.kind === "variable") {
      if (operand.space !== "param" || operand.place?.in === "kernel")
        throw w.error(`${quote(operand.name)} cannot be an argument`);
      return { operand, address: w.addressOf(operand, 0n)[0]!, bytes: operand.bytes, spilledAs: undefined };
    }
    const sized = operand.kind === "register" ? operand : formals[position];
    const bytes = sized === undefined ? 0 : bytesOf(sized);
    if (![1, 2, 4, 8].includes(bytes)) throw w.error(`argument ${position + 1} of the call has no fitting size`);
    const address = `fp + ${w.context.spillOffset + SPILL_SLOT_BYTES * slot++}`;
    const isPredicate = sized?.kind === "register" && sized.type === PRED;
    return { operand, address, bytes, spilledAs: isPredicate ? PRED : resized(B32, bytes * 8) };
  });
}

/** An expression for the function to call. */
function calleeOf(
  w: Writer,
  target: Operand,
  prototype: Operand | undefined,
  args: readonly Argument[],
  resultCount: number,
): string {
  const sizes = args.map(({ bytes }) => bytes);
  const signature = signatureOf(sizes.slice(0, resultCount), sizes.slice(resultCount));
  if (target.kind === "function") {
    if (target.isKernel || prototype !== undefined) throw w.error(`${quote(target.name)} cannot be called like that`);
    if (signature !== signatureOfFunction(target)) {
      throw w.error(
        `${quote(target.name)} takes the sizes ${signatureOfFunction(target)}, and the call has ${signature}`,
      );
    }
    w.context.linker.addressOf(target, "called");
    return `functions[${target.id}]`;
  }
  const [low, high] = w.pair(target, B64);
  if (prototype?.kind !== "variable" && (prototype?.kind !== "label" || meaningOf(prototype)?.of !== "callees")) {
    throw w.error("an indirect call needs a prototype or a list of targets");
  }
  w.context.callsIndirectly = true;
  return `grid.functionAt(t, ${low}, ${high}, "${signature}")`;
}

const call: Rule = (w) => {
  w.flag("uni");
  const rest = [...w.instruction.operands];
  const takeList = (): readonly Operand[] =>
    rest[0]?.kind === "list" ? (rest.shift() as (typeof rest)[0] & { items: Operand[] }).items : [];
  const results = takeList();
  const target = rest.shift();
  const params = takeList();
  if (target === undefined || rest.length > 1)
    throw w.error("a call is written: call (results), function, (arguments)");

  const args = placeArguments(w, [...results, ...params], target.kind === "function" ? target : undefined);
  const callee = calleeOf(w, target, rest[0], args, results.length);
  for (const { operand, address, spilledAs } of args.slice(results.length)) {
    if (spilledAs !== undefined) w.store(operand, spilledAs, "t.local.view", address);
  }
  const end = frameEnd(w);
  w.emit(`if (t.saved === 0) t.site = ${w.site()};`);
  const invocation = `${callee}(${["t", end, ...args.map(({ address }) => address)].join(", ")})`;
  // Calls use fuel as loops do, so that recursion can be interrupted too.
  w.flow = { kind: "call", suspends: `(t.saved === 0 && --t.fuel < 0) || ${invocation}`, resumeAt: w.lines.length };
  w.emit(`t.local.openTo(${end});`);
  for (const { operand, address, spilledAs } of args.slice(0, results.length)) {
    if (spilledAs !== undefined) w.load(operand, spilledAs, "t.local.view", address);
  }
};

function stop(w: Writer, statement: string): void {
  w.operands(0);
  w.emit(statement);
  w.flow = { kind: "stop" };
}

const trap: Rule = (w) => stop(w, `throw grid.trap(t, ${w.site()});`);

export const CONTROL_RULES: Rules = {
  call,
  trap,
  brkpt: trap,
  exit: (w) => stop(w, w.context.fn.isKernel ? "return false;" : "t.exit(); return true;"),

  alloca(w) {
    const type = w.type(["u32", "u64"]);
    const [to, size, align] = w.operands(2, 1);
    if (align !== undefined && (align.kind !== "integer" || align.value > FRAME_ALIGNMENT)) {
      throw w.lacks(`the simulator aligns ${w.name} to at most ${FRAME_ALIGNMENT} bytes`);
    }
    const { allocated } = w.context;
    const start = w.temp(frameEnd(w));
    const bytes = w.temp(`Math.ceil(Number(${w.big(size, type)}) / ${FRAME_ALIGNMENT}) * ${FRAME_ALIGNMENT}`);
    w.emit(`t.enter(${start}, ${bytes}, ${w.site()});`);
    w.setInt(allocated, U32, `${w.int(allocated, U32)} + ${bytes}`);
    w.setWords(to, type, [start, "0"]);
  },

  stacksave(w) {
    w.setWords(w.operands(1)[0], w.type(["u32", "u64"]), [w.int(w.context.allocated, U32), "0"]);
  },

  stackrestore(w) {
    const { allocated } = w.context;
    const saved = w.int(w.operands(1)[0], w.type(["u32", "u64"]));
    w.setInt(allocated, U32, `Math.min(${saved} >>> 0, ${w.int(allocated, U32)})`);
  },

  ret(w) {
    w.flag("uni");
    w.context.fn.results.forEach((result, position) => {
      if (result.kind === "register") w.store(result, result.type, "t.local.view", `a${position}`);
    });
    stop(w, "return false;");
  },

  bra(w) {
    w.flag("uni");
    w.flow = { kind: "branch", target: codeIndex(w, w.operands(1)[0]) };
  },

  brx(w) {
    w.choice("idx");
    w.flag("uni");
    const [operand, list] = w.operands(2);
    const meaning = list.kind === "label" ? meaningOf(list) : undefined;
    if (meaning?.of !== "branches") throw w.error(`${w.name} needs the label of a list of branch targets`);
    const index = w.temp(w.whole(operand, U32));
    w.emit(`if (${index} >= ${meaning.targets.length}) throw grid.badJump(t, ${w.site()});`);
    w.flow = { kind: "table", index, targets: meaning.targets.map((label) => codeIndex(w, label)) };
  },
};
