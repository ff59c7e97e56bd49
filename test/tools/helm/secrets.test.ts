import { expect, test } from "vitest";
import { checkJson, claimcheck, commitAll, git } from "../../support/command";
import { startIndexed } from "../../support/editor";
import { temporaryFolder, writeFiles } from "../../support/workspace";

const base64 = (text) => Buffer.from(text).toString("base64");
const secret = (body) => `apiVersion: v1\nkind: Secret\nmetadata: { name: login, namespace: shop }\n${body}\n`;
const released = (template, spec, more = {}) => ({
  "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
  "app/templates/a.yaml": template,
  "shop/release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: app, namespace: shop }
spec:
  chart: { spec: { chart: ./app, sourceRef: { kind: GitRepository, name: flux-system } } }
  ${spec}
`,
  ...more,
});
const FROM_KEY = "valuesFrom: [{ kind: Secret, name: login, valuesKey: word, targetPath: word }]";
const FROM_FILE = "valuesFrom: [{ kind: Secret, name: login }]";
const UNQUOTED = secret("stringData:\n  word: {{ .Values.word }}");
const login = (body) => ({ "shop/login.yaml": secret(body) });

const FAILURES = {
  "decoded, of which helm quotes a part": released(UNQUOTED, FROM_KEY, login(`data: { word: ${base64("*hunter2")} }`)),
  "from a block of values": released(UNQUOTED, FROM_FILE, login('stringData:\n  values.yaml: |\n    word: "*hunter2"')),
  "encoded by the chart": released(
    "{{ fail (b64enc .Values.word) }}",
    FROM_KEY,
    login("stringData: { word: hunter2 }"),
  ),
  "written under a telling key": released("{{ fail (toJson .Values) }}", "values: { auth: { rootPassword: hunter2 } }"),
  "substituted by Flux": released("{{ fail .Values.dsn }}", 'values: { dsn: "user=app pwd=${WORD}" }', {
    "login.yaml": secret("stringData: { WORD: hunter2 }"),
    "sync.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: shop, namespace: shop }
spec:
  path: ./shop
  sourceRef: { kind: GitRepository, name: flux-system }
  postBuild: { substituteFrom: [{ kind: Secret, name: login }] }`,
  }),
};

test.each(Object.keys(FAILURES))("helm's error leaves out a secret that is %s", (kind) => {
  const [{ reason }] = checkJson(temporaryFolder(FAILURES[kind])).skipped;
  expect(reason).toMatch(/templates\/a\.yaml.*\*\*\*/);
  expect(reason).not.toMatch(new RegExp(`hunter2|${base64("hunter2")}`));
});

const workload = (replicas, note = "") => `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: ${replicas} ${note}
  strategy: { type: Recreate }
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: web, image: nginx, volumeMounts: [{ name: data, mountPath: /data }] }]
      volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }]
`;

test("a finding on a Secret's value does not quote it", () => {
  const values = base64("replicas: 2\npassword: hunter2");
  const files = released(workload("{{ .Values.replicas }}"), FROM_FILE, login(`data:\n  values.yaml: ${values}`));
  const { stdout } = claimcheck(temporaryFolder(files), ["check"]);
  expect(stdout).toContain(`|   values.yaml: ${"*".repeat(values.length)}\n`);
});

// The password is long, so that a quoted line ends inside it.
const URL = `https://bob:${"hunter2".repeat(20)}@example.com/r.git//base?token=hunter2&ref=`;
const withUrls = (ref) => ({
  "remote/kustomization.yaml": `resources: ["${URL}${ref}", gone.yaml]`,
  "argo.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: app }
spec: { source: { repoURL: "https://example.com", chart: app, helm: { valueFiles: ["${URL}${ref}"] } } }`,
  "web.yaml": workload(2, `# ${URL}`),
});

function changedUrls() {
  const root = temporaryFolder(withUrls("v1"));
  commitAll(root);
  writeFiles(root, withUrls("v2"));
  return root;
}

test("no format prints a URL's credentials, and each still says which URL it is", () => {
  const root = changedUrls();
  const commands = [
    ...["text", "json", "sarif", "github", "gitlab"].map((format) => ["check", "--show-skipped", "--format", format]),
    ...["text", "json", "markdown"].map((format) => ["plan", "--since", "HEAD", "--format", format]),
  ];
  for (const args of commands) {
    const { stdout, stderr } = claimcheck(root, args);
    expect(stdout + stderr).not.toContain("hunter2");
    expect(stdout).toContain("//example.com/r.git//base?ref=v2");
  }
});

test("a patch keeps a URL's credentials, and so applies", () => {
  const root = changedUrls();
  writeFiles(root, { "fix.patch": claimcheck(root, ["fix", "--apply", "single-replica", "--dry-run"]).stdout });
  git(root, "apply", "fix.patch");
  expect(git(root, "diff", "web.yaml")).toContain(`+  replicas: 1 # ${URL}`);
});

test("the editor is shown no credentials, but an edit keeps them", async () => {
  const root = changedUrls();
  const [claim, deployment] = workload(1).split("---\n");
  writeFiles(root, {
    "web.yaml": `${claim.replace("name: data", `name: data, annotations: { from: "${URL}" }`)}---\n${deployment}`,
  });
  git(root, "commit", "--quiet", "--message", "claim", "web.yaml");
  writeFiles(root, { "web.yaml": deployment });
  const editor = await startIndexed({}, {}, root);
  await editor.open("web.yaml");
  await editor.until(() => expect(editor.history("web.yaml").at(-1).diagnostics).not.toEqual([]));
  const { rows } = await editor.request("claimcheck/plan", {});
  for (const said of [rows, editor.received].map((messages) => JSON.stringify(messages))) {
    expect(said).toContain("https://example.com/r.git//base?ref=v2");
    expect(said).not.toContain("hunter2");
  }
  const actions = await editor.codeActions("web.yaml", "claimName");
  expect(JSON.stringify(actions.map(({ edit }) => edit))).toContain(URL);
});
