/** Code that hardware would not run, or that the simulator does not. The message says what it is. */
export class IllegalInstruction extends Error {}

export function refuse(what: string): never {
  throw new IllegalInstruction(`The simulator does not run ${what}`);
}
