package input

import (
	"cmp"
	"encoding/json"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/wire"
)

// Style tallies the choices that the writer of some JSON made. A count is
// positive if most of the evidence is for the choice, and 0 if there is none.
type Style struct {
	ProtoNames, EnumNumbers, Int64Numbers int
}

// Or returns s, with other's evidence where s has none.
func (s Style) Or(other Style) Style {
	return Style{cmp.Or(s.ProtoNames, other.ProtoNames), cmp.Or(s.EnumNumbers, other.EnumNumbers), cmp.Or(s.Int64Numbers, other.Int64Numbers)}
}

// Style returns the style of a JSON record that holds a message of the type.
func (r *Record) Style(typ *dynamic.Type) Style {
	var (
		style Style
		value any
	)
	if r.Source.Format == dynamic.JSON && json.Unmarshal(r.Data, &value) == nil {
		style.message(bridge.Table(typ), value)
	}
	return style
}

func (s *Style) message(t *wire.Table, value any) {
	object, _ := value.(map[string]any)
	if url, ok := object["@type"].(string); ok && t.WellKnown == wire.Any {
		if inner, err := t.Schema.ByURL(url); err == nil {
			t = inner
		}
	}
	// The keys of a Struct are data, and the other well-known types have one form.
	if t.WellKnown != wire.Ordinary {
		return
	}
	for key, value := range object {
		f := t.Named(key)
		if f == nil {
			continue
		}
		if f.Desc.TextName() != f.Desc.JSONName() {
			tally(&s.ProtoNames, key != f.Desc.JSONName())
		}
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				s.element(f, element)
			}
		case map[string]any:
			if !f.IsMap() {
				s.element(f, value)
				break
			}
			for _, element := range value {
				s.element(f.Value, element)
			}
		case string, float64:
			s.element(f, value)
		}
	}
}

func (s *Style) element(f *wire.Field, value any) {
	_, number := value.(float64)
	switch f.Kind {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		s.message(f.Message, value)
	case protoreflect.EnumKind:
		// A number that has no name is no choice.
		if n, _ := value.(float64); !number || f.Desc.Enum().Values().ByNumber(protoreflect.EnumNumber(n)) != nil {
			tally(&s.EnumNumbers, number)
		}
	case protoreflect.Int64Kind, protoreflect.Uint64Kind, protoreflect.Sint64Kind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		tally(&s.Int64Numbers, number)
	}
}

func tally(count *int, yes bool) {
	if yes {
		*count++
	} else {
		*count--
	}
}
