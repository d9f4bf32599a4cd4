package path

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file is the executor's part for fields that no schema declares.

// undeclaredField runs s from v, which is a message, or a record that was guessed to be something else.
func (r *runner) undeclaredField(s *step, v *tree.Value, yield Yield) (err error) {
	u, data, depth := s.undeclared, v.Bytes(), v.Depth
	if v.Field.Message == nil {
		depth = depth.Below()
		if v.Field.Class.IsPackable() || !wire.IsMessage(data, depth) {
			return r.missing("this is no message, so it has no field %s", s.field.Name)
		}
	}
	var (
		count int
		last  tree.Value
	)
	if err := u.values(data, depth, func(v tree.Value) bool { count, last = count+1, v; return true }); err != nil {
		return r.here(err)
	}
	switch {
	case u.choice != nil:
		return r.choose(s, data, depth, count, yield)
	case r.writing && s.next.op == opEnd && r.writer.takesList():
		return r.writeUndeclaredList(s, data, count, depth)
	case count > 1 && isOneRecord(data, s.field):
		return r.here(errs.New(errs.ErrAmbiguous, "field %s holds bytes, which read as %d packed values of %s. Write %[1]s[*] for all, or %[1]s[0] for the first", s.field.Name, count, s.field.TypeName()))
	case count > 1:
		return r.here(errs.New(errs.ErrAmbiguous, "field %s occurs %d times. Write %[1]s[*] for all, or %[1]s[0] for the first", s.field.Name, count))
	case count == 0 && r.writing && !r.clearing && !s.field.IsUntyped() && (!r.skipAbsent || s.next.op == opEnd):
		last = tree.Value{Field: s.field, Depth: depth.In(s.field)}
	case count == 0 && r.clearing:
		return nil
	case count == 0 && s.field.IsUntyped() && s.next.op == opEnd:
		return r.missing(noWireType, s.field.Name)
	case count == 0 && s.field.IsUntyped():
		return r.missing("there is no field %s. To write inside it, first set %[1]s.as(bytes) to \"\"", s.field.Name)
	case count == 0:
		return r.missing("there is no field %s", s.field.Name)
	}
	r.push(tree.Step{Field: last.Field})
	err = r.run(s.next, last, count > 0, yield)
	r.pop()
	return err
}

func isOneRecord(b []byte, f *wire.Field) bool {
	count := 0
	for r := range wire.Records(b) {
		if r.Number() == f.Number {
			count++
		}
	}
	return count == 1
}

// choose runs the rest of the path from each value that the brackets of s select. The field has count values in
// data.
func (r *runner) choose(s *step, data []byte, depth wire.Depth, count int, yield Yield) (err error) {
	choice := s.undeclared.choice
	from, to := 0, count
	switch {
	case choice.op == opElement && (choice.index >= count || choice.index < -count):
		return r.missing("there is no element %d, since field %s has %d", choice.index, s.field.Name, count)
	case choice.op == opElement:
		from = (choice.index + count) % count
		to = from + 1
	case choice.slice != nil:
		from, to = choice.slice.bounds(count)
	}
	i := -1
	_ = s.undeclared.values(data, depth, func(v tree.Value) bool { // any error was found when the values were counted
		i++
		if i < from || i >= to {
			return i < to
		}
		at, ok := tree.ElementStep(v.Field, i), true
		r.push(at)
		if choice.filter != nil {
			ok, err = r.holds(choice.filter, &v, at.Key)
		}
		if ok {
			err = r.run(s.next, v, true, yield)
		}
		r.pop()
		return err == nil
	})
	return err
}

const noWireType = "there is no field %s. A write makes one if it gives the type, as in %[1]s.as(string)"

// takesList reports whether the write applies to a list: it appends, inserts, or sets an element by its index.
func (w *writer) takesList() bool {
	return w.verb == verbAdd || w.verb == verbSetAt || w.verb == verbInsert
}

// writeUndeclaredList appends, inserts or sets an element of the undeclared field s, which has count values in
// data, a message at the depth. The new value takes the type of the one at its index, or else of the last.
func (r *runner) writeUndeclaredList(s *step, data []byte, count int, depth wire.Depth) error {
	w := r.writer
	values, verb := []any{w.value}, tree.Insert
	index, inRange := w.indexIn(count)
	switch {
	case count == 0 && s.field.IsUntyped():
		return r.missing(noWireType, s.field.Name)
	case w.verb == verbAdd:
		values, index = w.values, count
	case !inRange:
		return r.here(errs.New(errs.ErrNotFound, "the index %d is out of range, since field %s has %d elements", w.index, s.field.Name, count))
	case w.verb == verbSetAt:
		verb = tree.Replace
	}
	f, i := s.field, 0
	_ = s.undeclared.values(data, depth, func(v tree.Value) bool { // any error was found when the values were counted
		f, i = v.Field, i+1
		return i <= index
	})
	w.count++
	for _, value := range values {
		converted, err := convert(w.converter, place{field: f}, depth.In(f), value)
		if err != nil {
			return r.here(errs.PrependPath(err, f.Step()))
		}
		if err := r.edit(len(r.frames), &tree.Edit{At: tree.ElementStep(f, index), Verb: verb, Value: converted}); err != nil {
			return err
		}
	}
	return nil
}

// convertUntyped converts a value for a record that was guessed to be of f's type. If the value
// does not fit that, any type of the same wire type will do.
func convertUntyped(c *coerce.Converter, f *wire.Field, depth wire.Depth, value any) (tree.Value, error) {
	l, isLiteral := value.(coerce.Literal)
	if isLiteral && !strings.HasPrefix(l.Text, `"`) && (f.Class == wire.Bytes || f.Class == wire.Message && !coerce.IsMessageLiteral(value)) {
		return tree.Value{}, errs.New(errs.ErrValue, "this holds no text, and would become the text %s. "+
			`Put text or bytes in double quotes, as in "\x01\xff", or give the type of packed numbers, as in %s[0].as(int64)`, strs.Brief(l.Text), f.Name)
	}
	v, err := c.Single(f, depth, value)
	if err == nil || f.Wire == protowire.StartGroupType || f.Message != nil && coerce.IsMessageLiteral(value) {
		return v, err
	}
	for _, other := range standIns(f.Number, guessedKinds, f.Message, "") {
		if other.Wire != f.Wire || other.Class == wire.Message && other.Message == nil {
			continue
		}
		switch v, misfit := c.Single(other, depth, value); {
		case misfit != nil:
		case other.Kind == protoreflect.Int64Kind:
			return tree.Value{}, errs.New(errs.ErrAmbiguous, "a negative number is written in two ways, and no schema says which. Write %s.as(int64) or %[1]s.as(sint64)", f.Name)
		default:
			return v, nil
		}
	}
	return v, err
}
