/** Runs forms of instructions on their edge values, on any device that takes PTX. */
import { kernelFromImages } from "@offload-ts/core";
import { bitsOf, operandsFor } from "./edge-values.ts";
import { FORMS } from "./forms.ts";

const OPERANDS = ["a", "b", "c", "e"];

/** Forms that take the same operands share a kernel. */
export const GROUPS = new Map();
for (const form of FORMS) {
  const key = `${form.operands.join(", ")}${form.approximate ? ", approximate" : ""}`;
  GROUPS.set(key, [...(GROUPS.get(key) ?? []), form]);
}

function declare(name, type) {
  return `.reg .${type === "pred" ? "pred" : `b${bitsOf(type)}`} ${name};`;
}

/** Every value has 8 bytes, and each operand and each form a row of `count` values. */
export function ptxFor(forms, count) {
  const loads = forms[0].operands.map((type, position) => {
    const [name, address] = [OPERANDS[position], `[from+${position * count * 8}]`];
    if (type !== "pred") return `${declare(name, type)} ld.global.b${bitsOf(type)} ${name}, ${address};`;
    return `${declare(name, type)} ld.global.b32 scratch, ${address}; setp.ne.b32 ${name}, scratch, 0;`;
  });
  const steps = forms.map(({ text, result }) => {
    const store =
      result === "pred"
        ? "selp.b32 scratch, 1, 0, d; st.global.b32 [slot], scratch;"
        : `st.global.b${bitsOf(result)} [slot], d;`;
    return `{ ${declare("d", result)} ${text} ${store} } add.u64 slot, slot, ${count * 8};`;
  });
  return `.version 8.1
.target sm_90
.address_size 64
.entry forms(.param .u64 operands, .param .u64 results) {
.reg .b64 from, slot; .reg .b32 scratch, cell; .reg .pred flag; .shared .b64 cells[32];
mov.u32 scratch, %tid.x; mov.u32 cell, cells; mad.lo.u32 cell, scratch, 8, cell;
{ .reg .b32 team; mov.u32 team, %ctaid.x; mad.lo.u32 scratch, team, 32, scratch; }
ld.param.u64 from, [operands]; mad.wide.u32 from, scratch, 8, from;
ld.param.u64 slot, [results]; mad.wide.u32 slot, scratch, 8, slot;
${[...loads, ...steps].join("\n")}
}`;
}

/** Resolves to the operands' rows, and to each form's results. */
export async function runGroup(device, forms) {
  const rows = operandsFor(forms[0].operands, forms[0].approximate);
  const count = rows[0].length;
  const operands = new BigUint64Array(rows.length * count);
  for (const [position, row] of rows.entries()) operands.set(row, position * count);
  const results = new BigUint64Array(forms.length * count);
  const params = { operands: "u32[]", results: "u32[]" };
  const kernel = kernelFromImages({ entry: "forms", params, images: [ptxFor(forms, count)] });
  const args = { operands: new Uint32Array(operands.buffer), results: new Uint32Array(results.buffer) };
  await device.run(kernel, { teams: [count / 32], threads: [32] }, args);
  return { rows, results: forms.map((_, position) => results.slice(position * count, (position + 1) * count)) };
}
