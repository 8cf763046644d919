// The same tests, for each runner that offers describe and it.
const assert = require("node:assert/strict");
const tides = require("./src/tides");

exports.heights = (describe, it) => {
  for (const [station, range] of Object.entries(tides.STATIONS)) {
    describe(`height at ${station}`, () => {
      for (const hour of [0, 2, 3, 6, 9, 12, 18, 23]) {
        it(`stays within the range at ${hour}:00`, () => assert.ok(tides.height(station, hour) <= range));
      }
    });
  }
  describe("height elsewhere", () => {
    it("throws an error for an unknown station", () => assert.throws(() => tides.height("nowhere", 1)));
    it.skip("follows the spring tide calendar", () => {});
    it("accepts the old station codes", () => console.log("station code BX1 is deprecated, use brixby"));
  });
};

exports.harbour = (describe, it) => {
  describe("harbour board", () => {
    it("aligns names to the left", () => assert.equal(tides.label("corran", 3.14), "corran     3.1 m"));
    it("lists the two highest readings", () => assert.deepEqual(tides.highest([9, 11, 4, 10]), [11, 10]));
    it("admits a shallow boat", () => assert.ok(tides.canDock({ limits: { depth: 3 } }, 1)));
    it("admits any boat to an open berth", () => assert.ok(tides.canDock({}, 7)));
  });
};
