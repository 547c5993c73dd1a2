/**
 * The path or URL of each file on the stack. `import.meta` does not survive a transform to CommonJS, and the text of a
 * stack may have been through source maps.
 */
export function callerFiles(): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = 10;
    Error.prepareStackTrace = (_error, sites) => sites.flatMap((site) => site.getFileName() ?? []);
    const { stack } = new Error();
    return Array.isArray(stack) ? stack : [];
  } catch {
    // The built-in objects are frozen.
    return [];
  } finally {
    Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}
