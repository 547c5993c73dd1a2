/**
 * A workaround for the V8 of Node 21 and 22. There `buffer.transfer(newLength)` reallocates the backing store in place,
 * and so frees its memory though the addon owns a share of it. Later versions copy; while a launch is running, so does this.
 */
type Transfer = (this: ArrayBuffer, newLength?: number) => ArrayBuffer;

const FIRST_SAFE_V8 = 13;

let isGuarded: boolean | undefined;

/** Says whether transfers are now safe, which they cannot be made where the built-in objects are frozen. */
export function guardTransfers(launchIsRunning: () => boolean): boolean {
  const methods = ArrayBuffer.prototype as ArrayBuffer & Record<string, Transfer | undefined>;
  const apply = (transfer: Transfer, buffer: ArrayBuffer & { resizable?: boolean }, args: [number?]): ArrayBuffer => {
    if (!launchIsRunning() || args[0] === undefined || buffer?.resizable !== false) return transfer.apply(buffer, args);
    const resized = transfer.apply(methods.slice.call(buffer, 0), args);
    transfer.call(buffer, 0);
    return resized;
  };
  isGuarded ??=
    Number.parseInt(process.versions.v8, 10) >= FIRST_SAFE_V8 ||
    ["transfer", "transferToFixedLength"].every(
      (name) => !methods[name] || Reflect.set(methods, name, new Proxy(methods[name], { apply })),
    );
  return isGuarded;
}
