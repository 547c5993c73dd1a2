// An HTTP service whose requests share one device. POST a JSON list of whole numbers to /steps, and get back how many
// Collatz steps take each to 1:  curl -d '[27, 97]' localhost:8080/steps
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { createRuntime, kernel, OffloadError } from "offload-ts";

const [port = 8080, timeLimit = 2000] = process.argv.slice(2).map(Number);
const MAX_BODY_BYTES = 2 ** 20;

// From 0, this never ends.
const collatz = kernel({ starts: "u32[]", steps: "u32[]" }, ({ starts, steps }, { i }) => {
  if (starts[i]! > 1e9) throw new Error(`${starts[i]} is above a billion`);
  let count = 0;
  for (let value = starts[i]!; value !== 1; count = (count + 1) >>> 0) {
    value = value % 2 === 0 ? Math.floor(value / 2) : 3 * value + 1;
  }
  steps[i] = count;
});

const runtime = await createRuntime();
const device = runtime.device();
await device.prepare(collatz, 2, { starts: new Uint32Array(2), steps: new Uint32Array(2) });

async function readStarts(request: IncomingMessage): Promise<Uint32Array> {
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) {
    if (text.length <= MAX_BODY_BYTES) text += chunk;
  }
  if (text.length > MAX_BODY_BYTES) throw new SyntaxError(`The body may have at most ${MAX_BODY_BYTES} bytes.`);
  const list: unknown = JSON.parse(text);
  if (Array.isArray(list) && list.every((value) => value === value >>> 0)) return Uint32Array.from(list);
  throw new SyntaxError("The body must be a list of whole numbers.");
}

/** A queue of its own keeps this request from waiting in line behind another's slow one. */
async function countSteps(starts: Uint32Array, signal: AbortSignal): Promise<number[]> {
  const steps = new Uint32Array(starts.length);
  await device.queue().run(collatz, starts.length, { starts, steps }, { signal });
  return [...steps];
}

function statusOf(error: unknown, signal: AbortSignal): number {
  if (signal.aborted) return 504;
  const isRefusal = error instanceof OffloadError && (error.code === "THROWN" || error.code === "OVERFLOW");
  return isRefusal || error instanceof SyntaxError ? 400 : 500;
}

const server = createServer(async (request, response) => {
  const answer = (status: number, body: unknown): void => {
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  };
  if (request.method !== "POST" || request.url !== "/steps") return answer(404, { error: "POST to /steps." });
  // The kernel stops when the time is up, or when the client hangs up.
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new Error(`It took more than ${timeLimit} ms.`)), timeLimit);
  response.on("close", () => controller.abort());
  try {
    answer(200, await countSteps(await readStarts(request), controller.signal));
  } catch (error) {
    answer(statusOf(error, controller.signal), { error: (error as Error).message.split("\n")[0] });
  } finally {
    clearTimeout(timer);
  }
});

server.listen(port, "127.0.0.1", () => {
  console.log(`Listening on port ${(server.address() as AddressInfo).port}, with ${device.id}`);
});
process.once("SIGTERM", () => server.close(() => runtime.close()));
