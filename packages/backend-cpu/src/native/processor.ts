import { open } from "node:fs/promises";
import { cpus } from "node:os";

export interface Processor {
  readonly name: string;
  /** Differs wherever `-march=native` might: machines that share a home directory share its cache. */
  readonly identity: string;
}

const IDENTIFYING = /^(vendor_id|cpu family|model|model name|flags|Features|CPU (implementer|part))\s*:/;

/** Reading all of it takes milliseconds where there are many cores. */
async function firstCoreOfLinux(): Promise<string[]> {
  const file = await open("/proc/cpuinfo");
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(8192));
    return buffer.toString("utf8", 0, bytesRead).split("\n\n")[0]!.split("\n");
  } finally {
    await file.close();
  }
}

export async function describeProcessor(): Promise<Processor> {
  const lines = (process.platform === "linux" ? await firstCoreOfLinux() : []).filter((line) => IDENTIFYING.test(line));
  const named = lines.find((line) => line.startsWith("model name"))?.replace(/^[^:]*:/, "");
  const name = (named ?? cpus()[0]?.model ?? process.arch).trim();
  return { name, identity: [process.platform, process.arch, name, ...lines].join("\n") };
}
