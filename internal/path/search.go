package path

import (
	"errors"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// searchStart is a .. step at a place.
type searchStart struct {
	step *step
	path string
}

// searchedMessage is a .. step in a filter, and a message by its content.
type searchedMessage struct {
	step *step
	node *tree.Node
	data *byte
	size int
}

// shadowedRecord is a record that no read sees, in the message at trail.
type shadowedRecord struct {
	trail tree.Trail
	field *wire.Field
	start int
}

// search runs a .. step from the message v.
func (r *runner) search(s *step, v *tree.Value) error {
	// A later .. starts from matches that may lie inside each other. Going
	// through a message twice would match its fields twice.
	again := r.searches > 0
	if again && r.searched == nil {
		r.searched = map[searchStart]bool{}
	}
	r.searches++
	err := r.descend(s, *v, again)
	r.searches--
	return err
}

// descend runs s on v and all below it.
func (r *runner) descend(s *step, v tree.Value, again bool) error {
	// A filter under another .. comes to the same messages from every level above them.
	// Unless it has two paths, its verdict on each is always the same.
	if c := r.probe.condition; again && c != nil && c.right == nil {
		return r.descendOnce(s, &v)
	}
	if again {
		start := searchStart{s, r.path()}
		if r.searched[start] {
			return nil
		}
		r.searched[start] = true
	}
	return r.searchIn(s, &v, again)
}

func (r *runner) descendOnce(s *step, v *tree.Value) error {
	// A message this small has few levels, and is quicker to search again.
	const small = 32
	if v.Node == nil && len(v.Data) < small {
		return r.searchIn(s, v, true)
	}
	key := searchedMessage{step: s, node: v.Node}
	if v.Node == nil {
		key.data, key.size = &v.Data[0], len(v.Data)
	}
	err, known := r.verdicts[key]
	if !known {
		err = r.searchIn(s, v, true)
		if r.verdicts == nil {
			r.verdicts = map[searchedMessage]error{}
		}
		r.verdicts[key] = err
	}
	return err
}

func (r *runner) searchIn(s *step, v *tree.Value, again bool) (err error) {
	if r.report != nil && r.report.UnknownFields == "" && (len(v.Unknown()) > 0 || v.HasStrays()) {
		r.report.UnknownFields = r.path()
	}
	if r.writing {
		for start, old := range v.Shadowed() {
			if s.search.lingersIn(&old) {
				r.shadowed = append(r.shadowed, shadowedRecord{r.trail(), old.Field, start})
			}
		}
	}
	if v.Table().WellKnown == wire.Any {
		return r.descendAny(s, v, again)
	}
	if branches := s.search.branches(v.Table()); len(branches) > 0 {
		v.Fields(func(value tree.Value) bool {
			for len(branches) > 0 && branches[0].field.Number < value.Field.Number {
				branches = branches[1:]
			}
			if len(branches) > 0 && branches[0].field == value.Field {
				err = r.field(branches[0], v)
			}
			return err == nil && len(branches) > 0
		})
	}
	if err != nil {
		return err
	}
	v.Fields(func(value tree.Value) bool {
		if r.report != nil && r.report.MapKey == "" {
			r.noteKey(s, &value)
		}
		if value.Field.Element().Class == wire.Message {
			value.Items(func(at tree.Step, inner tree.Value) bool {
				r.push(at)
				err = r.descend(s, inner, again)
				r.pop()
				return err == nil
			})
		}
		return err == nil
	})
	return err
}

func (r *runner) noteKey(s *step, v *tree.Value) {
	if f, key := v.Field, (wire.Key{Text: s.search.name}); f.IsMap() && s.search.name != "*" && s.search.option == nil && f.Key.Class == wire.String {
		if _, ok := v.Lookup(key); ok {
			r.report.MapKey = errs.JoinPath(r.path(), f.EntryPath(key))
		}
	}
}

func (r *runner) descendAny(s *step, v *tree.Value, again bool) error {
	url, payload := v.Any()
	inner, err := v.Unpack()
	switch {
	case err != nil && payload.Size() == 0:
		// Whatever its type, there is nothing in it to miss.
		return nil
	case errors.Is(err, errs.ErrUnresolved) && !r.writing:
		if r.report != nil && r.report.Unresolved == "" {
			r.report.Unresolved, r.report.UnresolvedURL = r.path(), strings.Clone(url)
		}
		return nil
	case err != nil:
		return r.here(err)
	case inner.Field == nil:
		return nil
	}
	r.push(tree.UnpackStep(v.Table(), inner.Table()))
	err = r.descend(s, inner, again)
	r.pop()
	return err
}

// lingersIn reports whether a shadowed value is, or may hold, a copy of the
// field that s looks for. A redaction has to remove those too.
func (s *search) lingersIn(v *tree.Value) bool {
	f := v.Field
	switch {
	case s.selects(f):
		return true
	case f.Message == nil:
		return f.Class == wire.Bytes && f.Parent.WellKnown == wire.Any
	case f.Message.WellKnown == wire.Any:
		return true
	}
	for r := range wire.Records(v.Data) {
		if g := f.Message.FieldOf(v.Data, r); g != nil && s.lingersIn(&tree.Value{Field: g, Data: v.Data[r.Body:r.Stop]}) {
			return true
		}
	}
	return false
}
