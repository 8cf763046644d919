const { describe, it } = require("node:test");
require("../suite").harbour(describe, it);
