package inspect

import (
	"math/rand/v2"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/example"
)

// Example returns a message to start from. Every field has a plausible value, each list and map
// has one, and each oneof has one member. Extensions are left out.
//
// Nested messages are filled in the same way, level by level, up to about 250 values in all. One
// that does not fit, or that lies inside a message of its own type, has only its required fields.
// A type whose required fields go round in a circle is [dynamic.ErrRequired].
func Example(t *dynamic.Type) (*dynamic.Message, error) { return exampleOf("Example", t, nil) }

// RandomExample is [Example] with varied values, lengths of lists and members of oneofs, and with
// some optional fields unset. It returns the record with that index in the endless series
// of a seed. The same schema, seed and index give the same message on any machine.
func RandomExample(t *dynamic.Type, seed, index uint64) (*dynamic.Message, error) {
	return exampleOf("RandomExample", t, rand.NewPCG(seed, index))
}

func exampleOf(op string, t *dynamic.Type, random *rand.PCG) (*dynamic.Message, error) {
	table := tableOf(t)
	if table == nil {
		return nil, failed(op, errs.New(dynamic.ErrValue, "the Type is nil or a zero value"))
	}
	data, err := example.Make(table, random)
	if err != nil {
		return nil, failed(op, err)
	}
	return t.Decode(dynamic.Binary, data, dynamic.Lend())
}
