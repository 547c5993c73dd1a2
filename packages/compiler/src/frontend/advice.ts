/** What to write in place of the parts of JavaScript's library that kernels lack. */
import { isString, type Val } from "./values.ts";

type Advice = readonly (readonly [names: string, advice: string])[];

const CODES = "Pass text as bytes, and compare them with character codes, such as 48 for `0`.";

const GLOBALS: Advice = [
  ["Atomics", "Use the work item's `atomicAdd` and its like."],
  ["parseInt", "Use `Math.trunc`."],
  ["parseFloat", "A number needs no parsing."],
  ["arguments", "Use a rest parameter, as in `(...values) =>`."],
  ["Date performance", "Pass the time as a parameter."],
  ["String", CODES],
  ["process window document JSON", "Work the value out before the launch, and pass it as a parameter."],
  ["crypto", "Use `Math.random`, or pass an array of random numbers."],
];

const OF_ARRAYS: Advice = [
  ["slice buffer byteOffset", "Pass the array and an offset into it."],
  [
    "push pop shift unshift splice",
    "Make it with its greatest length, as in `new Int32Array(32)`, and count what is in use.",
  ],
  ["at", "Write `array[index]`, or `array[array.length - 1]` for the last."],
];

const OF_OTHERS: Advice = [
  ["call apply bind", "Call the function directly; `...` spreads an array of constant length."],
  ["from", "Make the array with a constant length, and fill it in a loop."],
  ["freeze seal", "Leave the call out."],
  ["keys values entries", "Name the fields one by one, or use an array."],
  ["toFixed toPrecision", "Round with `Math.round`, as in `Math.round(x * 100) / 100`."],
];

function find(table: Advice, name: string): string | undefined {
  return table.find(([names]) => names.split(" ").includes(name))?.[1];
}

/** Undefined for a name that listing it would help. */
export function insteadOfGlobal(name: string): string | undefined {
  return find(GLOBALS, name);
}

export function insteadOfArrayMember(name: string): string {
  const exists = name in Float32Array.prototype || name in Array.prototype;
  return find(OF_ARRAYS, name) ?? (exists ? "Write a loop over its elements." : "Check the spelling.");
}

export function insteadOfMember(owner: Val, name: string): string {
  if (isString(owner)) return CODES;
  if (owner.kind === "builtin" && owner.key === "console") return "Use `console.log`, or `throw` to fail the launch.";
  return find(OF_OTHERS, name) ?? "Check the spelling, or write it out with operators and `Math`.";
}
