/** The service behind `printf` and `assert`. */
import { formatC } from "@offload-ts/formats/printf";

/** A slot's first word: two flags, how many words follow it, and the message that they belong to. */
const DESCRIPTOR = { begins: 1n, ends: 2n, lengthShift: 5n, lengthMask: 7n, idShift: 8n } as const;
/** In a message's first word. */
const TO_STANDARD_ERROR = 1n;

export type Print = (line: string) => void;

/** A format and its arguments. A number takes one word, and a string is padded to whole words. */
function format(words: BigUint64Array): string {
  const [bytes, reals] = [new Uint8Array(words.buffer), new Float64Array(words.buffer)];
  let next = 0;
  function string(): string {
    const rest = bytes.subarray(8 * next);
    const text = rest.includes(0) ? rest.subarray(0, rest.indexOf(0)) : rest;
    next += Math.floor(text.length / 8) + 1;
    return new TextDecoder().decode(text);
  }
  return formatC(string(), { integer: () => words[next++] ?? 0n, real: () => reals[next++] ?? 0, string });
}

/** Passes text on a line at a time. */
class LineBuffer {
  /** What follows the last newline. */
  rest = "";
  readonly #print: Print;

  constructor(print: Print) {
    this.#print = print;
  }

  write(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop()!;
    for (const line of lines) this.#print(line);
  }
}

export class Printer {
  /** The first line of standard error since the device was idle. A failed `assert` writes one, and then traps. */
  firstError: string | undefined;
  /** By id: those that have begun and not ended. */
  readonly #messages = new Map<bigint, bigint[]>();
  readonly #output: LineBuffer;
  readonly #errors: LineBuffer;
  #lastId = 0n;

  /** `onOutput` takes the place of the console. */
  constructor(onOutput: Print | undefined) {
    this.#output = new LineBuffer((line) => (onOutput ?? console.log)(line));
    this.#errors = new LineBuffer((line) => {
      this.firstError ??= line;
      (onOutput ?? console.error)(line);
    });
  }

  /** Takes the next part of a message. It answers with the descriptor for the part after, or with what `printf` returns. */
  serve(slot: BigUint64Array): void {
    const descriptor = slot[0]!;
    const begins = (descriptor & DESCRIPTOR.begins) !== 0n;
    const id = begins ? ++this.#lastId : descriptor >> DESCRIPTOR.idShift;
    const words = begins ? [] : this.#messages.get(id);
    if (words === undefined) throw new Error("it continues a message that was not begun");
    words.push(...slot.subarray(1, 1 + Number((descriptor >> DESCRIPTOR.lengthShift) & DESCRIPTOR.lengthMask)));
    if ((descriptor & DESCRIPTOR.ends) === 0n) {
      this.#messages.set(id, words);
      slot[0] = id << DESCRIPTOR.idShift;
      return;
    }
    this.#messages.delete(id);
    const [control = 0n, ...content] = words;
    const text = format(BigUint64Array.from(content));
    (control & TO_STANDARD_ERROR ? this.#errors : this.#output).write(text);
    slot[0] = BigInt(new TextEncoder().encode(text).length);
  }

  /** Ends any line that has no newline. No kernel is running. */
  flush(): void {
    for (const buffer of [this.#output, this.#errors]) if (buffer.rest !== "") buffer.write("\n");
    this.firstError = undefined;
  }
}
