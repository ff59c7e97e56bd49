import { compareFindings } from "../../server/src/findings/finding";
import { analyse, ROOT } from "./analysis";
import { yamlOf } from "./workspace";

export const indented = (text, margin) => text.replace(/^(?=.)/gm, margin);

export const apply = (objects, flags = "") => `cat <<EOF | kubectl apply ${flags} -f -\n${yamlOf(objects)}EOF\n`;

/** The ways of handing YAML to kubectl, each as a file's name and a function from the YAML to its text. */
export const EMBEDDINGS = {
  "a pipe": ["run.sh", (yaml) => `#!/bin/sh\ncat <<EOF | kubectl apply -f -\n${yaml}EOF\n`],
  "a quoted delimiter": ["run.sh", (yaml) => `oc create --filename=- <<'END'\n${yaml}END\n`],
  tabs: ["run.sh", (yaml) => `up() {\n\tkubectl apply -f- <<-EOF\n${indented(yaml, "\t\t")}\tEOF\n}\nup\n`],
  "a saved file": ["run.sh", (yaml) => `cat > a.yaml <<EOF\n${yaml}EOF\nsudo k3s kubectl apply -f ./a.yaml\n`],
  CRLF: ["run.sh", (yaml) => `kubectl apply \\\n  -f - <<EOF\n${yaml}EOF\n`.replaceAll("\n", "\r\n")],
  "a fence": ["page.md", (yaml) => `# Page\n\n---\n\n\`\`\`yaml\n${yaml}\`\`\`\n`],
  "commands in a list": [
    "page.md",
    (yaml) => `1. Run:\n\n${indented(`\`\`\`console\n$ kubectl apply -f - <<EOF\n${yaml}EOF\n\`\`\`\n`, "   ")}`,
  ],
};

/** Analyses one file as the editor does when it is open. */
export function analyseOpen(name, text, { others = {}, config = undefined } = {}) {
  const analysis = analyse({ ...others, [name]: text }, { config });
  analysis.service.setBuffer(`${ROOT}/${name}`, text);
  const findings = analysis.service.finish().findings().sort(compareFindings);
  return { ...analysis, findings, verdicts: findings.map(({ severity, rule }) => `${severity} ${rule}`) };
}
