package table

import (
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file reaches inside the types of package dynamic, so that a cell costs no allocation.

// typeOf returns the type of v, or nil if v is not one message.
func typeOf(v dynamic.Value) *dynamic.Type {
	content := opaque.Value(v).Content()
	if content.Field == nil || content.Field.Class != wire.Message || content.Shape() != tree.Single {
		return nil
	}
	return (*dynamic.Type)(opaque.TypeOf(content.Field.Message))
}

func valueOf(m *dynamic.Message) dynamic.Value {
	return dynamic.Value(opaque.ValueOf((*opaque.Message)(m).Held().ToSearch().Pack()))
}

// eachValue is Select in the message start, for a caller that needs only the values. It stops at an error of take.
func eachValue(start dynamic.Value, p *dynamic.Path, take func(dynamic.Value) error) (stopped error) {
	var message tree.Value
	opaque.Value(start).Content().Into(&message)
	message.Field = message.Table().Self
	program, err := (*opaque.Path)(p).Program().For(message.Table())
	if err == nil {
		err = program.Values(&message, func(v tree.Packed, _ path.Location) bool {
			stopped = take(dynamic.Value(opaque.ValueOf(v)))
			return stopped == nil
		})
	}
	if err == nil {
		return stopped
	}
	failure := &dynamic.Error{Op: "Select", Err: message.Field.Conceal(err, message.Depth)}
	failure.Path, failure.Offset, failure.Line, failure.Column = errs.Whereabouts(failure.Err)
	return failure
}
