/** Joins the controls, the editor and the output. */
import type { DeviceName, Place, Reply, Survey } from "../messages.ts";
import { byId } from "./dom.ts";
import { Editor } from "./editor.ts";
import { startJob } from "./job.ts";
import { Listings } from "./listings.ts";
import { Report } from "./report.ts";
import { draftOf, keepDraft, SAMPLES } from "./samples.ts";

/** The simulator is thousands of times slower than a GPU, so choosing it chooses a small picture too. */
const SIMULATOR_SIZE = "128";

const sample = byId<HTMLSelectElement>("sample");
const size = byId<HTMLSelectElement>("size");
const stopButton = byId<HTMLButtonElement>("stop");
const listings = new Listings();
const editor = new Editor(byId("editor"), (text) => {
  keepDraft(sample.value, text);
  byId("reset").hidden = !isEdited();
});

let stopJob: (() => void) | undefined;
let failedAt: Place | undefined;
let sizeBeforeSimulator: string | undefined;

function isEdited(): boolean {
  return editor.text !== SAMPLES.get(sample.value);
}

function chosenDevice(): HTMLInputElement {
  return byId("devices").querySelector(":checked")!;
}

function setStatus(state: "idle" | "running" | "done" | "failed", text: string): void {
  byId("status").dataset.state = state;
  byId("status").textContent = text;
  stopButton.disabled = state !== "running";
}

function run(): void {
  stopJob?.();
  const device = chosenDevice();
  const source = editor.text;
  const report = new Report(device.parentElement!.textContent.trim());
  editor.mark();
  listings.set([]);
  setStatus("running", "Running");
  const choices = { device: device.value as DeviceName, size: Number(size.value), isEdited: isEdited() };
  stopJob = startJob({ type: "run", source, ...choices }, (reply) => {
    report.add(reply);
    follow(reply, source);
  });
}

function follow(reply: Reply, source: string): void {
  if (reply.type === "status") setStatus("running", reply.text);
  else if (reply.type === "listings") listings.set(reply.listings);
  else if (reply.type === "done") setStatus("done", "Done");
  else if (reply.type === "failed") {
    setStatus("failed", "Failed");
    failedAt = reply.failure.places[0];
    if (editor.text === source) editor.mark(reply.failure);
  }
}

/** A draft waits for Run: it may be the endless loop that made the user reload the page. */
function runUnlessEdited(): void {
  stopJob?.();
  if (!isEdited()) run();
  else setStatus("idle", "Your edits are back. Press Run.");
}

function openSample(): void {
  editor.open(draftOf(sample.value));
  byId("reset").hidden = !isEdited();
}

function offerDevices({ preferred, missing }: Survey): void {
  for (const input of byId("devices").querySelectorAll("input")) {
    const reason = missing[input.value as DeviceName];
    input.disabled = reason !== undefined;
    input.parentElement!.title = reason ?? "";
    // The user may have been quicker than the survey.
    if (stopJob === undefined) input.checked = input.value === preferred;
  }
  if (stopJob === undefined) runUnlessEdited();
}

function fitSizeToDevice(): void {
  if (chosenDevice().value === "simulator") [sizeBeforeSimulator, size.value] = [size.value, SIMULATOR_SIZE];
  else if (sizeBeforeSimulator !== undefined) [size.value, sizeBeforeSimulator] = [sizeBeforeSimulator, undefined];
}

sample.append(...[...SAMPLES.keys()].map((name) => new Option(name)));
openSample();

sample.addEventListener("change", () => {
  openSample();
  runUnlessEdited();
});
byId("devices").addEventListener("change", () => {
  fitSizeToDevice();
  run();
});
size.addEventListener("change", run);
byId("run").addEventListener("click", run);
byId("reset").addEventListener("click", () => {
  editor.replace(SAMPLES.get(sample.value)!);
  run();
});
byId("failure-line").addEventListener("click", () => editor.goTo(failedAt!));
stopButton.addEventListener("click", () => {
  stopJob?.();
  setStatus("idle", "Stopped");
});
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) run();
});

startJob({ type: "survey" }, (reply) => {
  if (reply.type === "survey") offerDevices(reply.survey);
  else if (stopJob === undefined) runUnlessEdited();
});
