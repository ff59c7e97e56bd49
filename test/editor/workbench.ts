/** For a step that is tried again, so that the last failure is reported before the test times out. */
export const BRIEFLY = { timeout: 5000 };

/** What a user does in the editor's window. */
export class Workbench {
  constructor(page) {
    this.page = page;
  }

  /** Types into Quick Open, and takes the entry that shows `label`. */
  async pick(text, label) {
    const { page } = this;
    const entry = page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    await page.locator(".statusbar-item").first().waitFor();
    // A window that is still starting drops keys, and lists an extension's commands only later.
    await this.retry(async (patience) => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(text, patience);
      await entry.click(patience);
    });
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  /** From the page that manages workspace trust. */
  async trust() {
    await this.page.getByRole("button", { name: "Trust", exact: true }).click();
    await this.page.getByText(/You trust this/).waitFor();
    await this.closeModal();
  }

  /** Settings and workspace trust open over the editors. */
  closeModal() {
    return this.page
      .locator(".monaco-modal-editor-block")
      .getByRole("button", { name: /^Close/ })
      .first()
      .click();
  }

  async open(path) {
    const name = path.split("/").at(-1);
    await this.pick(path, name);
    await this.page.locator(`.monaco-editor[data-uri$="${path}"] .view-line`).first().waitFor();
  }

  /** A word in the editor. */
  word(text) {
    return this.page.locator(".editor-instance .view-line").getByText(text, { exact: true }).first();
  }

  /** An entry of the code action menu. */
  action(text) {
    return this.page.locator(".action-widget .monaco-list-row", { hasText: text });
  }

  /** Takes an entry of the open code action menu. */
  async choose(text) {
    const focused = this.page.locator(".action-widget .monaco-list-row.focused");
    await this.retry(async () => {
      if ((await focused.innerText()).includes(text)) return;
      await this.page.keyboard.press("ArrowDown");
      throw new Error(`The menu has no "${text}"`);
    }, 20);
    await this.page.keyboard.press("Enter");
  }

  /** A row of the Problems panel. */
  problem(text) {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: text });
  }

  /** Rests the pointer on a word until a hover shows `text`. */
  async hover(word, text) {
    const hover = this.page.locator(".monaco-hover", { hasText: text });
    await this.retry(async (patience) => {
      await this.page.mouse.move(0, 0);
      await this.word(word).hover(BRIEFLY);
      await hover.waitFor(patience);
    });
    return hover;
  }

  /** Opens the code action menu on a word, and waits for it to offer `text`. */
  async quickFixes(word, text) {
    await this.retry(async (patience) => {
      await this.page.keyboard.press("Escape");
      await this.word(word).click(BRIEFLY);
      // A hover under the resting pointer could cover the word, or the menu.
      await this.page.mouse.move(0, 0);
      await this.page.keyboard.press("ControlOrMeta+.");
      await this.action(text).first().waitFor(patience);
    });
  }

  /** The storage map's own document. */
  get map() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Each attempt is given longer to wait, since starting again cancels what a slow machine had yet to answer. */
  async retry(attempt, times = 8) {
    for (let turn = 1; ; turn++) {
      try {
        return await attempt({ timeout: 3000 * turn });
      } catch (error) {
        if (turn === times) throw error;
      }
    }
  }
}
