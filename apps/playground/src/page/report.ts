/** What a run puts on the page: the picture, the times, what was printed, and a failure. */
import type { Failure, Reply, Timing } from "../messages.ts";
import { byId, show } from "./dom.ts";

const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${THREE_DIGITS.format(milliseconds / 1000)}\u00a0s`;
  return milliseconds < 0.1 ? "under 0.1 ms" : `${THREE_DIGITS.format(milliseconds)}\u00a0ms`;
}

function figure(id: string, value: string, detail = ""): void {
  byId(id).textContent = value;
  byId(`${id}-detail`).textContent = detail;
}

function bestOf({ runs }: Timing): string {
  return runs === 1 ? "one run" : `best of ${runs}`;
}

/** The report of one run. Making it clears the one before, but for its picture, which dims. */
export class Report {
  readonly #canvas = byId<HTMLCanvasElement>("picture");
  #firstRun = "";
  #device: Timing | undefined;

  constructor(deviceLabel: string) {
    this.#canvas.classList.add("stale");
    byId("device-label").textContent = deviceLabel;
    byId("failure").hidden = true;
    byId("figures").hidden = false;
    for (const id of ["device-time", "plain-time", "ratio"]) figure(id, "–");
    for (const id of ["note", "log", "hardware"]) show(id, "");
  }

  add(reply: Reply): void {
    switch (reply.type) {
      case "picture":
        this.#paint(reply.image);
        this.#firstRun = duration(reply.milliseconds);
        figure("device-time", this.#firstRun, "with compiling");
        show("hardware", reply.device);
        break;
      case "timed":
        this.#device = reply.timing;
        figure(
          "device-time",
          duration(reply.timing.bestMilliseconds),
          `${bestOf(reply.timing)}; first\u00a0${this.#firstRun}`,
        );
        break;
      case "compared":
        this.#compare(reply.timing, reply.differingPixels);
        break;
      case "note":
        this.#note(reply.text);
        break;
      case "log":
        byId("log").hidden = false;
        byId("log").append(`${reply.text}\n`);
        break;
      case "failed":
        this.#fail(reply.failure);
        break;
    }
  }

  #note(text: string): void {
    show("note", `${byId("note").textContent} ${text}`.trim());
  }

  #paint(image: ImageData): void {
    Object.assign(this.#canvas, { width: image.width, height: image.height });
    this.#canvas.getContext("2d")!.putImageData(image, 0, 0);
    this.#canvas.classList.remove("stale");
  }

  #compare(plain: Timing, differingPixels: number): void {
    figure("plain-time", duration(plain.bestMilliseconds), bestOf(plain));
    const share = (100 * differingPixels) / (this.#canvas.width * this.#canvas.height);
    const agreement = share === 0 ? "the same picture" : `${Number(share.toPrecision(2))}% of pixels differ`;
    if (share > 0) this.#note("Kernels round to 32 bits and JavaScript to 64, which can change pixels.");
    // A browser's clock is coarse enough to give 0.
    const ratio = plain.bestMilliseconds / (this.#device?.bestMilliseconds ?? 0);
    figure("ratio", Number.isFinite(ratio) && ratio > 0 ? `${Number(ratio.toPrecision(2))}×` : "–", agreement);
  }

  #fail({ kind, message, places: [place] }: Failure): void {
    byId("failure").hidden = false;
    byId("figures").hidden = true;
    show("failure-kind", kind);
    show("failure-line", place ? `Line ${place.line}` : "");
    show("failure-message", message);
  }
}
