/** Prints decoded instructions in LLVM's syntax, to hold the decoder against llvm-objdump. */
import { readCodeObject } from "@offload-ts/backend-gcn/driver";
import { expect } from "vitest";
import { decode } from "../../src/isa/decode.ts";
import { FAMILIES } from "../../src/isa/families.ts";
import { AGPR, LITERAL, VGPR } from "../../src/isa/instruction.ts";
import { accessName, operationName } from "../../src/isa/names.ts";
import { OPERATIONS } from "../../src/semantics/index.ts";
import { isHalf, isWide } from "../../src/semantics/operation.ts";
import { disassemble } from "./toolchain.ts";

const REALS = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
const NAMED = { 124: "m0", 125: "null", 235: "src_shared_base", 237: "src_private_base", 253: "src_scc" };
const PARTS = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const DPP_NAMES = { 320: "row_mirror", 321: "row_half_mirror", 322: "row_bcast:15", 323: "row_bcast:31" };
const DPP_WAVE = { 304: "wave_shl:1", 308: "wave_rol:1", 312: "wave_shr:1", 316: "wave_ror:1" };
const DPP_COUNTED = { 16: "row_shl", 17: "row_shr", 18: "row_ror", 21: "row_share", 22: "row_xmask" };

/** Their immediates are printed as words of their own, or mean nothing here, so only the mnemonic and the size are compared. */
const SYMBOLIC =
  /^s_(wait|delay_alu|sendmsg|[gs]etreg|set_gpr_idx_on|version|endpgm|wakeup|icache_inv|singleuse|(buffer_)?prefetch)|^ds_swizzle|^v_nop/;

function operand(code, words, literal) {
  const range = (file, first) => (words === 1 ? file + first : `${file}[${first}:${first + words - 1}]`);
  if (code >= VGPR) return code >= AGPR ? range("a", code - AGPR) : range("v", code - VGPR);
  if (code === LITERAL) return String(literal);
  if (NAMED[code]) return NAMED[code];
  const pair = { 106: "vcc", 126: "exec" }[code & ~1];
  if (pair) return words === 2 ? pair : `${pair}_${code & 1 ? "hi" : "lo"}`;
  if (code < 128) return range("s", code);
  return code <= 192 ? String(code - 128) : code <= 208 ? String(192 - code) : REALS[code - 240];
}

const wordsOf = (type) => (isWide(type) ? 2 : 1);
const bitList = (bits, count) => `[${Array.from({ length: count }, (_, index) => (bits >> index) & 1)}]`;

function scalarOperands({ name, target, sources, literal, immediate }) {
  const operation = OPERATIONS.get(operationName(name));
  if (sources.length === 0) return /^s_(barrier|code_end|set_gpr_idx_off)$/.test(name) ? [] : [immediate & 0xffff];
  const words = name.endsWith("64") ? 2 : 1;
  const targetText = operand(target, operation ? wordsOf(operation.result) : words);
  if (/^s_((c?mov|cmp|add|mul)k|call)_/.test(name)) return [targetText, literal & 0xffff];
  const texts = sources.map((source, index) =>
    operand(source, operation ? wordsOf(operation.operands[index]) : words, literal),
  );
  if (name === "s_getpc_b64") return [targetText];
  if (/^s_(barrier_signal|sleep_var)/.test(name)) return texts;
  return operation?.result === "bit" || /^s_set(pc|_gpr)/.test(name) ? texts : [targetText, ...texts];
}

/** The operands that the syntax shows. */
function signatureOf(name) {
  const plain = operationName(name)
    .replace(/^v_fma_mix.*/, "v_fma_f32")
    .replace(/_iu[48]$/, "$&/0");
  if (plain === "v_pk_mov_b32") return { result: "u64", operands: ["u64", "u64"] };
  const operation = OPERATIONS.get(plain.replace("v_pk_", "v_"));
  if (operation === undefined) {
    const count = /^v_(read|write)lane/.test(name) ? 2 : /^v_permlanex?16/.test(name) ? 3 : 1;
    return { result: "i32", operands: Array(count).fill("i32") };
  }
  const widen = (type) => (/^v_pk_.*32$/.test(plain) ? "u64" : type);
  const operands = operation.operands.filter((type) => type !== "lane").map(widen);
  if (
    operation.accumulates ||
    name.startsWith("v_bitop3") ||
    name.startsWith("v_div_fmas") ||
    name.startsWith("v_dual_cndmask")
  )
    operands.pop();
  return { result: widen(operation.result), operands, flag: operation.flag };
}

