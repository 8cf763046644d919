package fold

import (
	"unicode/utf8"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
)

// draft is a stream that has been folded as far as it can be with no limit in mind.
type draft struct {
	original []byte
	kind     string
	lines    []text.Line // nil while the stream is as it was
	// shrink returns a view that fits the room, or nil to leave the draft as
	// it is. It is nil for a stream that must not change.
	shrink func(room fit.Room) []text.Line
}

func (d *draft) size() int {
	if d.lines == nil {
		return len(d.original)
	}
	return text.Size(d.lines)
}

// cost returns the room that the draft takes, or all of room if it is far more.
func (d *draft) cost(room fit.Room) fit.Room {
	if d.size() > room.Width*utf8.UTFMax {
		return fit.Room{Width: room.Width + 1, Tokens: room.Tokens + 1}
	}
	return fit.Cost(view(d.print()))
}

func (d *draft) fitInto(room fit.Room) {
	if d.shrink == nil || room.Less(d.cost(room)).Open() {
		return
	}
	if lines := d.shrink(room); lines != nil {
		d.lines = lines
	}
}

// print returns the folded stream, or the original if that is no larger.
func (d *draft) print() []byte {
	if d.size() >= len(d.original) {
		return d.original
	}
	return []byte(text.Join(d.lines))
}
