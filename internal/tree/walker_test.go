package tree_test

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/typepb"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

func TestWalkGoesByMeaningAndSkips(t *testing.T) {
	// The name comes twice, and last, and each field has a name inside it.
	const data = "\x12\x03\x22\x01a" + "\x12\x03\x22\x01b" + "\x0a\x03old" + "\x0a\x03new"
	root := tree.Root(wire.NewSchema(nil).Of(new(typepb.Type).ProtoReflect().Descriptor()), []byte(data), wire.Top)
	var got []string
	for p := range root.Walk {
		text := tree.PathOf(p.Steps)
		if text == "fields[0]" {
			p.Skip()
		}
		if p.Field.Class == wire.String {
			text += "=" + string(p.Data)
		}
		got = append(got, text)
	}
	if want := []string{".", "name=new", "fields", "fields[0]", "fields[1]", "fields[1].name=b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
