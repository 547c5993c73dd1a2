import type { Site } from "@offload-ts/sim";
import { addPairs } from "../instructions/wide.ts";
import type { Instruction, Operand, PtxError, PtxFunction, Register, Variable } from "../ptx/syntax.ts";
import { quote } from "../ptx/tokens.ts";
import { resized, TYPES, type Type, U32 } from "../ptx/types.ts";
import { SPECIAL_REGISTERS } from "./special-registers.ts";
import type { Usage } from "./usage.ts";
import { type Pair, splitWords, Values, type Words } from "./values.ts";

export type Access = Omit<Site, "id" | "file" | "line">;

/** What a function's instructions need from its module. */
export interface Linker {
  /** Whether accesses are shown to a checker. */
  readonly checks: boolean;
  /** Of the module's target: 90 for sm_90. */
  readonly capability: number;
  /** Of a global, constant or shared variable in its own space, or of a function. */
  addressOf(symbol: Variable | PtxFunction, use: "called" | "named"): bigint;
  /** The id of a new site. */
  site(instruction: Instruction, access: Access): number;
}

export interface FunctionContext {
  readonly fn: PtxFunction;
  readonly usage: Usage;
  readonly linker: Linker;
  /** The condition code of carry chains. */
  readonly carry: Register;
  /** How many bytes `alloca` has added to the frame. */
  readonly allocated: Register;
  /** Where arguments that are in registers are put for a call, from the frame's start. */
  readonly spillOffset: number;
  readonly frameBytes: number;
  callsIndirectly: boolean;
}

/** Where control goes after an instruction's statements, if not just to the next one. Targets count instructions. */
export type Flow =
  | { readonly kind: "branch"; readonly target: number }
  | { readonly kind: "table"; readonly index: string; readonly targets: readonly number[] }
  /** The statements do not complete. */
  | { readonly kind: "stop" }
  /** The thread is suspended, and runs the statements from `resumeAt` on when it wakes. */
  | { readonly kind: "wait"; readonly resumeAt: number }
  /** `suspends` makes the call; if it is true, the instruction is run again when the thread wakes. */
  | { readonly kind: "call"; readonly suspends: string; readonly resumeAt: number };

/** A system call reads its strings byte by byte. */
const NO_ACCESS: Access = { bytes: 1, elementBytes: 1, unusedElements: 0, atomic: false };

const MAY_DISCARD = ["atom", "setp", "match", "mbarrier"];

type Tuple<Count extends number, Items extends Operand[] = []> = Items["length"] extends Count
  ? Items
  : Tuple<Count, [...Items, Operand]>;

/** Translates one instruction. A rule takes the modifiers that it knows; any that are left are an error. */
export class Writer extends Values {
  flow: Flow | undefined = undefined;
  readonly instruction: Instruction;
  readonly context: FunctionContext;
  private readonly modifiers: string[];

  constructor(instruction: Instruction, context: FunctionContext) {
    super(context.usage, instruction.line);
    this.instruction = instruction;
    this.context = context;
    this.modifiers = [...instruction.modifiers];
  }

  get name(): string {
    return quote([this.instruction.opcode, ...this.instruction.modifiers].join("."));
  }

  /** A modifier that has not been understood may be what makes the instruction valid. */
  override error(problem: string): PtxError {
    if (this.modifiers.length === 0) return super.error(problem);
    return this.lacks(problem.includes(this.name) ? problem : `${problem} in ${this.name}`);
  }

  /** Takes the first modifier that is one of these. */
  option<const Name extends string>(...names: Name[]): Name | undefined {
    const index = this.modifiers.findIndex((modifier) => names.includes(modifier as Name));
    return index < 0 ? undefined : (this.modifiers.splice(index, 1)[0] as Name);
  }

  flag(name: string): boolean {
    return this.option(name) !== undefined;
  }

  choice<const Name extends string>(...names: Name[]): Name {
    const name = this.option(...names);
    if (name === undefined) throw this.error(`${this.name} needs one of .${names.join(", .")}`);
    return name;
  }

