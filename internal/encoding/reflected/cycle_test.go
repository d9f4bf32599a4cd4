package reflected_test

import (
	"errors"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

var nodeType = sync.OnceValue(func() *dynamic.Type {
	return must(fixture.Compile(`syntax = "proto3"; message Node { Node next = 1; repeated Node list = 2; map<int32, Node> table = 3; }`).Type("Node"))
})

// protoreflect's Set shares its value, so a caller can ask for a message that contains itself.
func TestACycleThroughProtoreflectIsAnError(t *testing.T) {
	type message = protoreflect.Message
	fields := nodeType().Descriptor().Fields()
	next, list, table := fields.ByName("next"), fields.ByName("list"), fields.ByName("table")
	key := protoreflect.ValueOfInt32(1).MapKey()
	for place, put := range map[string]func(into, m message){
		"a field":    func(into, m message) { into.Set(next, protoreflect.ValueOfMessage(m)) },
		"an element": func(into, m message) { into.Mutable(list).List().Append(protoreflect.ValueOfMessage(m)) },
		"an entry":   func(into, m message) { into.Mutable(table).Map().Set(key, protoreflect.ValueOfMessage(m)) },
		"a whole list": func(into, m message) {
			whole := into.NewField(list)
			whole.List().Append(protoreflect.ValueOfMessage(m))
			into.Set(list, whole)
		},
	} {
		for shape, tie := range map[string]func(a, b, c message){
			"itself":          func(a, _, _ message) { put(a, a) },
			"its child":       func(a, _, _ message) { put(a.Mutable(next).Message(), a) },
			"a child, itself": func(a, _, _ message) { child := a.Mutable(next).Message(); put(child, child) },
			"two":             func(a, b, _ message) { put(a, b); put(b, a) },
			"two, other way":  func(a, b, _ message) { put(b, a); put(a, b) },
			"three":           func(a, b, c message) { put(a, b); put(b, c); put(c, a) },
			"below the top":   func(a, b, c message) { put(a, b); put(b, c); put(c, b) },
		} {
			t.Run(place+"/"+shape, func(t *testing.T) {
				a := nodeType().NewBuilder()
				tie(a.ProtoReflect(), nodeType().NewBuilder().ProtoReflect(), nodeType().NewBuilder().ProtoReflect())
				if data, err := proto.Marshal(a); !errors.Is(err, dynamic.ErrLimit) {
					t.Errorf("Marshal gives %x, %v", data, err)
				}
				if data, err := protojson.Marshal(a); !errors.Is(err, dynamic.ErrLimit) {
					t.Errorf("protojson gives %s, %v", data, err)
				}
				if m, err := a.Build(); !errors.Is(err, dynamic.ErrLimit) {
					t.Errorf("Build gives %v, %v", m, err)
				}
			})
		}
	}
}
