require 'kiln'

RSpec.describe Kiln do
  Kiln::PEAK.each_key do |clay|
    context "with #{clay}" do
      [40, 60, 80, 100, 120, 150, 200, 300].each do |rate|
        it("needs some hours at #{rate} degrees an hour") { expect(Kiln.hours(clay, rate)).to be_positive }
      end
    end
  end
  it('cools slowly') { skip 'no cooling curve yet' }

  context 'on paper', :bug do
    it('keeps part hours') { expect(Kiln.hours(:raku, 400)).to eq(2.45) }
    it('lines up the card') { expect(Kiln.card(:raku)).to eq('raku        980') }
    it('allows an unglazed shelf') { expect(Kiln.glaze({})).to eq('NONE') }
  end
end
