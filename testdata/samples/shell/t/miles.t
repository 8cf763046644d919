use strict;
use warnings;
use Test::More;

sub miles { int($_[0] / 8) }    # Planted: drops part miles.

is(miles($_ * 8), $_, "@{[$_ * 8]} furlongs make $_ miles") for 1 .. 45;
is(miles(12), 1.5, 'a part mile is kept');
SKIP: { skip 'no nautical table', 1 }
TODO: { local $TODO = 'leagues come later'; is(miles(24), '1 league', 'three miles make a league') }
done_testing;
