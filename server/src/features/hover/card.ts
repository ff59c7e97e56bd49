/** What a hover says about one thing. It is all plain text, and is escaped in one place. */
export interface Card {
  readonly title: string;
  readonly summary?: string;
  /** Sentences by their labels. Those that are left undefined are not shown. */
  readonly facts?: Readonly<Record<string, string | undefined>>;
}