function dppModifiers({ eightLanes, control, rowMask, bankMask, zeroFill, fetchInactive }) {
  const fetch = fetchInactive ? ["fi:1"] : [];
  const fields = (count, bits) =>
    `[${Array.from({ length: count }, (_, index) => (control >> (bits * index)) % 2 ** bits)}]`;
  if (eightLanes) return [`dpp8:${fields(8, 3)}`, ...fetch];
  const named = DPP_NAMES[control] ?? DPP_WAVE[control] ?? `${DPP_COUNTED[control >> 4]}:${control & 15}`;
  const move = control < 256 ? `quad_perm:${fields(4, 2)}` : named;
  return [move, `row_mask:${rowMask}`, `bank_mask:${bankMask}`, ...(zeroFill ? ["bound_ctrl:1"] : []), ...fetch];
}

function vectorModifiers(instruction, { result, operands }) {
  const { name, form, selectHigh, upperSelectHigh, negate, upperNegate, clamp, scale, sdwa, dpp } = instruction;
  const count = Math.min(operands.filter((type) => type !== "bit").length, 3);
  const all = 2 ** count - 1;
  const list = [];
  if (form === "packed") {
    const mixed = name.includes("_mix");
    if (selectHigh & all) list.push(`op_sel:${bitList(selectHigh, count)}`);
    if ((upperSelectHigh & all) !== (mixed ? 0 : all)) list.push(`op_sel_hi:${bitList(upperSelectHigh, count)}`);
    if (negate && !mixed) list.push(`neg_lo:${bitList(negate, count)}`);
    if (upperNegate && !mixed) list.push(`neg_hi:${bitList(upperNegate, count)}`);
  } else if (selectHigh) {
    const withTarget = bitList((selectHigh & all) | ((selectHigh >> 3) << count), count + 1);
    list.push(`op_sel:${name.startsWith("v_permlane") ? bitList(selectHigh, 2) : withTarget}`);
  }
  if (name.startsWith("v_bitop3") && instruction.literal) list.unshift(`bitop3:${instruction.literal}`);
  if (clamp) list.push("clamp");
  if (scale !== 1) list.push(scale === 0.5 ? "div:2" : `mul:${scale}`);
  if (sdwa && result !== "bit") {
    list.push(`dst_sel:${PARTS[sdwa.targetPart]}`, `dst_unused:UNUSED_${["PAD", "SEXT", "PRESERVE"][sdwa.unused]}`);
  }
  if (sdwa) list.push(...sdwa.sourceParts.slice(0, count).map((part, index) => `src${index}_sel:${PARTS[part]}`));
  return dpp ? [...list, ...dppModifiers(dpp)] : list;
}

function vectorOperands(instruction, family, width) {
  const { name, form, target, maskTarget, sources, literal, sdwa } = instruction;
  const signature = signatureOf(name);
  const mixed = name.includes("_mix");
  const texts = signature.operands.map((type, index) => {
    const narrow = isHalf(type) && form !== "packed" && (literal << 16) >> 16 < -16;
    let text = operand(
      sources[index],
      type === "bit" ? width / 32 : wordsOf(type),
      narrow ? literal & 0xffff : literal,
    );
    if (((mixed ? instruction.upperNegate : instruction.absolute) >> index) & 1) text = `|${text}|`;
    if ((form !== "packed" || mixed) && (instruction.negate >> index) & 1)
      text = /^[-\d]/.test(text) ? `neg(${text})` : `-${text}`;
    return sdwa && (sdwa.signExtend >> index) & 1 ? `sext(${text})` : text;
  });
  const writesMask =
    signature.flag || (signature.result === "bit" && !(name.startsWith("v_cmpx") && family.generation > 9));
  return [
    ...(signature.result === "bit" ? [] : [operand(target, wordsOf(signature.result))]),
    ...(writesMask ? [operand(maskTarget, width / 32)] : []),
    ...texts,
    ...vectorModifiers(instruction, signature),
  ];
}

