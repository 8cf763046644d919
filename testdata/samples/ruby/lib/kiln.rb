# Firing schedules for a made-up pottery.
module Kiln
  PEAK = { earthenware: 1060, stoneware: 1240, porcelain: 1300, raku: 980, bisque: 950 }.freeze

  def self.hours(clay, rate) = PEAK.fetch(clay) / rate # Planted: integer division.

  def self.card(clay) = "#{clay.to_s.ljust(8)}#{PEAK[clay]}" # Planted: too narrow.

  def self.glaze(shelf) = shelf[:glaze].upcase # Planted: a shelf may be unglazed.
end
