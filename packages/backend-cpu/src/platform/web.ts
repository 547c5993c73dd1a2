/// <reference lib="dom" />
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  threads: globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 0,
  spawn(source, onMessage, onFailure) {
    const script = `const receive = (${source})((message) => postMessage(message));
      onmessage = (event) => receive(event.data);`;
    const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const worker = new Worker(url, { name: "offload-ts" });
    worker.onmessage = onMessage;
    worker.onerror = (event) => onFailure(event.message ?? "the page does not allow workers from blob: addresses");
    return {
      post: (message) => worker.postMessage(message),
      keepAlive: () => undefined,
      terminate() {
        worker.terminate();
        URL.revokeObjectURL(url);
        return undefined;
      },
    };
  },
  // A timer would wait 4 ms, and a whole second in a hidden tab.
  nextTurn: () =>
    new Promise((resolve) => {
      // Test environments that imitate a page, such as jsdom, have no channels.
      if (typeof MessageChannel === "undefined") return void setTimeout(resolve);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        port1.close();
        resolve();
      };
      port2.postMessage(0);
    }),
};
