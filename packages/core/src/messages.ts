/** A short description of a value that was refused. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) {
    const isBrief = value.length <= 4 && value.every((item) => typeof item !== "object");
    return isBrief ? `[${value.map(describeValue).join(", ")}]` : `an Array of length ${value.length}`;
  }
  const className: unknown = value.constructor?.name;
  return withArticle(typeof className === "string" && className !== "Object" ? className : "object");
}

export function withArticle(noun: string): string {
  return `${/^[AEIOaeio]/.test(noun) ? "an" : "a"} ${noun}`;
}

export function messageOf(error: unknown): string {
  const message = (error as Error | undefined)?.message;
  if (typeof message === "string") return message;
  return typeof error === "string" ? error : describeValue(error);
}

/** Ends a message with a full stop, so that another sentence can follow it. */
export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** "a, b or c" */
export function alternatives(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}

/** A kernel's name in a sentence. One with no name of its own goes by its place, as in kernel "app.ts:5". */
export function labelOf({ name }: { readonly name: string }): string {
  return /^[\w$]+$/.test(name) ? name : `kernel "${name}"`;
}

export function listed(names: readonly string[]): string {
  return names.length === 0 ? "none" : names.join(", ");
}
