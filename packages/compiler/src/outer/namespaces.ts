/**
 * A bundler that joins modules turns `m.f` into a plain `f`, and `m` into an object. So a list that holds `m` must
 * lead from that name to the member.
 */

/** The namespace objects of esbuild, Rolldown and webpack have only getters, and Rollup's are frozen. */
export function isBundledNamespace(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value) || ArrayBuffer.isView(value)) return false;
  if (Object.getPrototypeOf(value) === null && Object.isFrozen(value)) return true;
  const keys = Object.keys(value);
  return keys.length > 0 && keys.every((key) => Object.getOwnPropertyDescriptor(value, key)!.get);
}

function variableBehind(namespace: Record<string, unknown>, key: string): string | undefined {
  const { get, value } = Object.getOwnPropertyDescriptor(namespace, key)!;
  if (!get) return typeof value === "function" ? value.name : key;
  const text = Function.prototype.toString.call(get).replace(/\/\*.*?\*\//g, "");
  return /(?:=>|\breturn\b)[\s(]*([\w$]+)[\s);}]*$/.exec(text)?.[1];
}

/**
 * The member that the variable `name` holds. The variable must still be called after it, but for a number that avoids
 * a clash: a minifier's names differ from chunk to chunk, so a match of those could be chance.
 */
export function memberBehind(namespace: Record<string, unknown>, name: string): string | undefined {
  const isNamedAfter = (key: string): boolean => name.startsWith(key) && /^[$_]?\d*$/.test(name.slice(key.length));
  return Object.keys(namespace).find((key) => isNamedAfter(key) && variableBehind(namespace, key) === name);
}
