require 'minitest/autorun'
require 'kiln'

class KilnTest < Minitest::Test
  Kiln::PEAK.keys.product([40, 60, 80, 100, 120, 150, 200]).each do |clay, rate|
    define_method("test_#{clay}_at_#{rate}") { assert_predicate Kiln.hours(clay, rate), :positive? }
  end

  def test_cooling = skip('no cooling curve yet')
  def test_card = assert_equal('raku        980', Kiln.card(:raku))
  def test_unglazed_shelf = assert_equal('NONE', Kiln.glaze({}))
end
