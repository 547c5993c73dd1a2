/** What to write in place of the parts of JavaScript's library that kernels lack. */
import { isString, type Val } from "./values.ts";

type Advice = readonly (readonly [names: string, advice: string])[];

const CODES = "Pass text as bytes, and compare them with character codes, such as 48 for `0`.";

const INSTEAD_OF_LOWERED_PRIVATE =
  "Your build tool has turned private fields into a `WeakMap`. Set its target to ES2022 or later, or use ordinary fields.";

const GLOBALS: Advice = [
  ["Atomics", "Use the work item's `atomicAdd` and its like."],
  ["arguments", "In an arrow function, use a rest parameter, as in `(...values) =>`."],
  ["Error TypeError RangeError", 'It can only throw one, as in `throw new Error("text")`.'],
  ["Symbol", "Use a method with an ordinary name."],
  ["Date performance", "Pass the time as a parameter."],
  ["String", CODES],
  ["process window document JSON", "Work the value out before the launch, and pass it as a parameter."],
  ["crypto", "Use `Math.random`, or pass an array of random numbers."],
];

const CLASSES: Advice = [
  ["Map Set WeakMap WeakSet", "Use a typed array that the key indexes, or search one with `indexOf`."],
  ["Error TypeError RangeError", 'Throw it where it is made, as in `throw new Error("text")`.'],
  ["Date", "Pass the time as a parameter."],
  ["RegExp String TextEncoder TextDecoder", CODES],
  [
    "Promise Proxy Function SharedArrayBuffer",
    "It can make arrays of constant length, objects and instances of your own classes.",
  ],
];

const OF_ARRAYS: Advice = [
  ["byteOffset", "Pass the offset as a parameter, or use `subarray`."],
  [
    "push pop shift unshift splice toSpliced",
    "Make it with its greatest length, as in `new Int32Array(32)`, and count what is in use.",
  ],
  ["filter", "Test each element inside `forEach`, `reduce` or a loop."],
  ["set subarray copyWithin", "Use a typed array, such as a `Float32Array`."],
  ["concat flat flatMap", "Spread the parts, as in `[...first, ...second]`."],
  ["with", "Copy it with `slice`, and assign the element."],
  ["join toString", "`console.log` prints an array of constant length."],
];

const OF_OTHERS: Advice = [
  ["bind", "Wrap the call in an arrow function."],
  ["create setPrototypeOf defineProperties", "Use a class."],
  ["hasOwn", "Use `in`."],
  ["freeze seal", "Leave the call out."],
  ["toFixed toPrecision", "Round with `Math.round`, as in `Math.round(x * 100) / 100`."],
  ["toString", "A kernel can only print or throw text; take a number's digits with `%` and `Math.floor`."],
];

function find(table: Advice, name: string): string | undefined {
  return table.find(([names]) => names.split(" ").includes(name))?.[1];
}

/** Undefined for a name that listing it would help. */
export function insteadOfGlobal(name: string): string | undefined {
  if (/^_+(private[A-Z]|class_?[pP]rivate)/.test(name)) return INSTEAD_OF_LOWERED_PRIVATE;
  return find(GLOBALS, name);
}

/** Undefined for a name that is no class of JavaScript's own. */
export function insteadOfClass(name: string): string | undefined {
  return find(CLASSES, name);
}

export function insteadOfArrayMember(name: string): string {
  if (name === "constructor") return "Name the class, as in `new Float32Array(3)`.";
  const exists = name in Float32Array.prototype || name in Array.prototype;
  return find(OF_ARRAYS, name) ?? (exists ? "Write a loop over its elements." : "Check the spelling.");
}

export function insteadOfMember(owner: Val, name: string): string {
  if (isString(owner)) return CODES;
  if (owner.kind === "builtin" && owner.key === "console") return "Use `console.log`, or `throw` to fail the launch.";
  return find(OF_OTHERS, name) ?? "Check the spelling, or write it out with operators and `Math`.";
}
