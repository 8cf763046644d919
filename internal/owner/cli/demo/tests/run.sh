# shellcheck shell=sh disable=SC1091
. ./cart.sh
. ./receipt.sh

expect() {
  if [ "$2" = "$3" ]; then echo "ok - $1"; else echo "not ok - $1: got $2" && exit 1; fi
}

expect "a small cart pays" "$(shipping 4999)" 490
expect "a large cart is free" "$(shipping 9000)" 0
expect "a small receipt shows the fee" "$(receipt 4999)" "Shipping 4.90"
