package dynamic_test

import (
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

func TestAValueTellsItsType(t *testing.T) {
	m := order(sample)
	person := must(dynamic.Get[*dynamic.Message](m, "buyer")).Type().String()
	for _, c := range []struct {
		value              dynamic.Value
		name               string
		isWhole, isMessage bool
	}{
		{dynamic.Value{}, "", false, false},
		{must(m.GetField("blob")), "bytes", false, false},
		{must(m.GetField("buyer")), person, false, true},
		{must(m.GetField("seats[5]")), person, false, true},
		{must(m.GetField("items[0].tags")), "list of string", true, false},
	} {
		v := c.value
		if v.TypeName() != c.name || v.IsWhole() != c.isWhole || v.IsMessage() != c.isMessage || (v.Message() != nil) != c.isMessage {
			t.Errorf("%v: got %q, %t, %t and %v; want %q, %t and %t", v, v.TypeName(), v.IsWhole(), v.IsMessage(), v.Message(), c.name, c.isWhole, c.isMessage)
		}
	}
}
