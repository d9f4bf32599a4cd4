package feed

import (
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
)

// Feed is one open input with its type: a source of decoded messages.
type Feed struct {
	*input.Source
	// Type is nil if each record has a type of its own. With no schema it is
	// google.protobuf.Empty, in which all fields are unknown.
	Type *dynamic.Type
	// Single is whether the input is known to be one message, and no stream.
	Single bool

	reader  *Reader
	schema  *load.Schema // nil if none was given
	options []dynamic.Option
	prepare Prepare
	ordinal int // among the files of the run
	// typeOf stands in for a Type that is nil.
	typeOf func(*input.Record) (*dynamic.Type, error)
	// otherType names the type of a Confluent value, if that is not the one of -t. It is nil for other inputs.
	otherType func(*input.Record) string
}

// IsDocument reports whether the input is one message, and no stream that happens to have one record. JSON or YAML with
// one value counts as a stream only on standard input, or if its name or a flag says so.
func (f *Feed) IsDocument() bool {
	saysStream := f.Path == "" || form.EndingOf(f.Path).Lines || f.reader.Input.Framing.Given
	return f.HoldsOne() || f.Single && !saysStream
}

// Item is a record and, if it holds one of the feed's type, its message.
type Item struct {
	*input.Record
	Message  *dynamic.Message
	Selected bool // by --where, --limit and their like
	// Salvaged is whether the record is damaged. Message is then its sound start, and
	// may have strings that are not UTF-8.
	Salvaged bool
	// KeepsLayout is whether Message was decoded with dynamic.KeepLayout.
	KeepsLayout bool
}

// HasSchema reports whether the feed's fields have names.
func (f *Feed) HasSchema() bool { return f.schema != nil || f.reader.Schema.Type != "" }

// CheckOverwrite refuses an output that would replace the feed's file and lose part of it.
func (f *Feed) CheckOverwrite(output string, keepsLayout bool) error {
	if keepsLayout || f.Format == form.Binary || !f.Is(output) {
		return nil
	}
	if f.Format == form.YAML {
		return fmt.Errorf("%s: laying the YAML out anew would lose any comments and anchors\n  Write to another file with -o", f.Name)
	}
	for _, rec := range f.Peek(1) {
		if rec.HasComments() {
			return fmt.Errorf("%s: the file has comments, and rewriting it would lose them\n  Write to another file with -o", f.Name)
		}
	}
	return nil
}
