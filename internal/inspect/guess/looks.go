package guess

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
)

// looks is what a slot's values seem to be.
type looks struct {
	// These are set if any value is so.
	zero, notUTF8 bool
	// These are set if all values are so. wordy is text of several letters.
	empty, text, wordy, slashed, messages bool
	// nested is messages that have text or messages inside, which chance seldom gives.
	nested bool
}

func (s *shape) look(at *slot) *looks {
	if at.looks != nil {
		return at.looks
	}
	l := &looks{empty: true, text: true, wordy: true, slashed: true}
	for _, v := range at.values {
		if at.wire != protowire.BytesType {
			l.zero = l.zero || at.wire != protowire.StartGroupType && v.Bits() == 0
			continue
		}
		start := strs.Prefix(v.Data, 1024)
		l.zero, l.notUTF8 = l.zero || len(start) == 0, l.notUTF8 || !utf8.Valid(start) && !at.cut
		l.empty, l.text = l.empty && len(start) == 0, l.text && schemaless.IsText(start)
		l.wordy, l.slashed = l.wordy && l.text && len(start) > 4, l.slashed && bytes.Contains(start, []byte("/"))
	}
	l.messages = at.wire == protowire.BytesType && !l.text && s.below(at).broken == 0
	l.nested = l.messages && slices.ContainsFunc(at.inner.slots, func(inner *slot) bool {
		below := at.inner.look(inner)
		return inner.wire == protowire.BytesType && (below.wordy || below.messages && inner.bytes > 8)
	})
	at.looks = l
	return l
}
