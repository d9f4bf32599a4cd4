package mask

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file reads the option google.api.field_behavior, which AIP-203 defines. It finds the option by its number,
// since a load may lack the file that declares it.

// behavior says what an update may do to a field.
type behavior uint8

const (
	writable behavior = iota
	// immutable is for IMMUTABLE and IDENTIFIER. To change such a field is an error.
	immutable
	// outputOnly is for OUTPUT_ONLY. An update of such a field is ignored.
	outputOnly
)

const behaviorNumber = 1052

var (
	behaviorByNumber = map[uint64]behavior{3: outputOnly, 5: immutable, 8: immutable}
	behaviorByName   = map[string]behavior{"OUTPUT_ONLY": outputOnly, "IMMUTABLE": immutable, "IDENTIFIER": immutable}
)

func readBehavior(f *wire.Field) (b behavior) {
	for _, lost := range wire.LostOptions(f.Desc.Options()) {
		if strs.IsNameSuffix(lost.Name, "google.api.field_behavior") {
			b = max(b, behaviorByName[lost.Value])
		}
	}
	options, err := proto.MarshalOptions{AllowPartial: true}.Marshal(f.Desc.Options())
	if err != nil || !wire.IsMessage(options, wire.Top) {
		return b
	}
	for r := range wire.Records(options) {
		// The contents are one varint, or several that are packed.
		for values := options[r.Body:r.Stop]; r.Number() == behaviorNumber; {
			value, size := protowire.ConsumeVarint(values)
			if size < 0 {
				break
			}
			b, values = max(b, behaviorByNumber[value]), values[size:]
		}
	}
	return b
}

// behaviorsOf returns the fields of t that are not writable.
func behaviorsOf(t *wire.Table) map[*wire.Field]behavior {
	const key = "\x00behaviors"
	behaviors, known := t.Cache.Load(key).(map[*wire.Field]behavior)
	if known {
		return behaviors
	}
	behaviors = map[*wire.Field]behavior{}
	for _, f := range t.Fields {
		if b := readBehavior(f); b != writable {
			behaviors[f] = b
		}
	}
	t.Cache.Store(key, behaviors)
	return behaviors
}

// isGuarded reports whether a message of the type t can hold a field that is not writable,
// at any depth outside an Any. t may be nil.
func isGuarded(t *wire.Table) bool {
	const key = "\x00guarded"
	if t == nil {
		return false
	}
	if guarded, known := t.Cache.Load(key).(bool); known {
		return guarded
	}
	tables, seen := []*wire.Table{t}, map[*wire.Table]bool{t: true}
	for i := 0; i < len(tables); i++ {
		for _, f := range tables[i].Fields {
			if f.Message != nil && !seen[f.Message] {
				seen[f.Message], tables = true, append(tables, f.Message)
			}
		}
	}
	guarded := slices.ContainsFunc(tables, func(t *wire.Table) bool { return len(behaviorsOf(t)) > 0 })
	t.Cache.Store(key, guarded)
	return guarded
}
