import type { Rounding } from "@offload-ts/sim/float";
import type { Operand } from "../ptx/syntax.ts";
import { B32, F32, INTEGERS, REALS, resized, S32, type Type } from "../ptx/types.ts";
import { lib, literal, type Words } from "../translate/values.ts";
import type { Rules, Writer } from "../translate/writer.ts";
import { clamping, flushed, formatOf, passingNaN, rounded, takeRounding } from "./real.ts";

const ALL_INTEGERS = [...INTEGERS, "u8", "s8"];
const TO_WHOLE = { rni: "", rzi: "Math.trunc", rmi: "Math.floor", rpi: "Math.ceil" };

function limits(bits: number, signed: boolean): [least: bigint, most: bigint] {
  const span = 1n << BigInt(signed ? bits - 1 : bits);
  return [signed ? -span : 0n, span - 1n];
}

function clamp(value: string, bits: number, signed: boolean): string {
  const [least, most] = limits(bits, signed);
  return `Math.min(Math.max(${value}, ${least}), ${most})`;
}

function toWhole(value: string, mode: keyof typeof TO_WHOLE): string {
  return mode === "rni" ? lib("roundToWhole", value, '"nearest"') : `${TO_WHOLE[mode]}(${value})`;
}

function requireRounding(w: Writer): Rounding {
  const rounding = takeRounding(w);
  if (rounding === undefined) throw w.error(`${w.name} needs a rounding modifier`);
  return rounding;
}

function betweenIntegers(w: Writer, to: Operand, toType: Type, from: Operand, fromType: Type): void {
  if (w.flag("sat")) {
    const [least, most] = limits(toType.bits, toType.kind === "signed");
    const value = w.temp(w.big(from, fromType));
    w.setBig(to, toType, `${value} < ${least}n ? ${least}n : ${value} > ${most}n ? ${most}n : ${value}`);
    return;
  }
  const [low, high] = w.words(from, fromType);
  w.setWords(to, toType, [low!, high ?? (fromType.kind === "signed" ? `${low} >> 31` : "0")]);
}

function integerToReal(w: Writer, to: Operand, toType: Type, from: Operand, fromType: Type): void {
  const rounding = requireRounding(w);
  w.flag("ftz");
  const value =
    fromType.bits === 64
      ? lib("realFrom64", ...w.pair(from, fromType), fromType.kind === "signed", formatOf(toType), `"${rounding}"`)
      : rounded(w.whole(from, fromType), toType, rounding);
  w.setReals(to, toType, [clamping(w)(value)]);
}

function realToInteger(w: Writer, to: Operand, toType: Type, from: Operand, fromType: Type): void {
  w.flag("sat");
  const source = w.real(from, fromType);
  const value = w.temp(
    toWhole(w.flag("ftz") ? flushed(source, fromType) : source, w.choice("rni", "rzi", "rmi", "rpi")),
  );
  const signed = toType.kind === "signed";
  if (toType.bits === 64) {
    w.setFromScratch(to, toType, lib("wholeTo64", value, signed));
    return;
  }
  const forNaN = fromType.name === "f64" ? literal(1 << (toType.bits - 1)) : "0";
  w.setInt(to, toType, `${value} === ${value} ? ${clamp(value, toType.bits, signed)} | 0 : ${forNaN}`);
}

/** Most conversions give the canonical NaN. These are the ones that keep the sign and what fits of the payload. */
function convertedNaN(w: Writer, toType: Type, from: Operand, fromType: Type): Words {
  const { modifiers } = w.instruction;
  const words = fromType === F32 && modifiers.includes("ftz") ? ["0x7fffffff"] : w.words(from, fromType);
  if (toType.name === "tf32") return [`${modifiers.includes("rna") ? words[0] : "0x7fffffff"} & 0xffffe000`];
  if (toType === F32 && fromType.name === "bf16") return [`${words[0]} << 16`];
  w.emit(
    `BIG[0] = ${lib("movePayload", words[0]!, words[1] ?? 0, fromType.bits, formatOf(fromType), toType.bits, formatOf(toType))};`,
  );
  return [w.temp("WORDS[0]"), w.temp("WORDS[1]")];
}

