// Package bridge converts between the types of package dynamic and the machinery
// behind them, for what the command does beyond the public API.
package bridge

import (
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Schema returns the compiled types of a load.
func Schema(r *dynamic.Resolver) *wire.Schema { return (*opaque.Resolver)(r) }

// Table returns the compiled form of a type.
func Table(t *dynamic.Type) *wire.Table { return (*opaque.Type)(t).Table() }

// Type is the inverse of Table.
func Type(t *wire.Table) *dynamic.Type { return (*dynamic.Type)(&t.Handle) }

// Tree returns the content of a message, which must only be read.
func Tree(m *dynamic.Message) *tree.Value { return (*opaque.Message)(m).Open() }

// Value is Tree for any value.
func Value(v *dynamic.Value) *tree.Value { return (*opaque.Value)(v).Open() }

// Path returns p for use as a field.
func Path(p *path.Program) *dynamic.Path { return (*dynamic.Path)(p) }

// Error gives an error of the machinery the form that package dynamic would, and
// returns any other as it is.
func Error(err error) error {
	if _, ok := err.(*errs.Error); ok { //nolint:errorlint // a wrapped one has been explained already
		return (*dynamic.Error)(opaque.NewError("", err))
	}
	return err
}
