const suite = require("../suite.js");
const it = Object.assign((name, body) => Deno.test(name, body), { skip: Deno.test.ignore });
const describe = (_, body) => body();
suite.heights(describe, it);
suite.harbour(describe, it);
