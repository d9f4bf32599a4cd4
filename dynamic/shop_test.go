package dynamic_test

import "github.com/dynpb/dynpb/internal/test/fixture"

// The tests and the examples use package fixture under these short names.
var (
	load, types, typeNamed    = fixture.Load, fixture.Types, fixture.Type
	accountTypes, accountType = fixture.AccountTypes, fixture.AccountType
	fromText, order, account  = fixture.FromText, fixture.Order, fixture.Account
	reference, wantContent    = fixture.Reference, fixture.WantContent
	unhex                     = fixture.Unhex
)

const sample = fixture.Sample

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
