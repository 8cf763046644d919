const { describe, it } = require("node:test");
require("../suite").heights(describe, it);
