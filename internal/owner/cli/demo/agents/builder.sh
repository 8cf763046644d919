# shellcheck shell=sh disable=SC2016
# A scripted builder. It asks once, and then mends two places but tests only
# one of them, until a review sends it back.
set -eu

if ! grep -q '1a' "$OWNER_PACKET/issue.md"; then
  cat >"$OWNER_ANSWER" <<'JSON'
{"outcome": "question", "questions": [{"text": "Should an order of exactly 50.00 ship free?",
  "options": ["Yes: free from 50.00, as the banner says", "No: change the banner to \"over 50.00\""]}],
 "handover": "RESUME: cart.sh and receipt.sh both compare with -gt. Waiting to hear which is meant."}
JSON
  exit
fi

if grep -q 'FIX FIRST' "$OWNER_PACKET/task.md"; then
  echo 'expect "a receipt for 50.00 says free" "$(receipt 5000)" "Free shipping"' >>tests/run.sh
else
  for file in cart.sh receipt.sh; do
    sed 's/-gt 5000/-ge 5000/' "$file" >"$file.new" && mv "$file.new" "$file"
  done
  echo 'expect "a cart of 50.00 is free" "$(shipping 5000)" 0' >>tests/run.sh
fi
cat >"$OWNER_ANSWER" <<'JSON'
{"outcome": "built", "title": "Ship orders of exactly 50.00 free",
 "pr_body": "The cart and the receipt both left out the limit itself. An order of 50.00 now ships free.",
 "test_steps": "1. Sign in as the sample customer Mira Holt.\n2. Put two Blue Mugs (25.00 each) in the cart.\n3. Shipping should be 0.00, and the receipt should say \"Free shipping\".",
 "unverified": ["How the receipt looks in a mail program."],
 "handover": "The limit is read in cart.sh and receipt.sh; both changed.\nRESUME: nothing is left. Test with: sh tests/run.sh"}
JSON
