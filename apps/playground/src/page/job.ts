import type { Reply, Request } from "../messages.ts";

const LAST_REPLIES: readonly Reply["type"][] = ["survey", "done", "failed"];

/** Gives a request to a worker of its own. The result stops it, even in an endless loop. */
export function startJob(request: Request, onReply: (reply: Reply) => void): () => void {
  const worker = new Worker(new URL("../worker/main.ts", import.meta.url), { type: "module" });
  const stop = (): void => {
    worker.onmessage = worker.onerror = null;
    worker.terminate();
  };
  const receive = (reply: Reply): void => {
    if (LAST_REPLIES.includes(reply.type)) stop();
    onReply(reply);
  };
  worker.onmessage = ({ data }: MessageEvent<Reply>) => receive(data);
  worker.onerror = ({ message = "The worker could not be loaded. Serve the page over http or https." }) =>
    receive({ type: "failed", failure: { kind: "Error", message, places: [] } });
  worker.postMessage(request);
  return stop;
}
