package host

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
	"unsafe"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
)

// MaxPayload is the largest hook payload that we read.
const MaxPayload = 1 << 20

// ErrTooLarge comes with the start of the payload, which may still say what the event was.
var ErrTooLarge = errors.New("the payload is larger than 1 MiB")

// usualPayload holds most payloads without growing.
const usualPayload = 32 << 10

// ReadPayload reads the JSON object that a hook gets on stdin.
func ReadPayload(r io.Reader) (gjson.Result, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, usualPayload))
	_, err := buffer.ReadFrom(io.LimitReader(r, MaxPayload+1))
	data := buffer.Bytes()
	switch {
	case err != nil:
		return gjson.Result{}, err
	case len(data) > MaxPayload:
		return gjson.ParseBytes(data), ErrTooLarge
	case jsonc.Measure(data).Depth > jsonc.MaxDepth:
		return gjson.Result{}, jsonc.ErrTooDeep
	case !utf8.Valid(data) || !gjson.ValidBytes(data):
		return gjson.Result{}, errors.New("the payload is not JSON")
	}
	object := gjson.Parse(unsafe.String(&data[0], len(data))) // nothing else holds data, and a copy would cost page faults
	return object, Unrepeated(object)
}

// Unrepeated refuses an object with a key twice, of which the host may read the other.
func Unrepeated(object gjson.Result) error {
	if key, repeated := jsonc.Repeated(object); repeated {
		return fmt.Errorf("the key %q appears twice", key)
	}
	return nil
}
