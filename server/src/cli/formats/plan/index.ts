import { json } from "./json";
import { markdown } from "./markdown";
import { text } from "./text";

export const PLAN_FORMATS = { text, json, markdown };
