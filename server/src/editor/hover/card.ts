import type { Span } from "../../source/text";

/** What a hover says about one thing. It is all plain text, and is escaped in one place. */
export interface Card {
  readonly title: string;
  readonly summary?: string;
  /** It follows the summary, and leads to where something is defined. */
  readonly link?: { readonly text: string; readonly to: Span };
  /** Sentences by their labels. Those that are left undefined are not shown. */
  readonly facts?: Readonly<Record<string, string | undefined>>;
}
