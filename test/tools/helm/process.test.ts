import { expect, test } from "vitest";
import { helmAt } from "../../../server/src/host/helm";
import { temporaryFolder } from "../../support/workspace";
import { chart } from "./charts";

test("a render that never ends is stopped at the time limit", async () => {
  const endless = "{{ range until 9999 }}{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}{{ end }}";
  const root = temporaryFolder(chart("app"));
  const job = {
    chart: `${root}/app`,
    texts: new Map([[`${root}/app/templates/endless.yaml`, endless]]),
    values: [],
    unpack: [],
  };
  await expect(helmAt(process.env.CLAIMCHECK_HELM || "helm", 300).template(job)).rejects.toThrow(
    "helm took longer than the limit of 0.3 s",
  );
});
