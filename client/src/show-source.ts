import {
  TabInputText,
  TabInputWebview,
  ViewColumn,
  window,
  type Range,
  type TabGroup,
  type TextEditor,
  type Uri,
} from "vscode";

/** Opens a file with the focus in it, and never on top of the map or a page, which the user is reading beside it. */
export function showSource(uri: Uri, selection?: Range): Thenable<TextEditor> {
  const { activeTabGroup, all } = window.tabGroups;
  const groups = [activeTabGroup, ...all];
  const fileIn = ({ activeTab }: TabGroup) =>
    activeTab?.input instanceof TabInputText ? activeTab.input.uri.toString() : undefined;
  const group =
    groups.find((one) => fileIn(one) === uri.toString()) ??
    groups.find((one) => !one.activeTab || fileIn(one) !== undefined) ??
    groups.find(({ activeTab }) => !(activeTab?.input instanceof TabInputWebview));
  const fresh = [ViewColumn.One, ViewColumn.Two, ViewColumn.Three][all.length] ?? ViewColumn.Beside;
  return window.showTextDocument(uri, { selection, viewColumn: group?.viewColumn ?? fresh });
}
