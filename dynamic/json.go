package dynamic

import (
	"bytes"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// MarshalJSON is [Message.MarshalJSON] of the message as it is now, or the builder's
// error. It implements json.Marshaler.
func (b *Builder) MarshalJSON() ([]byte, error) {
	m, err := b.build("MarshalJSON", true)
	if err != nil {
		return nil, err
	}
	return m.MarshalJSON()
}

// UnmarshalJSON replaces the builder's message with one in protobuf's JSON. It implements
// json.Unmarshaler. encoding/json cannot know the type, so the builder must come from
// [Type.NewBuilder]. Required fields are left to [Builder.Build].
//
// As elsewhere in encoding/json, null does nothing. Neither does input that is an error,
// and that does not become the builder's error.
func (b *Builder) UnmarshalJSON(data []byte) error {
	if b.isZero() {
		return failed("UnmarshalJSON", errNoType())
	}
	old, err := b.current()
	if err != nil {
		return b.failed("UnmarshalJSON", err)
	}
	if string(bytes.TrimSpace(data)) == "null" && old.Table().WellKnown != wire.JSONValue {
		return b.Err()
	}
	m, err := b.Type().Decode(JSON, data, AllowPartial(), MaxDepth(int(old.Depth.Limit-old.Depth.Level)))
	if err != nil {
		return err
	}
	return b.Clear().MergeFrom(m).Err()
}

// UnmarshalJSON always fails, where encoding/json would read nothing and say nothing. A
// Message is immutable: use [Type.Decode], or unmarshal into a [Builder].
func (*Message) UnmarshalJSON([]byte) error { return errImmutable("Message") }

// UnmarshalJSON always fails, as [Message.UnmarshalJSON] does.
func (*Value) UnmarshalJSON([]byte) error { return errImmutable("Value") }

func errImmutable(what string) error {
	return failed("UnmarshalJSON", errs.New(ErrValue, "a %s is immutable. Use Type.Decode, or unmarshal into a Builder from Type.NewBuilder", what))
}
