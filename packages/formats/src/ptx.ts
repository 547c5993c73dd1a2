import type { Label } from "./reader.ts";

/** PTX begins with `.version` and `.target`, among comments. */
export function readPtx(text: string): Label | undefined {
  const token = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|([\w.]+|\S)/g;
  const words: string[] = [];
  for (let match = token.exec(text); match !== null && words.length < 8; match = token.exec(text)) {
    if (match[1] !== undefined) words.push(match[1]);
  }
  if (words[0] !== ".version") return undefined;
  const target = words.find((word) => /^sm_\d+[a-z]?$/.test(word));
  return target === undefined ? { format: "ptx" } : { format: "ptx", target };
}
