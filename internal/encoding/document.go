package encoding

// Document is the JSON or text that a message was decoded from under KeepLayout.
// It never changes.
type Document struct {
	JSON   bool
	Source []byte
	// Data is what Source means, in binary.
	Data []byte
	// Kept holds, in order, the offset of each member that is in Data as an unknown
	// field: see Reader.Keep.
	Kept []int
	// Shadowed holds, in order, the offset of each entry in text that a later one with
	// the same key overrides.
	Shadowed []int
	Style    Style
	Options  ReadOptions
}

// Style has the choices that the writer of some JSON made, each true where that is as under the option.
type Style struct{ ProtoNames, EnumNumbers, Int64Numbers Choice[bool] }

// Item is a member of a message or an element of a list, as offsets:
//
//	Start  name  NameEnd  colon  Value  value  End  blanks  Separator
//
// An element has no name. Separator is 0 if none follows.
type Item struct {
	Name                                  string
	Start, NameEnd, Value, End, Separator int
}
