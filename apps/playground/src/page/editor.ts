import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap } from "@codemirror/view";
import type { Failure, Place } from "../messages.ts";
import { codeStyle } from "./code-style.ts";

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, onEdit: (text: string) => void) {
    this.#extensions = [
      lintGutter(),
      codeStyle("Source"),
      javascript({ typescript: true }),
      history(),
      indentOnInput(),
      bracketMatching(),
      highlightActiveLine(),
      // The page runs the sketch on Mod-Enter, which would otherwise insert a line.
      keymap.of([{ key: "Mod-Enter", run: () => true }, ...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit(this.text)),
    ];
    this.#view = new EditorView({ parent });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts a new undo history. */
  open(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** An edit that can be undone. */
  replace(insert: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  /** Marks a failure's lines and scrolls to the first. Without one, clears the marks. */
  mark(failure?: Failure): void {
    const diagnostics = (failure?.places ?? []).map(
      (place): Diagnostic => ({
        ...this.#rangeOf(place),
        severity: "error",
        message: place.summary ?? failure!.message.split("\n")[0]!,
      }),
    );
    const effects = diagnostics.slice(0, 1).map(({ from }) => EditorView.scrollIntoView(from, { yMargin: 60 }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics), { effects });
  }

  goTo(place: Place): void {
    this.#view.dispatch({ selection: { anchor: this.#rangeOf(place).from }, scrollIntoView: true });
    this.#view.focus();
  }

  /** The word at a place's column, or else its whole line. */
  #rangeOf({ line, column }: Place): { from: number; to: number } {
    const { state } = this.#view;
    const { from, to, text } = state.doc.line(Math.min(line, state.doc.lines));
    if (column === undefined) return { from: to - text.trimStart().length, to };
    const start = Math.min(from + column - 1, to);
    return { from: start, to: Math.max(state.wordAt(start)?.to ?? 0, Math.min(start + 1, to)) };
  }
}
