package edit

import (
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// Start says what New starts from: an empty message, the plain example, or varied examples.
type Start struct {
	Example, Varied bool
	Count           int64
	Seed            uint64
}

// New makes the edits in each new message, and writes it.
func New(r *feed.Reader, o Options, start Start) error {
	switch {
	case start.Varied && !start.Example:
		return console.Usagef("--count and --seed are for --example")
	case start.Count < 1:
		return console.Usagef("--count must be at least 1")
	}
	typ, err := r.NamedType()
	if err != nil {
		return err
	}
	s, w := newScript(r, o), output.NewWriter(r, o.Output)
	s.isNew = true
	return w.Finish(s.writeNew(w, typ, start))
}

func (s *script) writeNew(w *output.Writer, typ *dynamic.Type, start Start) error {
	sole := start.Count == 1
	options := w.EncodeOptions(s.reader, output.JSONStyle{Pretty: sole && w.ForPeople()})
	var t tally
	for i := range start.Count {
		example, err := start.message(s.reader, typ, uint64(i))
		if err != nil {
			return err
		}
		message, met, err := s.apply(example, false, i == 0)
		if err != nil {
			return err
		}
		t.add(met)
		if i == start.Count-1 {
			if err := s.checkMatches(t, "", false); err != nil {
				return err
			}
		}
		if message == nil {
			return errRemoved
		}
		if i == 0 {
			if err := w.Open(form.Form{Format: form.Binary}, sole); err != nil {
				return err
			}
		}
		if err := w.Put(w, output.Item{Message: message, Options: options}); err != nil {
			return err
		}
	}
	return nil
}

// message returns the one with the index, under the reader's limit on depth.
func (s Start) message(r *feed.Reader, typ *dynamic.Type, index uint64) (_ *dynamic.Message, err error) {
	var example *dynamic.Message
	switch {
	case s.Varied:
		example, err = inspect.RandomExample(typ, s.Seed, index)
	case s.Example:
		example, err = inspect.Example(typ)
	}
	var data []byte
	if example != nil {
		data, err = example.Encode(dynamic.Binary)
	}
	if err != nil {
		return nil, err
	}
	return typ.Decode(dynamic.Binary, data, r.DecodeOptions()...)
}
