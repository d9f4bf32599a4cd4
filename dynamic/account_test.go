package dynamic_test

import (
	"context"
	"sync"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

var accountTypes = sync.OnceValue(func() *dynamic.Resolver {
	return dynamic.NewResolver(must(schema.Load(context.Background(), "testdata/account.proto")).Files()...)
})

func accountType() *dynamic.Type { return must(accountTypes().Type("Account")) }

// account is fromText for an acme.Account.
func account(text string) *dynamic.Message {
	return must(accountType().From(reference(accountType(), text)))
}
