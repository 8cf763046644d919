package ledger

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"github.com/zeebo/blake3"

	"token-optimizer/internal/files/private"
)

const (
	keyName = "key"
	// KeySize is in bytes.
	KeySize   = 32
	labelSize = 8
	// keyWindow is how much of the key file is searched for a sound key.
	keyWindow = 32 * recordSize
)

var errNoKey = errors.New("holds no sound key")

// Key returns the secret behind the labels, for other hashes that are stored.
func Key(stateDir string) ([]byte, error) {
	dir, err := private.MakeIn(stateDir, folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return loadKey(dir)
}

// hashLabel hides a session label behind BLAKE3's keyed mode. With no usable
// key it gives no label: the row's numbers matter more.
func hashLabel(dir *private.Dir, label string) string {
	if label == "" {
		return ""
	}
	key, _ := loadKey(dir) // NewKeyed refuses a missing key
	mac, err := blake3.NewKeyed(key)
	if err != nil {
		return ""
	}
	_, _ = mac.WriteString(label)
	return hex.EncodeToString(mac.Sum(nil)[:labelSize])
}

// loadKey returns the first sound key in the key file, and appends one if there
// is none. Writers that race each append their own, then all read the first.
func loadKey(dir *private.Dir) ([]byte, error) {
	file, err := dir.OpenFile(keyName, os.O_RDWR|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if key, err := readKey(file); !errors.Is(err, errNoKey) {
		return key, err
	}
	if info, err := file.Stat(); err == nil && info.Size() > keyWindow-recordSize {
		// A new key would land out of reach, unless racing writers filled the file.
		if key, err := readKey(file); err == nil {
			return key, nil
		}
		if err := os.Truncate(file.Name(), 0); err != nil {
			return nil, err
		}
	}
	key := make([]byte, KeySize)
	_, _ = rand.Read(key) // it never fails
	if _, err := file.Write(encodeRecord(keyName, hex.EncodeToString(key))); err != nil {
		return nil, err
	}
	return readKey(file)
}

func readKey(file *os.File) ([]byte, error) {
	data := make([]byte, keyWindow)
	n, err := file.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for fields := range records(data[:n]) {
		if len(fields) == 2 && fields[0] == keyName {
			if key, err := hex.DecodeString(fields[1]); err == nil && len(key) == KeySize {
				return key, nil
			}
		}
	}
	return nil, errNoKey
}
