module.exports = [{ rules: { "no-var": "warn", eqeqeq: "error", "no-unused-vars": "error", "prefer-const": "warn", "no-undef": "error" } }];
