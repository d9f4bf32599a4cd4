package path

import (
	"errors"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// searchStart is a .. step at a place.
type searchStart struct {
	step *step
	path string
}

// searchedMessage is the key of runner.verdicts: a .. step in a filter, and a message, identified by its node or by
// the address of its bytes.
type searchedMessage struct {
	step *step
	node *tree.Node
	data *byte
	size int
}

// search runs a .. step from the message v.
func (r *runner) search(s *step, v *tree.Value, yield Yield) error {
	// A later .. starts from matches that may lie inside each other. Going
	// through a message twice would match its fields twice.
	again := r.searches > 0
	if again && r.searched == nil {
		r.searched = map[searchStart]bool{}
	}
	if r.selecting {
		v.Freeze()
	}
	r.searches++
	err := r.descend(s, *v, again, yield)
	r.searches--
	return err
}

// descend runs s on v and all below it.
func (r *runner) descend(s *step, v tree.Value, again bool, yield Yield) error {
	// A .. in the filter of another .. reaches the same message again from every level above it. Unless the filter
	// compares two paths, its result there is always the same, and so can be cached.
	if c := r.probe.condition; again && c != nil && c.right == nil {
		return r.descendOnce(s, &v, yield)
	}
	if again {
		start := searchStart{s, tree.PathOf(r.link(len(r.frames)).Steps(nil))}
		if r.searched[start] {
			return nil
		}
		r.searched[start] = true
	}
	return r.searchIn(s, &v, again, yield)
}

func (r *runner) descendOnce(s *step, v *tree.Value, yield Yield) error {
	// A message this small has few levels, and is quicker to search again.
	const small = 32
	if v.Node == nil && len(v.Data) < small {
		return r.searchIn(s, v, true, yield)
	}
	key := searchedMessage{step: s, node: v.Node}
	if v.Node == nil {
		key.data, key.size = &v.Data[0], len(v.Data)
	}
	err, known := r.verdicts[key]
	if !known {
		err = r.searchIn(s, v, true, yield)
		if r.verdicts == nil {
			r.verdicts = map[searchedMessage]error{}
		}
		r.verdicts[key] = err
	}
	return err
}

func (r *runner) searchIn(s *step, v *tree.Value, again bool, yield Yield) error {
	// A write needs to see everything, also in its filter. So does a read of every field.
	if r.writer != nil || r.strict && s.search.name == "*" {
		if err := r.checkHidden(s.search, v); err != nil {
			return err
		}
	}
	if v.Table().WellKnown == wire.Any {
		return r.descendAny(s, v, again, yield)
	}
	outer := len(r.fields)
	for value := range v.Fields {
		r.fields = append(r.fields, value)
	}
	fields := r.fields[outer:]
	err := r.matchFields(s.search, v, fields, yield)
	for i := 0; i < len(fields) && err == nil; i++ {
		if fields[i].Field.Element().Class != wire.Message {
			continue
		}
		fields[i].Items(func(at tree.Step, inner tree.Value) bool {
			r.push(at)
			err = r.descend(s, inner, again, yield)
			r.pop()
			return err == nil
		})
	}
	r.fields = r.fields[:outer]
	return err
}

// matchFields runs the rest of the path from each set field of v that the search selects, and from each map entry
// whose key it selects.
func (r *runner) matchFields(s *search, v *tree.Value, fields []tree.Value, yield Yield) error {
	branches := s.branches(v.Table())
	mayMisread := r.strict && !r.keepsUnknown && len(branches) > 0 && v.HasUnknown()
	for _, branch := range branches {
		for len(fields) > 0 && fields[0].Field.Number < branch.field.Number {
			fields = fields[1:]
		}
		found := len(fields) > 0 && fields[0].Field == branch.field
		switch {
		case found && branch.byKey:
			_, found = fields[0].Lookup(branch.next.key)
		case !found && !branch.byKey:
			found = mayMisread && v.Misread(branch.field) // r.field then reports the error
		}
		if !found {
			continue
		}
		if err := r.field(branch, v, yield); err != nil {
			return err
		}
	}
	return nil
}

// checkHidden deals with the data in the message v that a .. cannot match. Unknown fields may hold
// what the search looks for, so they are an error. Shadowed records that may hold it are dropped.
func (r *runner) checkHidden(s *search, v *tree.Value) error {
	hidden := v.Hidden()
	if hidden.Unknown && !r.keepsUnknown && (hidden.Strays || !encoding.OnlyDigits(v.Table(), v.Bytes())) {
		err := errs.New(errs.ErrUnknownField, "%s has fields that the schema lacks, and .. cannot look inside them", v.Table().Name())
		err.Advice = "Discard those first, or let them pass"
		return r.here(err.Lifted("KeepUnknown"))
	}
	if !r.writing {
		return nil
	}
	var dropped []*wire.Field
	for i := range hidden.Shadowed {
		old := &hidden.Shadowed[i]
		if slices.Contains(dropped, old.Field) || !s.lingersIn(old) {
			continue
		}
		dropped = append(dropped, old.Field)
		e := tree.Edit{At: tree.Step{Field: old.Field}, Verb: tree.Unshadow}
		r.tell(len(r.frames), &e)
		if err := r.send(len(r.frames), &e); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) descendAny(s *step, v *tree.Value, again bool, yield Yield) error {
	_, payload := v.Any()
	inner, err := v.Unpack()
	switch e, _ := errors.AsType[*errs.Error](err); {
	case err != nil && payload.Size() == 0:
		// Whatever its type, there is nothing in it to miss.
		return nil
	case errs.LacksType(err) && r.keepsUnknown:
		return nil
	case errs.LacksType(err):
		return r.here(e.Lifted("KeepUnknown"))
	case err != nil:
		return r.here(err)
	case inner.Field == nil:
		return nil
	case s.search.option != nil:
		if err := s.search.option.checkBelow(inner.Table()); err != nil {
			return r.here(err)
		}
	}
	r.push(tree.UnpackStep(v.Table(), inner.Table()))
	err = r.descend(s, inner, again, yield)
	r.pop()
	return err
}

// lingersIn reports whether a shadowed value is, or may contain, a copy of the field that s looks for. Its unknown
// fields may contain one. A redaction has to remove such copies too.
func (s *search) lingersIn(v *tree.Value) bool {
	f := v.Field
	switch {
	case s.selects(f), s.selectsKeysOf(f) && f.ReadKey(v.Data).Text == s.name:
		return true
	case f.Message == nil:
		return f.Class == wire.Bytes && f.Parent.WellKnown == wire.Any
	case f.Message.WellKnown == wire.Any:
		return true
	}
	for r := range wire.Records(v.Data) {
		if g := f.Message.FieldOf(v.Data, r); g == nil || s.lingersIn(&tree.Value{Field: g, Data: v.Data[r.Body:r.Stop]}) {
			return true
		}
	}
	return false
}
