package inspect

import (
	"iter"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file converts between the types of package dynamic and the machinery.

// open is nil for a nil or zero Message.
func open(m *dynamic.Message) *tree.Value { return (*opaque.Message)(m).Content() }

// tableOf is nil for a nil or zero Type.
func tableOf(t *dynamic.Type) *wire.Table { return (*opaque.Type)(t).Table() }

func schemaOf(r *dynamic.Resolver) *wire.Schema { return (*opaque.Resolver)(r).Schema() }

func typeOf(t *wire.Table) *dynamic.Type { return (*dynamic.Type)(opaque.TypeOf(t)) }

// contentOf has no Field for the zero Value.
func contentOf(v dynamic.Value) *tree.Value { return new(opaque.Value(v).Content().Value()) }

func valueOf(v *tree.Value) dynamic.Value {
	v.Freeze()
	return dynamic.Value(opaque.ValueOf(v.Pack()))
}

// failed returns an error of the machinery with its place, and without the secrets there.
func failed(op string, err error) *dynamic.Error {
	out := &dynamic.Error{Op: op, Err: wire.Conceal(err)}
	out.Path, out.Offset, out.Line, out.Column = errs.Whereabouts(err)
	return out
}

// openAll yields the trees behind the messages, without the nil ones.
func openAll(messages iter.Seq[*dynamic.Message]) iter.Seq[*tree.Value] {
	return func(yield func(*tree.Value) bool) {
		if messages != nil {
			messages(func(m *dynamic.Message) bool { return open(m) == nil || yield(open(m)) })
		}
	}
}
