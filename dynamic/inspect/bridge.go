package inspect

import (
	"iter"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file converts between the types of package dynamic and the machinery.

// open returns the tree behind m, or nil for a nil or zero message.
func open(m *dynamic.Message) *tree.Value { return (*opaque.Message)(m).Open() }

// openAll yields the trees behind the messages, without the nil ones.
func openAll(messages iter.Seq[*dynamic.Message]) iter.Seq[*tree.Value] {
	return func(yield func(*tree.Value) bool) {
		if messages != nil {
			messages(func(m *dynamic.Message) bool { return open(m) == nil || yield(open(m)) })
		}
	}
}

func tableOf(t *dynamic.Type) *wire.Table { return (*opaque.Type)(t).Table() }

func valueOf(v tree.Value) dynamic.Value { return dynamic.Value(opaque.NewValue(v)) }

func typeOf(t *wire.Table) *dynamic.Type { return (*dynamic.Type)(&t.Handle) }

func schemaOf(r *dynamic.Resolver) *wire.Schema { return (*opaque.Resolver)(r) }

func failed(op string, err error) *dynamic.Error { return (*dynamic.Error)(opaque.NewError(op, err)) }
