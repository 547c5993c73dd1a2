/** C's `printf`, to the digit. */

/** Gives the arguments one after another. */
export interface Arguments {
  integer(bytes: 4 | 8): bigint;
  real(): number;
  string(): string;
}

const CONVERSION = /%([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?(hh?|ll?|[zjtL])?([diuoxXcspfFeEgGaA%])/g;
const MAX_WIDTH = 4096;

function split(size: number): [significand: bigint, exponent: number] {
  const bits = new BigUint64Array(Float64Array.of(size).buffer)[0]!;
  const field = Number(bits >> 52n);
  return [BigInt.asUintN(52, bits) | (field === 0 ? 0n : 1n << 52n), Math.max(field, 1) - 1075];
}

function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twiceRest = 2n * (numerator % denominator);
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** 1 for a negative exponent. */
function powerOfTen(exponent: number): bigint {
  return BigInt(`1${"0".repeat(Math.max(exponent, 0))}`);
}

/** The digits of `size * 10 ** places`. JavaScript's own methods round ties away from zero, and C's to even. */
function scaledDigits(size: number, places: number): string {
  const [significand, exponent] = split(size);
  const numerator = (significand << BigInt(Math.max(exponent, 0))) * powerOfTen(places);
  return `${divideToEven(numerator, (1n << BigInt(Math.max(-exponent, 0))) * powerOfTen(-places))}`;
}

function withPoint(digits: string, places: number, keepsPoint: boolean): string {
  const padded = digits.padStart(places + 1, "0");
  return places > 0 ? `${padded.slice(0, -places)}.${padded.slice(-places)}` : padded + (keepsPoint ? "." : "");
}

/** The decimal exponent after rounding to that many places. */
function decimalExponent(size: number, places: number): number {
  const exponent = Number(size.toExponential(100).split("e")[1]);
  return scaledDigits(size, places - exponent).length > places + 1 ? exponent + 1 : exponent;
}

function scientific(size: number, places: number, keepsPoint: boolean): string {
  const exponent = decimalExponent(size, places);
  const suffix = `e${exponent < 0 ? "-" : "+"}${`${Math.abs(exponent)}`.padStart(2, "0")}`;
  return withPoint(scaledDigits(size, places - exponent), places, keepsPoint) + suffix;
}

function hexadecimal(size: number, places: number | undefined, keepsPoint: boolean): string {
  const [significand, exponent] = split(size);
  const shown = places ?? significand.toString(16).padStart(14, "0").slice(1).replace(/0+$/, "").length;
  const digits = divideToEven(significand << BigInt(4 * shown), 1n << 52n).toString(16);
  const power = size === 0 ? 0 : exponent + 52;
  return `${withPoint(digits, shown, keepsPoint)}p${power < 0 ? "" : "+"}${power}`;
}

function realDigits(size: number, style: string, precision: number | undefined, keepsPoint: boolean): string {
  if (style === "a") return hexadecimal(size, precision, keepsPoint);
  const places = precision ?? 6;
  if (style === "f") return withPoint(scaledDigits(size, places), places, keepsPoint);
  if (style === "e") return scientific(size, places, keepsPoint);
  const after = Math.max(places, 1) - 1;
  const exponent = decimalExponent(size, after);
  const fixed = exponent >= -4 && exponent <= after;
  const text = fixed ? realDigits(size, "f", after - exponent, keepsPoint) : scientific(size, after, keepsPoint);
  return keepsPoint || !text.includes(".") ? text : text.replace(/\.?0*(?=e|$)/, "");
}

interface Field {
  /** The sign and the radix, which come before any zeros that pad it. */
  readonly prefix: string;
  readonly body: string;
  readonly padsWithZeros: boolean;
}

function signOf(negative: boolean, flags: string): string {
  return negative ? "-" : (["+", " "].find((flag) => flags.includes(flag)) ?? "");
}

function integerField(
  args: Arguments,
  style: string,
  flags: string,
  precision: number | undefined,
  length = "",
): Field {
  const bits = { "": 32, h: 16, hh: 8 }[length] ?? 64;
  const signed = style === "d" || style === "i";
  const value = (signed ? BigInt.asIntN : BigInt.asUintN)(bits, args.integer(bits === 64 ? 8 : 4));
  const digits = value === 0n ? "" : (value < 0n ? -value : value).toString({ o: 8, x: 16 }[style] ?? 10);
  let body = digits.padStart(precision ?? 1, "0");
  if (flags.includes("#") && style === "o" && !body.startsWith("0")) body = `0${body}`;
  const radix = flags.includes("#") && style === "x" && value !== 0n ? "0x" : "";
  return { prefix: signed ? signOf(value < 0n, flags) : radix, body, padsWithZeros: precision === undefined };
}

function field(args: Arguments, style: string, flags: string, precision: number | undefined, length?: string): Field {
  const plain = (body: string): Field => ({ prefix: "", body, padsWithZeros: false });
  if (style === "c") return plain(String.fromCharCode(Number(args.integer(4) & 0xffn)));
  if (style === "s") return plain(args.string().slice(0, precision));
  if (style === "p") {
    const address = args.integer(8);
    return plain(address === 0n ? "(nil)" : `0x${address.toString(16)}`);
  }
  if ("diuox".includes(style)) return integerField(args, style, flags, precision, length);
  const value = args.real();
  const prefix = signOf(value < 0 || Object.is(value, -0), flags);
  if (!Number.isFinite(value)) return { ...plain(Number.isNaN(value) ? "nan" : "inf"), prefix };
  const body = realDigits(Math.abs(value), style, precision, flags.includes("#"));
  return { prefix: style === "a" ? `${prefix}0x` : prefix, body, padsWithZeros: true };
}

export function formatC(template: string, args: Arguments): string {
  const amount = (text: string): number => Number(text === "*" ? BigInt.asIntN(32, args.integer(4)) : text);
  return template.replace(CONVERSION, (_, flags: string, widthText = "", precisionText, length, conversion: string) => {
    if (conversion === "%") return "%";
    const signedWidth = amount(widthText);
    const width = Math.min(Math.abs(signedWidth), MAX_WIDTH);
    const precision = precisionText === undefined ? -1 : Math.min(amount(precisionText), MAX_WIDTH);
    const style = conversion.toLowerCase();
    const { prefix, body, padsWithZeros } = field(args, style, flags, precision < 0 ? undefined : precision, length);
    let text = prefix + body;
    if (flags.includes("-") || signedWidth < 0) text = text.padEnd(width);
    else if (flags.includes("0") && padsWithZeros) text = prefix + body.padStart(width - prefix.length, "0");
    return (style === conversion ? text : text.toUpperCase()).padStart(width);
  });
}
