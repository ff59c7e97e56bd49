import { expect, test } from "vitest";
import { isOpaque } from "../../server/src/builds/go-template/data";
import { Template } from "../../server/src/builds/go-template/render";
import { readValues } from "../../server/src/builds/helm/values";
import { valueSpan } from "../../server/src/source/origin";
import { SourceText } from "../../server/src/source/text";
import { textOf } from "../support/analysis";

const DATA = readValues(
  new SourceText(
    "/data.yaml",
    "name: web-conf\nlist: [apps, db]\nno: 0\nsizes: { b: 2Gi, a: 1Gi }\nsecret: ENC[abc]\n",
  ),
);
const templateOf = (text) =>
  Template.inSpan({ source: new SourceText("/t.gotmpl", text), start: 0, end: text.length }, {});
const printed = (text) => templateOf(text).toText(DATA);

test.each([
  ["{{ index .list 1 }}", "db"],
  ['{{ .name | trimSuffix "-conf" | upper }}', "WEB"],
  ['{{ regexReplaceAll "^(\\\\w+)-conf$" .name "${1}" }}', "web"],
  ['{{ default (printf "%s-%d" "a" 1) .missing }}', "a-1"],
  ['a {{- if .missing }} b {{- else if dig "sizes" "a" false . }} c {{- else }} d {{- end }}', "a c"],
  ["{{ range $key, $size := .sizes }}{{ $key }}={{ $size }};{{ end }}", "a=1Gi;b=2Gi;"],
  ["{{ range .missing }}a{{ else }}none{{ end }}", "none"],
  ['{{ range .list }}{{ if eq . "apps" }}{{ continue }}{{ end }}{{ . }}-{{ $.name }}{{ end }}', "db-web-conf"],
  ["{{ with .sizes }}{{ .a }}{{ end }}{{/* }} */}}", "1Gi"],
  ['{{ $x := "a" }}{{ if .name }}{{ $x = "b" }}{{ end }}{{ $x }}', "b"],
  ['{{ define "size" }}{{ .a }}{{ end }}{{ template "size" .sizes }} {{ include "size" .sizes | quote }}', '1Gi "1Gi"'],
  ['{{ tpl "{{ .name }}" . }} {{ (fromYaml "a: [1]").a | toJson }}', "web-conf [1]"],
  ["{{`{{ .Release.Name }}`}}", "{{ .Release.Name }}"],
  ['{{ $d := dict "a" 1 }}{{ $_ := set $d "a" 2 }}{{ $d.a }}', "2"],
  ['{{ if and .missing (env "CI") }}a{{ else }}b{{ end }}', "b"],
])("%s prints %s", (template, text) => expect(printed(template).text).toBe(text));

test.each([
  "{{ .missing }}",
  '{{ exec "date" }}',
  "{{ replace .name }}",
  '{{ env "SIZE" | default "1Gi" }}',
  '{{ if env "CI" }}a{{ end }}',
  '{{ if eq .secret "x" }}a{{ end }}',
  '{{ $x := 1 }}{{ if env "CI" }}{{ $x = 2 }}{{ end }}{{ $x }}',
])("%s is unknown", (template) => expect(isOpaque(printed(template))).toBe(true));

test("what is not known stays within its own value, and differs where its expression does", () => {
  const valuesOf = (variable) =>
    templateOf(
      `a: {{ env "${variable}" }}\nb: 1\n{{ if env "CI" }}\nc: 2\n{{ else }}\nc: 3\n{{ end }}\nd: 4`,
    ).toDocuments(DATA)[0];
  const values = valuesOf("A");
  expect([...values.entries].map(([key, value]) => value.string ?? key)).toEqual(["a", "1", "c", "4"]);
  expect(values.get("a").text).not.toBe(valuesOf("B").get("a").text);
});

test("each value leads to the text or the datum that gave it", () => {
  const [values] = templateOf(
    'written: 5Gi\npassed: "{{ .sizes.a }}"\njoined: {{ .name }}-data\nwhole:\n  {{- toYaml .sizes | nindent 2 }}\n',
  ).toDocuments(DATA);
  const placeOf = (...path) => {
    const { origin } = values.get(...path);
    return [origin.document.source.path, textOf(valueSpan(origin)), origin.indirect ?? false];
  };
  expect([placeOf("written"), placeOf("passed"), placeOf("joined"), placeOf("whole", "b")]).toEqual([
    ["/t.gotmpl", "5Gi", false],
    ["/data.yaml", "1Gi", false],
    ["/t.gotmpl", "{{ .name }}-data", true],
    ["/data.yaml", "2Gi", false],
  ]);
});

test.each([
  ["{{ if .name }}", 'no "end"'],
  ["{{ .name ", "is not closed"],
  ["{{ end }}", "nothing to close"],
  ['{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}', "without end"],
  ["{{ range until 9000 }}{{ range until 9000 }}x{{ end }}{{ end }}", "more than the limit"],
  ["{{ $x := list 1 }}{{ range until 99 }}{{ $x = list $x $x }}{{ end }}{{ toYaml $x }}", "more than the limit"],
  ['{{ $x := "a" }}{{ range until 99 }}{{ $x = print $x $x }}{{ end }}', "more than the limit"],
])("%s is refused", (template, why) => expect(() => printed(template)).toThrow(why));
