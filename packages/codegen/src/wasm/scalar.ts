import { isReal, type Operator, type Type } from "@offload-ts/compiler/ir";
import { type Code, constant, i32, op, select } from "./code.ts";
import { scalarType } from "./locals.ts";

/** The suffix of an instruction that comes in a signed and an unsigned form. */
export function sign(type: Type): string {
  if (isReal(type)) return "";
  return type === "i32" || type === "i64" ? "_s" : "_u";
}

function convert(from: Type, to: Type, value: Code): Code {
  const [source, result] = [scalarType(from), scalarType(to)];
  if (source === result) return value;
  if (isReal(from) && isReal(to)) return op(to === "f32" ? "f32.demote_f64" : "f64.promote_f32", value);
  if (isReal(from)) return op(`${result}.trunc_sat_${source}${sign(to)}`, value);
  if (isReal(to)) return op(`${result}.convert_${source}${sign(from)}`, value);
  return op(to === "i64" ? `i64.extend_i32${sign(from)}` : "i32.wrap_i64", value);
}

/** For a divisor that is known to be positive. If it is a constant, the engine multiplies instead. */
export function divideSafely(operator: Operator, type: Type, operands: readonly Code[]): Code {
  return op(`${scalarType(type)}.${operator}${sign(type)}`, operands);
}

/** The instructions trap on a divisor of 0, and signed division may on -1, so those get 1 instead. */
function divide(operator: "div" | "rem", type: Type, a: Code, b: Code): Code {
  const t = scalarType(type);
  const name = `${t}.${operator}${sign(type)}`;
  const one = constant(t, 1);
  if (operator === "rem" || type === "u32") return op(name, a, select(op(`${t}.eqz`, b), one, b));
  const risky = op(`${t}.le_u`, op(`${t}.add`, b, one), one);
  return op(name, select(risky, op(`${t}.sub`, constant(t, 0), a), a), select(risky, one, b));
}

/** `type` is that of the last operand. An operand may be repeated, so it must be cheap and have no effect. */
export function scalarOperator(operator: Operator, type: Type, result: Type, operands: readonly Code[]): Code {
  const [a, b, c] = operands as [Code, Code, Code];
  const t = scalarType(type);
  const real = isReal(type);
  const less = (x: Code, y: Code): Code => op(`${t}.lt${sign(type)}`, x, y);
  const zero = constant(t, 0);
  switch (operator) {
    case "neg":
      return real ? op(`${t}.neg`, a) : op(`${t}.sub`, zero, a);
    case "abs":
      return real ? op(`${t}.abs`, a) : select(less(a, zero), op(`${t}.sub`, zero, a), a);
    case "div":
    case "rem":
      return real ? op(`${t}.div`, a, b) : divide(operator, type, a, b);
    case "min":
      return real ? op(`${t}.min`, a, b) : select(less(a, b), a, b);
    case "max":
      return real ? op(`${t}.max`, a, b) : select(less(a, b), b, a);
    case "not":
      return type === "bool" ? op("i32.eqz", a) : op(`${t}.xor`, a, constant(t, -1));
    case "shr":
    case "lt":
    case "le":
      return op(`${t}.${operator}${sign(type)}`, a, b);
    case "mulHigh": {
      const product = op("i64.mul", convert("u32", "i64", a), convert("u32", "i64", b));
      return op("i32.wrap_i64", op("i64.shr_u", product, constant("i64", 32)));
    }
    case "select":
      return select(a, b, c);
    case "convert":
      return convert(type, result, a);
    case "bitcast":
      return scalarType(result) === t ? a : op(`${scalarType(result)}.reinterpret_${t}`, a);
    case "mulAdd":
      return op(`${t}.add`, op(`${t}.mul`, a, b), c);
    default:
      return op(`${t}.${operator}`, ...operands);
  }
}

/** A `bool` as a lane of a mask. */
export function allBits(flag: Code): Code {
  return op("i32.sub", i32(0), flag);
}
