package change

import (
	"fmt"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/query"
	"github.com/dynpb/dynpb/dynamic"
)

// Apply makes the edit in b, and reports whether it matched any place.
func (s *Step) Apply(b *dynamic.Builder, warn func(query.Warning)) (matched bool, err error) {
	if s.Verb == Merge {
		return true, b.MergeFrom(s.value).Err()
	}
	p := s.path.Watch(warn, func() { matched = true })
	switch s.Verb {
	case Clear:
		b.ClearField(p)
	case Add:
		b.AddRepeatedField(p, s.value)
	default:
		b.SetField(p, s.value)
	}
	return matched, b.Err()
}

// WhyNot says what is missing, if the edit names one place that b lacks.
func (s *Step) WhyNot(b *dynamic.Builder) error { return s.path.WhyNot(b) }

func brief(text string) string {
	const most = 100
	if len(text) <= most+20 {
		return text
	}
	end := most
	for !utf8.RuneStart(text[end]) && end > most-utf8.UTFMax {
		end--
	}
	return fmt.Sprintf("%s… (%d more bytes)", text[:end], len(text)-end)
}
