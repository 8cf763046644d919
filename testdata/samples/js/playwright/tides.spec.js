const { test } = require("@playwright/test");
const suite = require("../suite");
suite.heights(test.describe, test);
suite.harbour(test.describe, test);
