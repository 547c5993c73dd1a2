/**
 * Makes each kernel once, when it is first needed, so that importing the package does nothing. The arguments must be
 * plain data.
 */
export function memoised<Args extends readonly unknown[], Made>(
  make: (...args: Args) => Made,
): (...args: Args) => Made {
  const made = new Map<string, Made>();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!made.has(key)) made.set(key, make(...args));
    return made.get(key)!;
  };
}
