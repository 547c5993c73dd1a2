/** The tabs of the output: the picture, and the generated code in each language. */
import { StreamLanguage } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { Language, Listing } from "../messages.ts";
import { codeStyle } from "./code-style.ts";
import { byId } from "./dom.ts";

/** Generated code is regular enough to be coloured by its keywords and types alone. */
function coloured(keyword: RegExp, type: RegExp): Extension {
  const start = [
    { regex: /\/\/.*/, token: "comment" },
    { regex: keyword, token: "keyword" },
    { regex: type, token: "type" },
    { regex: /\d[\w.]*/, token: "number" },
    { regex: /[%$\w]+/ },
  ];
  return StreamLanguage.define(simpleMode({ start }));
}

const LANGUAGES: Record<Language, Extension> = {
  wgsl: coloured(
    /@\w+|(?:fn|let|var|const|override|struct|if|else|loop|for|switch|case|break|continue|continuing|return)\b/,
    /(?:[fiu]32|bool|vec[234]\w?|array|atomic)\b/,
  ),
  ptx: coloured(/\.(?![bfsu]\d)\w+/, /\.[bfsu]\d+\b/),
  c: StreamLanguage.define(c),
};

const NOTHING_YET = "// The code of each kernel appears here once it has been launched.";

export class Listings {
  readonly #view = new EditorView({ parent: byId("listing") });
  readonly #kernels = byId<HTMLSelectElement>("kernel");
  readonly #tabs = byId<HTMLFormElement>("tabs");
  #listings: readonly Listing[] = [];

  constructor() {
    this.#tabs.addEventListener("change", () => this.#render());
  }

  set(listings: readonly Listing[]): void {
    const chosen = this.#kernels.value;
    this.#listings = listings;
    this.#kernels.replaceChildren(
      ...listings.map(({ kernel }) => new Option(kernel, kernel, false, kernel === chosen)),
    );
    this.#render();
  }

  #render(): void {
    const tab = new FormData(this.#tabs).get("tab") as Language | "picture";
    byId("stage").hidden = tab !== "picture";
    byId("listing").hidden = tab === "picture";
    this.#kernels.hidden = tab === "picture" || this.#listings.length < 2;
    if (tab === "picture") return;
    const doc = this.#listings[this.#kernels.selectedIndex]?.[tab] ?? NOTHING_YET;
    const extensions = [codeStyle("Generated code"), LANGUAGES[tab], EditorState.readOnly.of(true)];
    this.#view.setState(EditorState.create({ doc, extensions }));
  }
}