function betweenReals(w: Writer, to: Operand, toType: Type, sources: Operand[], fromType: Type): void {
  const widens = toType.bits > fromType.bits && !toType.packed;
  const wholeMode = toType === fromType ? w.option("rni", "rzi", "rmi", "rpi") : undefined;
  let rounding: Rounding | undefined;
  if (toType.name === "tf32" && w.flag("rna")) rounding = "away";
  else if (toType.bits === 16 && fromType.bits === 16 && toType !== fromType) rounding = takeRounding(w) ?? "nearest";
  else if (widens) takeRounding(w);
  else if (toType !== fromType) rounding = requireRounding(w);
  const flushes = w.flag("ftz");
  const staysFinite = w.flag("satfinite");
  const clampResult = clamping(w);
  const values = sources.map((source) => w.real(source, fromType));
  const results = values.map((source) => {
    let value = source;
    if (flushes && fromType === F32) value = flushed(value, F32);
    if (wholeMode !== undefined) value = passingNaN(w.temp(value), toType, toWhole(value, wholeMode));
    if (rounding !== undefined) value = rounded(value, toType, rounding);
    if (flushes && toType === F32) value = flushed(value, F32);
    if (staysFinite) value = `Math.min(Math.max(${value}, -${formatOf(toType)}.largest), ${formatOf(toType)}.largest)`;
    return clampResult(value);
  });
  const keepsPayload =
    toType !== fromType &&
    !w.instruction.modifiers.includes("sat") &&
    (toType.bits === 64 || fromType.bits === 64 || toType.name === "tf32" || (fromType.name === "bf16" && widens));
  if (keepsPayload) {
    w.emit(`if (${values[0]} !== ${values[0]}) {`);
    w.setWords(to, resized(B32, toType.bits), convertedNaN(w, toType, sources[0]!, fromType));
    w.emit("} else {");
  }
  // The first source of a packed result goes to its upper half.
  w.setReals(to, toType, results.reverse());
  if (keepsPayload) w.emit("}");
}

/** Saturates two integers, and packs them under what is left of a third. */
function pack(w: Writer): void {
  w.choice("sat");
  const element = w.choice("u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2");
  const bits = Number(element.slice(1));
  w.type(["s32"]);
  if (bits < 16) w.type(["b32"]);
  const [to, a, b, rest] = bits < 16 ? w.operands(4) : w.operands(3);
  const [upper, lower] = [a, b].map(
    (operand) => `(${clamp(w.int(operand, S32), bits, element[0] === "s")} & ${2 ** bits - 1})`,
  );
  w.setInt(to, B32, `${lower} | ${upper} << ${bits} | ${rest === undefined ? 0 : w.int(rest, B32)} << ${2 * bits}`);
}

/** To or from a pair of 8-bit reals, of which the first source is the upper. */
function convertMinifloats(w: Writer, name: "e4m3x2" | "e5m2x2"): void {
  const format = name === "e4m3x2" ? "e4m3" : "e5m2";
  const pair = resized(B32, 16);
  const narrows = w.instruction.modifiers.at(-1) !== name;
  const type = w.type(narrows ? ["f32", "f16x2"] : ["f16x2"]);
  const clampResult = w.flag("relu")
    ? (value: string): string => lib("rectify", value)
    : (value: string): string => value;
  w.choice("rn");
  if (narrows) w.choice("satfinite");
  const [to, ...sources] = type === F32 ? w.operands(3) : w.operands(2);
  if (narrows) {
    const values = sources.toReversed().flatMap((source) => w.reals(source!, type));
    const [low, high] = values.map((value) => lib(`${format}Bits`, clampResult(value)));
    w.setInt(to, pair, `${low} | ${high} << 8`);
    return;
  }
  const bits = w.int(sources[0], pair);
  const values = [`${bits} & 0xff`, `${bits} >> 8`].map((byte) => clampResult(lib(`${format}FromBits`, byte)));
  w.setReals(to, type, values);
}

export const CONVERT_RULES: Rules = {
  cvt(w) {
    if (w.flag("pack")) return pack(w);
    w.allowsWider = true;
    const minifloats = w.option("e4m3x2", "e5m2x2");
    if (minifloats !== undefined) return convertMinifloats(w, minifloats);
    const toType = w.type([...ALL_INTEGERS, ...REALS, "tf32"]);
    const onlyFromSingle = toType.packed || toType.name === "tf32";
    const fromType = w.type(onlyFromSingle ? ["f32"] : [...ALL_INTEGERS, "f16", "bf16", "f32", "f64"]);
    const [to, from, second] = toType.packed ? w.operands(3) : w.operands(2);
    if (toType.kind !== "real")
      (fromType.kind === "real" ? realToInteger : betweenIntegers)(w, to, toType, from, fromType);
    else if (fromType.kind !== "real") integerToReal(w, to, toType, from, fromType);
    else betweenReals(w, to, toType, second === undefined ? [from] : [from, second], fromType);
  },
};
