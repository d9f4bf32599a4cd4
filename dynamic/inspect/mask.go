package inspect

import (
	"errors"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/mask"
)

// ErrUnchanged is the error of [ChangedMask] for equal messages. No FieldMask names nothing:
// to an update, one without paths stands for every field that is set. So skip the update.
var ErrUnchanged = errors.New("the messages are equal, so there is no field to name")

// ChangedMask returns the paths of a FieldMask that names the fields in which a and b
// differ, by field number. With it, [dynamic.Builder.ApplyMask] of b turns a into b, but
// for the fields that an update cannot change. If a.Equal(b), the error is [ErrUnchanged].
//
// The paths are those that every protobuf runtime reads. They go into a message that both
// have, and name a list, a map or a well-known type whole. A difference in extensions or
// unknown fields is named by the message that has it, which for the outermost is "*".
//
// The messages must have the same type name. If b is from another load, it is read as
// the type of a, and a value that would change its meaning is an error.
func ChangedMask(a, b *dynamic.Message) ([]string, error) {
	before, after := open(a), open(b)
	switch {
	case before == nil || after == nil:
		return nil, failed("ChangedMask", errs.New(dynamic.ErrValue, "a Message is nil or a zero value"))
	case before.Table().Name() != after.Table().Name():
		return nil, failed("ChangedMask", errs.New(dynamic.ErrValue, "%v and %v are different types", a.Type(), b.Type()))
	}
	t, data := before.Table(), after.Bytes()
	if err := t.Admit(after.Table(), data, after.Depth); err != nil {
		return nil, failed("ChangedMask", err)
	}
	paths := mask.Changed(t, before.Bytes(), data)
	if len(paths) == 0 {
		return nil, ErrUnchanged
	}
	return paths, nil
}
