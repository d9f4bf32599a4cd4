package inspect

import (
	"iter"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/tree"
)

// These convert between the types of package dynamic and the machinery.
var (
	access = opaque.Dynamic.(opaque.Access[dynamic.Resolver, dynamic.Type, dynamic.Message, dynamic.Value, dynamic.Error])

	open, tableOf, schemaOf = access.Message, access.Table, access.Schema
	valueOf, typeOf, failed = access.ValueOf, access.TypeOf, access.ErrorOf
)

// openAll yields the trees behind the messages, without the nil ones.
func openAll(messages iter.Seq[*dynamic.Message]) iter.Seq[*tree.Value] {
	return func(yield func(*tree.Value) bool) {
		if messages != nil {
			messages(func(m *dynamic.Message) bool { return open(m) == nil || yield(open(m)) })
		}
	}
}
