import { closeSync, openSync, readSync } from "node:fs";
import { cpus } from "node:os";

export interface Processor {
  readonly name: string;
  /** Differs wherever `-march=native` might: machines that share a home directory share its cache. */
  readonly identity: string;
}

const IDENTIFYING = /^(vendor_id|cpu family|model|model name|flags|Features|CPU (implementer|part))\s*:/;

/** Reading all of it takes milliseconds where there are many cores. */
function firstCoreOfLinux(): string[] {
  const file = openSync("/proc/cpuinfo", "r");
  try {
    const start = Buffer.alloc(8192);
    return start.toString("utf8", 0, readSync(file, start)).split("\n\n")[0]!.split("\n");
  } finally {
    closeSync(file);
  }
}

export function describeProcessor(): Processor {
  const lines = process.platform === "linux" ? firstCoreOfLinux().filter((line) => IDENTIFYING.test(line)) : [];
  const named = lines.find((line) => line.startsWith("model name"))?.replace(/^[^:]*:/, "");
  const name = (named ?? cpus()[0]?.model ?? process.arch).trim();
  return { name, identity: [process.platform, process.arch, name, ...lines].join("\n") };
}