  /** The next type, without taking it. */
  peekType(): Type | undefined {
    return TYPES.get(this.modifiers.find((modifier) => TYPES.has(modifier)) ?? "");
  }

  type(allowed: readonly string[]): Type {
    const type = this.peekType();
    if (type === undefined || !allowed.includes(type.name)) {
      throw this.error(`${this.name} needs one of the types .${allowed.join(", .")}`);
    }
    this.option(type.name);
    return type;
  }

  /** `optional` more may follow. */
  operands<Count extends number>(count: Count, optional = 0): [...Tuple<Count>, ...(Operand | undefined)[]] {
    const { operands } = this.instruction;
    if (operands.length < count || operands.length > count + optional) {
      throw this.lacks(`${this.name} takes ${count} operands, and has ${operands.length}`);
    }
    if (operands[0]?.kind === "sink" && !MAY_DISCARD.includes(this.instruction.opcode)) {
      throw this.error(`${this.name} cannot discard its result`);
    }
    return operands as never;
  }

  site(access: Access = NO_ACCESS): number {
    return this.context.linker.site(this.instruction, access);
  }

  /** What is emitted after this runs when the thread wakes. */
  suspend(): void {
    this.flow = { kind: "wait", resumeAt: this.lines.length };
  }

  finish(): void {
    const [left] = this.modifiers;
    if (left !== undefined) throw this.error(`the simulator does not know ${quote(`.${left}`)} in ${this.name}`);
  }

  /** A variable's address in its own space. `index` counts its elements. */
  addressOf(variable: Variable, offset: bigint, index?: Register): Words {
    if (index !== undefined) {
      const bytes = this.temp(
        `Math.imul(${this.int(index, resized(U32, Math.max(index.type.bits, 16)))}, ${variable.elementBytes})`,
      );
      return addPairs(this, this.addressOf(variable, offset) as Pair, [bytes, `(${bytes} >> 31)`]);
    }
    const { place } = variable;
    if (place === undefined) return splitWords(this.context.linker.addressOf(variable, "named") + offset);
    if (place.in === "kernel") return splitWords(BigInt(place.offset) + offset);
    const [base, start] = place.in === "caller" ? [`a${place.position}`, 0] : ["fp", place.offset];
    return [`((${base} + ${splitWords(BigInt(start) + offset)[0]}) | 0)`, "0"];
  }

  protected symbolic(operand: Operand, type: Type): Words {
    if (operand.kind === "offset" && operand.base?.kind === "register") {
      if (type.kind === "real") throw this.lacks(`the simulator adds no constant to a real register in ${this.name}`);
      const [words, offset] = [this.words(operand.base, type), splitWords(operand.offset)];
      return words.length === 2 ? addPairs(this, words as Pair, offset) : [`((${words[0]} + ${offset[0]}) | 0)`];
    }
    if (type.kind !== "real") {
      if (operand.kind === "special") {
        const words = SPECIAL_REGISTERS.get(operand.name);
        if (words === undefined)
          throw this.lacks(`${quote(operand.name)} is no register that is declared or supported`);
        if (words.length * 32 >= type.bits) return words;
      }
      const base = operand.kind === "offset" ? operand.base : operand;
      const isFar = base?.kind !== "variable" || base.space === "global" || base.space === "const";
      if (type.bits >= (isFar ? 64 : 32)) {
        if (base?.kind === "function") return splitWords(this.context.linker.addressOf(base, "named"));
        if (base?.kind === "variable") {
          return operand.kind === "offset"
            ? this.addressOf(base, operand.offset, operand.index)
            : this.addressOf(base, 0n);
        }
      }
    }
    throw this.lacks(`${this.name} has an operand that is no .${type.name} value`);
  }
}

/** Translates one opcode. */
export type Rule = (w: Writer) => void;
export type Rules = Readonly<Record<string, Rule>>;
