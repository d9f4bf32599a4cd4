package record

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
)

// checkNotApicurio refuses a value of Apicurio's serializer, which starts as a Confluent one
// does. It has a zero and an id of 4 or 8 bytes, and then in place of the indexes a delimited
// message whose field 1 is the name of the type.
func checkNotApicurio(value []byte) error {
	for _, start := range []string{"\x00", "\x00\x00\x00\x00\x00"} { // no real id needs the upper half of 8 bytes
		idEnd := len(start) + 4
		if len(value) < idEnd || string(value[:len(start)]) != start {
			continue
		}
		ref, size := protowire.ConsumeBytes(value[idEnd:])
		field, hasName := bytes.CutPrefix(ref, []byte{0x0a})
		if name, n := protowire.ConsumeBytes(field); hasName && n == len(field) && protoreflect.FullName(name).IsValid() {
			return errs.New(ErrMalformed, "the value is in Apicurio's framing, not Confluent's: its first %d bytes hold an id and the type's name, %s, and the message follows",
				idEnd+size, name)
		}
	}
	return nil
}
