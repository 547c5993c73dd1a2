/**
 * Translates a PTX function to a plain JavaScript one, `(t, fp, ...arguments) => suspended`. `t` is the thread, `fp`
 * its frame in local memory, and each argument the local address of a result or parameter.
 *
 * A thread that must wait, or whose fuel runs out in a loop, pushes its live registers and returns true, and so does
 * each caller. Called again, each pops its registers and goes on. A thread that never waits pays for none of this.
 */
import { FRAME_ALIGNMENT, SPILL_SLOT_BYTES } from "../instructions/control.ts";
import { ruleFor } from "../instructions/index.ts";
import { alignUp, type Instruction, type PtxFunction, type Register } from "../ptx/syntax.ts";
import { PRED, U32 } from "../ptx/types.ts";
import { type Block, findBlocks, liveRegisters, type Step } from "./blocks.ts";
import { layOut } from "./layout.ts";
import { MAX_LOCAL_REGISTERS, Usage } from "./usage.ts";
import { type FunctionContext, type Linker, Writer } from "./writer.ts";

function translateInstruction(instruction: Instruction, context: FunctionContext): Step {
  const w = new Writer(instruction, context);
  const guard = instruction.guard && w.predicate(instruction.guard);
  ruleFor(w)(w);
  w.finish();
  return { guard, lines: w.lines, flow: w.flow, reads: w.reads, writes: w.writes };
}

/** How many of a call's arguments are not in `.param` variables. */
function spillsOf({ opcode, operands }: Instruction): number {
  if (opcode !== "call") return 0;
  return operands.flatMap((list) => (list.kind === "list" ? list.items : [])).filter(({ kind }) => kind !== "variable")
    .length;
}

/** A function whose instructions are all valid. */
export class CheckedFunction {
  readonly context: FunctionContext;
  private readonly instructions: Instruction[];

  /** Throws a `PtxError`. `linker` sees each symbol that the function names. */
  constructor(fn: PtxFunction, linker: Linker) {
    const { instructions, registers, frameBytes } = fn.body!;
    const spillOffset = alignUp(frameBytes, SPILL_SLOT_BYTES);
    const spills = instructions.reduce((most, instruction) => Math.max(most, spillsOf(instruction)), 0);
    const calls = instructions.some(({ opcode }) => opcode === "call");
    this.context = {
      fn,
      linker,
      usage: new Usage(),
      carry: { kind: "register", id: registers.length, name: "CC", type: U32 },
      allocated: { kind: "register", id: registers.length + 1, name: "alloca", type: U32 },
      spillOffset,
      // A frame is never empty across a call, so that endless recursion overflows the stack.
      frameBytes: alignUp(Math.max(spillOffset + spills * SPILL_SLOT_BYTES, calls ? 1 : 0), FRAME_ALIGNMENT),
      callsIndirectly: false,
    };
    const end = { opcode: "ret", modifiers: [], operands: [], guard: undefined, line: fn.line, location: undefined };
    this.instructions = [...instructions, end];
    this.prologue(this.context);
    for (const instruction of this.instructions) translateInstruction(instruction, this.context);
    this.context.usage.settle();
  }

  /** The text of a function expression. */
  translate(linker: Linker): string {
    const context = { ...this.context, linker };
    const { fn, usage, carry, allocated } = context;
    const blocks = findBlocks(this.instructions.map((instruction) => translateInstruction(instruction, context)));
    const body = new BodyWriter(blocks, usage);
    const statements = layOut(blocks, body.resumed, (block, jump) => body.write(block, jump));
    const args = fn.isKernel ? [] : [...fn.results, ...fn.params].map((_, position) => `a${position}`);
    const registers = [...fn.body!.registers, carry, allocated];
    const spills = 2 * (registers.length - MAX_LOCAL_REGISTERS);
    const variables = registers
      .slice(0, MAX_LOCAL_REGISTERS)
      .flatMap((register) =>
        usage.variables(register).map((name) => `${name} = ${register.type === PRED ? "false" : "0"}`),
      );
    return [
      `(function (${["t", "fp", ...args].join(", ")}) {`,
      "const grid = t.grid;",
      `let pc = 0, ${variables.join(", ")};`,
      spills > 0 ? `const spills = new Array(${spills}).fill(0);` : "",
      `if (t.saved === 0) { ${this.prologue(context)} } else { ${body.restore()} }`,
      statements,
      "})",
    ].join("\n");
  }

