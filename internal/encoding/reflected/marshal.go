package reflected

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/wire"
)

// Marshal returns the encoding of m, which is not checked. t is m's own type, or nil.
//
// Generated code has a marshaler that is many times quicker than an Encoder. But it overflows
// the stack on a cycle and does not say where a fault is, so it gets only a message that is
// known to end, and an Encoder gets any other and reports the faults.
func Marshal(t *wire.Table, m protoreflect.Message, depth wire.Depth) ([]byte, error) {
	const mostMessages = 1 << 24
	budget := mostMessages
	if methods := m.ProtoMethods(); t != nil && methods != nil && methods.Marshal != nil && ends(t, m, depth, &budget) {
		options := proto.MarshalOptions{AllowPartial: true, Deterministic: true}
		size := options.Size(m.Interface())
		if err := wire.CheckSize(int64(size)); err != nil {
			return nil, err
		}
		options.UseCachedSize = true
		if data, err := options.MarshalAppend(make([]byte, 0, size), m.Interface()); err == nil {
			return data, nil
		}
	}
	var e Encoder
	err := e.Message(t, m, depth)
	return e.Out.Bytes(), err
}

// ends reports whether m stays within the limit on depth and a budget of messages, and has
// no extension that is a message. It looks only into the fields that could go on for ever.
func ends(t *wire.Table, m protoreflect.Message, depth wire.Depth, budget *int) bool {
	if t.IsShallow() {
		return true
	}
	*budget--
	if *budget < 0 || depth.Level > depth.Limit || t.Desc.ExtensionRanges().Len() > 0 && hasMessageExtension(m) {
		return false
	}
	for _, f := range t.Fields {
		if f.Message == nil || f.Message.IsShallow() || f.Desc.IsExtension() || !m.Has(f.Desc) {
			continue
		}
		if !fieldEnds(f, m.Get(f.Desc), depth.In(f), budget) {
			return false
		}
	}
	return true
}

func fieldEnds(f *wire.Field, v protoreflect.Value, depth wire.Depth, budget *int) bool {
	switch {
	case f.IsMap():
		return entriesEnd(f.Value.Message, v.Map(), depth, budget)
	case f.Repeated:
		list := v.List()
		for i := range list.Len() {
			if !ends(f.Message, list.Get(i).Message(), depth, budget) {
				return false
			}
		}
		return true
	}
	return ends(f.Message, v.Message(), depth, budget)
}

func entriesEnd(t *wire.Table, entries protoreflect.Map, depth wire.Depth, budget *int) bool {
	for _, value := range entries.Range {
		if !ends(t, value.Message(), depth, budget) {
			return false
		}
	}
	return true
}

func hasMessageExtension(m protoreflect.Message) bool {
	for desc := range m.Range {
		if desc.IsExtension() && desc.Message() != nil {
			return true
		}
	}
	return false
}

// Reflect is m.ProtoReflect, or nil if m has nothing to call that on, as when it embeds a nil message.
func Reflect(m proto.Message) (reflected protoreflect.Message) {
	defer func() { _ = recover() }()
	return m.ProtoReflect()
}
