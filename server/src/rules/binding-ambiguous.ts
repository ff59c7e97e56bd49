import { capitalised } from "../source/wording";
import { intendedFor, swapsOf } from "../storage/ambiguity";
import { nameVolume } from "../fixes/name-volume";
import { claim, NFS, volume } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const pairs = (areNamed: boolean) =>
  ["invoices", "photos"].flatMap((name) => [
    volume(name, { storageClassName: "manual", nfs: { ...NFS.nfs, path: `/exports/${name}` } }),
    claim(name, { storageClassName: "manual", volumeName: areNamed ? name : undefined }),
  ]);

export const bindingAmbiguous: Rule = {
  id: "binding-ambiguous",
  severity: "warning",
  faults: ["wrong-data"],
  summary: "Two claims can each bind to the volume that is meant for the other.",
  symptom: "Both claims are Bound and every pod runs, but an application sees another's files, or none of its own.",
  cause:
    "The controller gives a claim the smallest free volume that fits. Names and files mean nothing to it. The first install often " +
    "comes out right, and a rebuilt cluster does not.\n\n" +
    "**If the claims are live,** look at `kubectl get pvc` first. Where they are swapped, the data has been written that way.",
  limits:
    "A volume counts as meant for a claim where it is the only one that shares a word of its name, or its file. Others are taken for " +
    "a pool of empty disks, as are those of a claim template. It looks in one build or folder, and across a known cluster. Quiet " +
    "where the snapshot shows the claim as bound.",
  example: { bad: pairs(false), good: pairs(true) },
  fixes: [nameVolume],
  check: {
    *claim(graph, subject) {
      const own = intendedFor(graph, subject);
      const [other] = own ? swapsOf(graph, own) : [];
      if (!own || !other) return;
      yield {
        at: subject.heading,
        message:
          `${capitalised(subject.title)} can bind to ${other.volume.title}, and get the data of ${other.claim.title}. Both volumes fit ` +
          `both claims, and neither is named. Set volumeName to ${own.volume.displayName}.`,
        prediction: { others: [other.claim] },
        notes: [note(own.volume.heading, "This one is meant"), note(other.volume.heading, "This one fits too")],
        fixes: () => [nameVolume(graph, [own, ...swapsOf(graph, own)])],
      };
    },
  },
};
