# shellcheck shell=sh
# shipping prints the fee for a cart's total. Amounts are in cents.
shipping() {
  if [ "$1" -gt 5000 ]; then echo 0; else echo 490; fi
}
