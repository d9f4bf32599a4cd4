// Package check finds what a message's schema does not explain, and what it misses.
package check

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Message yields the problems of the message v, each with its path.
func Message(v *tree.Value, yield func(error) bool) {
	report := func(steps []tree.Step, err error) bool {
		at, _ := show.MaskedPath(steps)
		return yield(errs.PrependPath(err, at))
	}
	for steps := range v.Missing {
		if !report(steps, errs.New(errs.ErrRequired, "missing required field %s", steps[len(steps)-1].Field.Desc.FullName())) {
			return
		}
	}
	for found := range v.Audit {
		if errors.Is(found.Err, errs.ErrUnresolved) {
			found.Err = errs.New(errs.ErrUnresolved, "unresolved Any of type %s", strs.Brief(found.URL))
		} else if e, ok := errors.AsType[*errs.Error](found.Err); ok {
			e.Path = strings.TrimPrefix(e.Path, tree.PathOf(found.Steps))
		}
		if found.Err != nil && !report(found.Steps, found.Err) {
			return
		}
		for record := range wire.Records(found.Unknown) {
			err := encoding.KeptError(found.Table, found.Unknown[record.Start:record.End])
			if err == nil {
				err = errs.New(errs.ErrUnknownField, "%s", unknown(found.Table, record))
			}
			if !report(found.Steps, err) {
				return
			}
		}
	}
}

// unknown describes a record that the type does not explain.
func unknown(t *wire.Table, record *wire.Record) string {
	text := fmt.Sprintf("unknown field %d in %s", record.Number(), t.Name())
	switch f := t.Field(record.Number()); {
	case f == nil:
		return text
	case f.Element().Enum != nil && record.Type() == f.Wire:
		return fmt.Sprintf("%s, a value that the enum of %s does not have", text, f.Name)
	default:
		return fmt.Sprintf("%s, whose wire type does not fit %s", text, f.Name)
	}
}
