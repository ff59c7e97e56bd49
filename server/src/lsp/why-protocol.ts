import type { Location } from "vscode-languageserver";

export interface WhyText {
  /** Where it is from, such as `clipboard`. */
  readonly source: string;
  /** Events, an error, a log or a dump, or else something that has nothing to do with them. */
  readonly text: string;
}

export interface WhyParams {
  /** The first that holds a symptom is explained. */
  readonly texts: readonly WhyText[];
}

export interface WhyResult {
  /** Every cause, the likeliest first, and then what was read. */
  readonly markdown: string;
  /** The causes that have a place in the workspace, in that order. */
  readonly places: readonly { readonly heading: string; readonly label: string; readonly location: Location }[];
}
