#!/usr/bin/env bats
# Planted: slug keeps runs of dashes.

slug() { tr 'A-Z ' 'a-z-' <<<"$1"; }

@test "slug of Amber Lane is lower case with a dash" { [ "$(slug "Amber Lane")" = amber-lane ]; }
@test "slug of Birch Row is lower case with a dash" { [ "$(slug "Birch Row")" = birch-row ]; }
@test "slug of Cinder Path is lower case with a dash" { [ "$(slug "Cinder Path")" = cinder-path ]; }
@test "slug of Dove Court is lower case with a dash" { [ "$(slug "Dove Court")" = dove-court ]; }
@test "slug of Elm Rise is lower case with a dash" { [ "$(slug "Elm Rise")" = elm-rise ]; }
@test "slug of Fern Walk is lower case with a dash" { [ "$(slug "Fern Walk")" = fern-walk ]; }
@test "slug of Gorse Hill is lower case with a dash" { [ "$(slug "Gorse Hill")" = gorse-hill ]; }
@test "slug of Heron Way is lower case with a dash" { [ "$(slug "Heron Way")" = heron-way ]; }
@test "slug of Ivy Close is lower case with a dash" { [ "$(slug "Ivy Close")" = ivy-close ]; }
@test "slug of Juniper End is lower case with a dash" { [ "$(slug "Juniper End")" = juniper-end ]; }
@test "slug of Kiln Yard is lower case with a dash" { [ "$(slug "Kiln Yard")" = kiln-yard ]; }
@test "slug of Lark Mews is lower case with a dash" { [ "$(slug "Lark Mews")" = lark-mews ]; }
@test "slug of Moss Side is lower case with a dash" { [ "$(slug "Moss Side")" = moss-side ]; }
@test "slug of Nettle Bank is lower case with a dash" { [ "$(slug "Nettle Bank")" = nettle-bank ]; }
@test "slug of Oak Drive is lower case with a dash" { [ "$(slug "Oak Drive")" = oak-drive ]; }
@test "slug of Pike Street is lower case with a dash" { [ "$(slug "Pike Street")" = pike-street ]; }
@test "slug of Quarry Top is lower case with a dash" { [ "$(slug "Quarry Top")" = quarry-top ]; }
@test "slug of Reed Wharf is lower case with a dash" { [ "$(slug "Reed Wharf")" = reed-wharf ]; }
@test "slug of Sloe Green is lower case with a dash" { [ "$(slug "Sloe Green")" = sloe-green ]; }
@test "slug of Teal Quay is lower case with a dash" { [ "$(slug "Teal Quay")" = teal-quay ]; }
@test "slug of Umber Gate is lower case with a dash" { [ "$(slug "Umber Gate")" = umber-gate ]; }
@test "slug of Vetch Field is lower case with a dash" { [ "$(slug "Vetch Field")" = vetch-field ]; }
@test "slug of Wren Park is lower case with a dash" { [ "$(slug "Wren Park")" = wren-park ]; }
@test "slug of Yew Corner is lower case with a dash" { [ "$(slug "Yew Corner")" = yew-corner ]; }
@test "slug drops accents" { skip "needs iconv"; }
@test "slug squeezes spaces" {
  run slug "Mill  Race"
  echo "got: $output"
  [ "$output" = mill-race ]
}
