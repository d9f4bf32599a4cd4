package convert

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// Target is the type that messages are moved to, and what may happen to them on the way.
type Target struct {
	feed.Next
	Renames                     []string
	AllowRounding, AllowPartial bool
}

// move takes messages to a Target.
type move struct {
	types   feed.PerType[*dynamic.Type]
	options []dynamic.Option
	// renames is set if a name may mean another field in the new schema than in the old.
	renames bool
}

// newMove returns nil if there is no target.
func newMove(r *feed.Reader, t Target) (m *move, err error) {
	if len(t.Protos) == 0 && t.Type == "" {
		if len(t.Renames) > 0 || t.AllowRounding || t.AllowPartial {
			return nil, console.Usagef("--rename, --allow-rounding and --allow-partial are for --to-proto or --to-type")
		}
		return nil, nil
	}
	m = &move{renames: len(t.Renames) > 0}
	for _, pair := range t.Renames {
		old, name, ok := strings.Cut(pair, "=")
		if !ok || old == "" {
			return nil, console.Usagef("--rename %s: give the old name and the new, as in --rename items.sku=code", pair)
		}
		m.options = append(m.options, dynamic.Rename(old, name))
	}
	m.options = r.WithDiscard(m.options)
	if t.AllowRounding {
		m.options = append(m.options, dynamic.AllowRounding())
	}
	if r.AllowUnresolved {
		m.options = append(m.options, dynamic.AllowUnresolved())
	}
	if t.AllowPartial {
		m.options = append(m.options, dynamic.AllowPartial())
	}
	m.types, err = r.NextTypes(t.Next)
	return m, err
}

// putMoved writes a message as the target's type.
func (w converter) putMoved(sink *feed.Sink, it feed.Item, options []dynamic.Option) error {
	typ, err := w.move.types(it.Message.Type())
	switch {
	case err != nil:
		return err
	case w.To.Framing == record.Confluent && !w.SchemaID.Given():
		return errors.New("the Confluent header would still name the old schema\n  Give the new one's id with --schema-id")
	case it.Envelope != nil && w.To.Format == it.Source.Format && !w.DropsHeaders() && typ.String() != it.Message.Type().String():
		return fmt.Errorf("%v: the Kubernetes envelope would still name the old type\n  --to-framing none leaves it out", it.Record)
	}
	moved, err := typ.Convert(it.Message, w.move.options...)
	if e, ok := errors.AsType[*errs.Error](err); ok {
		switch {
		case e.Is(dynamic.ErrUnknownField):
			e.Advice = "--rename OLD=NEW gives it a place, --rename OLD= drops it, and --discard-unknown drops all that has no place."
		case e.Is(dynamic.ErrRequired):
			e.Advice = "Other programs will refuse the message. --allow-partial writes it all the same."
		case e.Option == "AllowRounding":
			e.Advice = "--allow-rounding takes the nearest value."
		}
	}
	if err != nil {
		return err
	}
	err = w.Put(sink, output.Item{Message: moved, Options: options, From: it.Record, Salvaged: it.Salvaged})
	if e, ok := errors.AsType[*dynamic.Error](err); ok && it.Message.Type().CanHoldSecret() {
		if w.move.renames || !feed.IsPublicIn(it.Message, e.Path) {
			hideValues(e)
		}
	}
	return err
}

// hideValues takes the keys and the value out of an error of the new schema, which may not know that they are secret.
func hideValues(e *dynamic.Error) {
	cause, ok := errors.AsType[*errs.Error](e)
	if !ok {
		return
	}
	e.Path = cause.Place().MaskedFrom(0).String()
	if cause.Is(dynamic.ErrValue) || cause.Is(dynamic.ErrUnresolved) {
		cause.Text = "the output cannot hold this value. No more is said, since the old schema may have it as secret"
	}
}
