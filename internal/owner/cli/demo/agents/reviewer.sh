# shellcheck shell=sh
# A scripted reviewer. It never finds a fault, so any FIX FIRST is prove's doing.
cat >"$OWNER_ANSWER" <<'JSON'
{"findings": [],
 "claims": [{"claim": "An order of 50.00 now ships free.", "status": "TRUE", "evidence": "shipping 5000 prints 0."}],
 "breakages": [{"file": "cart.sh", "old": "-ge 5000", "new": "-ge 4999"}]}
JSON
