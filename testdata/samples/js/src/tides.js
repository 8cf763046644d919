const STATIONS = { brixby: 4.2, corran: 3.1, dunlow: 5.6, elsmere: 2.4, farrow: 6.3, gullhaven: 1.9 };

function height(station, hour) {
  if (!(station in STATIONS)) throw new RangeError(`unknown station ${station}`);
  return (STATIONS[station] / 2) * (1 + Math.cos((hour / 12.4) * 2 * Math.PI));
}

// Planted: pads on the wrong side.
const label = (station, metres) => `${station.padStart(10)} ${metres.toFixed(1)} m`;

// Planted: sorts as text.
const highest = (readings) => [...readings].sort().reverse().slice(0, 2);

// Planted: a berth may have no limits.
const canDock = (berth, draught) => berth.limits.depth > draught;

module.exports = { STATIONS, height, label, highest, canDock };
