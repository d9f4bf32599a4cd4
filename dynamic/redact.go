package dynamic

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// isMasked reports whether all of v is kept from people: it is secret, it was read from inside
// a secret, or it is the unopened payload of an Any.
func isMasked(v *tree.Value) bool {
	return v.Field.IsSecret() || v.Depth.Secret || v.Field.IsPayload()
}

// IsSecret reports whether [Value.String] masks all of the value: it is that of a secret field, it was read
// from inside one, or it is the unopened payload of an Any.
func (v Value) IsSecret() bool { return v.IsValid() && isMasked(new(v.open())) }

// describe returns v as text for people, which cannot fail.
func describe(v *tree.Value) string {
	if isMasked(v) {
		return wire.Redacted
	}
	// An Empty stands for a message without a schema, of which nothing else could be shown.
	untyped := v.IsMessage() && (v.Table().Desc == nil || v.Table().Name() == "google.protobuf.Empty")
	text, _ := textformat.Write(nil, v, encoding.WriteOptions{EmitUnknown: true, Mask: !untyped})
	return string(text)
}

// String is [Value.String] of the match's value.
func (m Match) String() string { return m.Value.String() }

var redactedField = wire.Scalar(protoreflect.StringKind)

// redacted returns v as the option Redact has it.
func redacted(v *tree.Value, discardUnknown bool) (*tree.Value, error) {
	f := v.Field
	switch {
	case isMasked(v) && v.IsMessage() && !f.IsSecret(): // a message stays one, for binary's sake
		return &tree.Value{Field: f, Depth: v.Depth}, nil
	case isMasked(v):
		return &tree.Value{Field: redactedField, Data: []byte(wire.Redacted)}, nil
	case f.Element().Class != wire.Message:
		return v, nil
	}
	t := f.Message
	if v.Shape != tree.Single {
		t = f.Parent
	}
	data, err := t.Redact(v.Copied().Data, v.Depth, discardUnknown)
	return &tree.Value{Field: f, Data: data, Depth: v.Depth, Shape: v.Shape}, err
}

// concealed takes out of an error about v what it quotes of a secret.
func concealed(v *tree.Value, err error) error {
	if err == nil {
		return nil
	}
	return v.Field.Conceal(err, v.Depth)
}
