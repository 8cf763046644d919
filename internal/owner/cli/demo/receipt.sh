# shellcheck shell=sh
# receipt prints the line about shipping for an order's total.
receipt() {
  if [ "$1" -gt 5000 ]; then echo "Free shipping"; else echo "Shipping 4.90"; fi
}
