import type { BuildOutput } from "../build";
import type { FileReader } from "../file-reader";
import type { Application } from "./application";
import { buildArgo } from "./argo";
import { buildFlux } from "./flux";

/** What Flux or Argo CD would apply. */
export function evaluateApplication(application: Application, files: FileReader): BuildOutput {
  return (application.tool === "flux" ? buildFlux : buildArgo)(application, files).toOutput();
}