function memoryOperands(instruction) {
  const { space, target, data, otherData, address, base, scalarOffset, offset, returns } = instruction;
  const name = accessName(instruction.name);
  const size = /\d+$/.exec(name);
  if (name.startsWith("mem")) return [operand(target, 2)];
  if (size === null || /^(gl|inv|wb)/.test(name)) return [];
  const words = Math.ceil(Number(size[0]) / 32);
  const [loads, stores, paired, compares] = [/^load/, /^store/, /_2addr/, /^cmp/].map((pattern) => pattern.test(name));
  const shown = (label, value) => (value === 0 ? [] : [`${label}:${value}`]);
  if (space === "scalar") {
    const added = scalarOffset === undefined ? [offset] : [operand(scalarOffset, 1), ...shown("offset", offset)];
    return [operand(target, words), operand(base, 2), ...added];
  }
  const results =
    loads || (returns && !stores) || name.includes("permute") ? [operand(target, words * (paired ? 2 : 1))] : [];
  if (space === "ds") {
    const values = loads ? [] : paired || compares || name.startsWith("mskor") ? [data, otherData] : [data];
    const offsets = paired
      ? [...shown("offset0", offset & 255), ...shown("offset1", offset >> 8)]
      : shown("offset", offset);
    return [...results, operand(address, 1), ...values.map((value) => operand(value, words)), ...offsets];
  }
  const values = loads ? [] : [operand(data, words * (compares ? 2 : 1))];
  const orOff = (code, count) => (code === undefined ? "off" : operand(code, count));
  const tail = [...shown("offset", offset), ...(returns ? ["glc"] : [])];
  if (space === "buffer") {
    const offen = address === undefined ? [] : ["offen"];
    return [values[0] ?? results[0], orOff(address, 1), operand(base, 4), operand(scalarOffset, 1), ...offen, ...tail];
  }
  const bases = space === "flat" ? [] : [orOff(base, space === "global" ? 2 : 1)];
  return [...results, orOff(address, space === "scratch" || base !== undefined ? 1 : 2), ...values, ...bases, ...tail];
}

function print(instruction, family, width) {
  const { kind, name } = instruction;
  if (kind === "dual") return instruction.halves.map((half) => print(half, family, width)).join(" :: ");
  if (kind === "unknown" || SYMBOLIC.test(name)) return name;
  const printer = { scalar: scalarOperands, vector: vectorOperands, memory: memoryOperands }[kind];
  return [name, ...printer(instruction, family, width)].join(" ");
}

/** Without punctuation, the encoding's suffix and hints for caches, and with every whole number unsigned and decimal. */
function plainly(text) {
  if (SYMBOLIC.test(text)) return text.split(/ |_e64/)[0];
  return text
    .replace(/v(\d+)\.h/g, (_, index) => `v${Number(index) + (/_e32|^v_\w+_dpp/.test(text) ? 128 : 0)}`)
    .replace(/(_e32|_e64)?(_sdwa|_dpp)?( |$)/, "$3")
    .replace(/, /g, " ")
    .replace(/lit\((\w+)\)/g, "$1")
    .replace(/^((?:buffer_(?:inv|wbl2)|s_load).*?)( (sc0|glc))/, "$1")
    .replace(/ (sc0|th:TH_ATOMIC_\w*RETURN)\b/, " glc")
    .replace(/ (th|scope):\w+/g, "")
    .replace(/ (slc|dlc|nt|sc1)\b/g, "")
    .replace(/^(s_load\S+ \S+ \S+) null/, "$1 0")
    .replace(/ offset:0x0$/, "")
    .replace(/ttmp(\d+)/g, (_, index) => `s${108 + Number(index)}`)
    .replace(
      /(flat_scratch|xnack_mask)_(lo|hi)/,
      (_, pair, half) => `s${(pair[0] === "f" ? 102 : 104) + +(half === "hi")}`,
    )
    .replace(/(v\d+)\.l/g, "$1")
    .replace(/0\.15915494\d+/g, "0.15915494")
    .replace("row_newbcast", "row_share")
    .replace(/(?<=[ :(|])(-?)(0x[0-9a-f]+|\d+)(?=[ )|]|$)/g, (_, sign, digits) =>
      Number(BigInt.asUintN(32, BigInt(digits) * (sign ? -1n : 1n))),
    );
}

/** Both readings of an instruction, if they differ. */
export function difference(instruction, { text, bytes }, family, width) {
  const ours = `${plainly(print(instruction, family, width))} (${instruction.bytes} bytes)`;
  const theirs = `${plainly(text)} (${bytes} bytes)`;
  return ours === theirs ? undefined : `${ours} is ${theirs}`;
}

/** Fails if the two disagree on the text or the size of any instruction in a code object. */
export function expectAgreement(image, target, width) {
  const family = FAMILIES[target];
  const segment = readCodeObject(image).segments.find(({ flags }) => flags & 1);
  const code = new DataView(segment.data.buffer, segment.data.byteOffset, segment.data.length);
  const listing = disassemble(image, width);
  if (listing.length === 0) throw new Error("llvm-objdump listed no instructions");
  const differences = new Map();
  for (const listed of listing) {
    const instruction = decode(family, code, listed.address - segment.address);
    const wrong = difference(instruction, listed, family, width);
    if (wrong) differences.set(instruction.name, wrong);
  }
  expect(differences.size, [...differences.values()].join("\n")).toBe(0);
}
