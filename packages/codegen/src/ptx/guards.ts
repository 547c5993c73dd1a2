import type { Operator, Temp, Value } from "@offload-ts/compiler/ir";
import type { Writer } from "./writer.ts";

/**
 * ptxas 13.0 fuses an integer minimum or maximum with the next one, and gets some results wrong: on sm_90, whether
 * `max(0, min(i, 3))` equals 3. These guards hide the patterns behind a parameter that is always 0.
 */
export class Guards {
  readonly #writer: Writer;
  readonly #extremes = new Set<number>();

  constructor(writer: Writer) {
    this.#writer = writer;
  }

  /** An operation's operands, as text. */
  operands(op: Operator, args: readonly Value[], result: Temp): string[] {
    const writer = this.#writer;
    const isExtreme = op === "min" || op === "max";
    // ptxas also finds the maximum in a `select`.
    const atRisk = (result.type === "i32" || result.type === "u32") && (isExtreme || op === "select");
    if (!atRisk) return args.map((arg) => writer.operand(arg));

    const isZero = (arg: Value): boolean => arg.kind === "constant" && arg.type !== "bool" && arg.value === 0;
    const zero = (): string => writer.define("u32", "ld.param.u32", writer.param({ what: "zero" }, "u32"));
    if (isExtreme) this.#extremes.add(result.id);
    return args.map((arg) => {
      if (isZero(arg)) return zero();
      const operand = writer.operand(arg);
      const follows = isExtreme && arg.kind === "temp" && this.#extremes.has(arg.id);
      return follows ? writer.define("u32", "xor.b32", operand, zero()) : operand;
    });
  }
}
