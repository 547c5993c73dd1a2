import { existsSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

/** How long this thread has been ready to run while others had the cores. Only Linux says. */
const STATISTICS = "/proc/thread-self/schedstat";
const preempted = existsSync(STATISTICS) ? () => readFileSync(STATISTICS, "utf8").split(" ")[1] / 1e6 : () => 0;

/** The longest gap between the ticks of a 1 ms timer, less any time for which the thread was preempted. */
export async function worstStall(work) {
  let [worst, last] = [0, performance.now() - preempted()];
  const timer = setInterval(() => {
    const now = performance.now() - preempted();
    [worst, last] = [Math.max(worst, now - last), now];
  }, 1);
  await work();
  await pause(5);
  clearInterval(timer);
  return worst;
}
