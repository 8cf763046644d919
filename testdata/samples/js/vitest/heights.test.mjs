import { describe, it } from "vitest";
import suite from "../suite.js";
suite.heights(describe, it);
