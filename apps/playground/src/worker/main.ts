/** The worker answers one request. The page then ends it, and with it all that the user's code left behind. */
import type { Reply, Request } from "../messages.ts";
import { survey } from "./devices.ts";

function send(reply: Reply): void {
  postMessage(reply);
}

addEventListener("message", async ({ data: request }: MessageEvent<Request>) => {
  try {
    if (request.type === "survey") send({ type: "survey", survey: await survey() });
    else await (await import("./run.ts")).run(request, send);
  } catch (error) {
    send({ type: "failed", failure: { kind: "Error", message: String(error), places: [] } });
  }
});
