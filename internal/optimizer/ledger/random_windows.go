package ledger

import "crypto/rand"

func readRandom(key []byte) (int, error) { return rand.Read(key) }
