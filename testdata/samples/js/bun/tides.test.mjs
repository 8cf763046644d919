import { describe, it } from "bun:test";
import suite from "../suite.js";
suite.heights(describe, it);
suite.harbour(describe, it);
