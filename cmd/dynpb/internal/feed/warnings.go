package feed

import (
	"regexp"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file has the warnings of a filter or a value that may not mean what it seems to.

// Defaulted is the warning of a filter that holds because a place is unset.
func Defaulted(unset *tree.Trail) console.Warning {
	return console.Warning{
		Format: "a filter matches because %s is unset, and so reads as its default\n  To leave such places out, begin the filter with has(…) &&",
		Args:   []any{unset.String()},
	}
}

func (f *Feed) warnDefaulted(it Item, sink *Sink) {
	if it.Selected && it.unset != nil {
		f.reader.Warner(it.Record, sink)(Defaulted(it.unset))
	}
}

// These are the spellings of bytes that dynpb prints. Many a word is base64 or hex
// by chance, so it takes padding, a prefix or the length of an id.
var (
	likeBase64 = regexp.MustCompile(`^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)$`)
	likeHex    = regexp.MustCompile(`^(0x([[:xdigit:]]{2})+|([[:xdigit:]]{2}){8,})$`)
)

// CheckBytes warns if text, which is given for the field f, seems to spell its
// bytes rather than be them.
func (r *Reader) CheckBytes(f *wire.Field, text string) {
	if f = f.Element(); f.Message != nil && f.Message.WellKnown == wire.Wrapper {
		f = f.Message.Fields[0]
	}
	if f.Class != wire.Bytes || f.IsHex(r.Hex) {
		return
	}
	for spelling, like := range map[string]*regexp.Regexp{"base64": likeBase64, "hex": likeHex} {
		if like.MatchString(text) {
			r.Console.WarnOncef("%s looks like %s, but bytes are taken as they stand\n"+
				"  With --hex %s they are read and printed as hex. If text is meant, add .as(string) to the path.", strs.Brief(text), spelling, f.HexName())
		}
	}
}