  private prologue(context: FunctionContext): string {
    const { fn, frameBytes } = context;
    const w = new Writer(this.instructions[0]!, context);
    if (frameBytes > 0) w.emit(`t.enter(fp, ${frameBytes}, ${w.site()});`);
    fn.params.forEach((param, index) => {
      if (param.kind === "register") w.load(param, param.type, "t.local.view", `a${fn.results.length + index}`);
    });
    return w.lines.join(" ");
  }
}

/** A place where a thread can be suspended. */
interface Suspension {
  readonly id: number;
  readonly resumesAt: Block;
  readonly onWaking: string;
}

class BodyWriter {
  private readonly suspensions = new Map<Block | Step, Suspension>();
  private readonly live: Set<Register>[];
  private readonly usage: Usage;

  constructor(blocks: readonly Block[], usage: Usage) {
    this.usage = usage;
    const add = (key: Block | Step, resumesAt: Block, onWaking = ""): void => {
      if (!this.suspensions.has(key)) this.suspensions.set(key, { id: this.suspensions.size, resumesAt, onWaking });
    };
    for (const block of blocks) {
      const last = block.steps.at(-1);
      if (last?.flow?.kind === "wait") add(last, block.next!, last.lines.slice(last.flow.resumeAt).join(" "));
      if (last?.flow?.kind === "call") add(block, block);
      for (const to of [...block.targets, block.next])
        if (to !== undefined && to.position <= block.position) add(to, to);
    }
    this.live = this.suspensions.size > 0 ? liveRegisters(blocks) : [];
  }

  get resumed(): Set<Block> {
    return new Set([...this.suspensions.values()].map(({ resumesAt }) => resumesAt));
  }

  write(block: Block, jump: (to: Block) => string): string {
    const go = (to: Block): string =>
      to.position <= block.position ? `if (--t.fuel < 0) { ${this.save(to)} } ${jump(to)}` : jump(to);
    const texts = block.steps.map((step) => {
      const text = this.writeStep(step, block, go);
      return step.guard === undefined ? `{ ${text} }` : `if (${step.guard}) { ${text} }`;
    });
    if (block.next !== undefined) texts.push(go(block.next));
    return texts.join("\n");
  }

  /** Pops a frame, and leaves in `pc` where to go on. */
  restore(): string {
    const cases = [...this.suspensions.values()].map(({ id, resumesAt, onWaking }) => {
      const saved = this.savedAt(resumesAt);
      const loads = saved.map(([name, register], index) => {
        if (register.type === PRED) return `${name} = stack[top + ${index}] !== 0;`;
        return `${name} = ${this.usage.isNumber(register) ? `+stack[top + ${index}]` : `stack[top + ${index}] | 0`};`;
      });
      const pop = `var top = t.saved -= ${saved.length + 1};`;
      return `case ${id}: { ${pop} ${loads.join(" ")} ${onWaking} pc = ${resumesAt.position}; break; }`;
    });
    return `var stack = t.stack; switch (stack[t.saved - 1] | 0) {\n${cases.join("\n")}\n}`;
  }

  private writeStep(step: Step, block: Block, go: (to: Block) => string): string {
    const { flow, lines } = step;
    switch (flow?.kind) {
      case "branch":
        return go(block.targets[0]!);
      case "table": {
        const cases = block.targets.map((to, index) => `case ${index}: ${go(to)}`);
        return `${lines.join(" ")} switch (${flow.index}) { ${cases.join(" ")} }`;
      }
      case "wait":
        return `${lines.slice(0, flow.resumeAt).join(" ")} ${this.save(step)}`;
      case "call": {
        const [before, after] = [lines.slice(0, flow.resumeAt), lines.slice(flow.resumeAt)];
        return `${before.join(" ")} if (${flow.suspends}) { ${this.save(block)} } ${after.join(" ")}`;
      }
      default:
        return lines.join(" ");
    }
  }

  private savedAt(block: Block): [name: string, register: Register][] {
    return [...this.live[block.position]!].flatMap((register) =>
      this.usage.variables(register).map((name): [string, Register] => [name, register]),
    );
  }

  private save(key: Block | Step): string {
    const { id, resumesAt } = this.suspensions.get(key)!;
    const saved = this.savedAt(resumesAt).map(([name, register]) =>
      register.type === PRED ? `${name} ? 1 : 0` : name,
    );
    const stores = [...saved, id].map((value, index) => `stack[top + ${index}] = ${value};`);
    return `var top = t.push(${stores.length}), stack = t.stack; ${stores.join(" ")} return true;`;
  }
}
