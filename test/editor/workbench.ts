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
    await this.retry(async () => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(text, { timeout: 3000 });
      await entry.click({ timeout: 8000 });
    });
  }

  command(title) {
    return this.pick(`>${title}`, title);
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

  async retry(attempt, times = 12) {
    try {
      return await attempt();
    } catch (error) {
      if (times === 1) throw error;
      return this.retry(attempt, times - 1);
    }
  }
}
