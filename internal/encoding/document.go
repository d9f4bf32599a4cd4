package encoding

// Document is the JSON or text that a message was decoded from under KeepLayout.
// It never changes.
type Document struct {
	JSON   bool
	Source []byte
	// Data is what Source means, in binary.
	Data []byte
	Hex  []string
	// Last is the latest write to the message, or nil.
	Last *Write
}

// Write is a write to one place. The bytes of the edited message alone say what
// a document must come to mean. Writes only settle what those leave open: which
// of two equal elements went, and whether a zero was set or its field cleared.
type Write struct {
	Verb Verb
	// Path is the place as it was before the write.
	Path string
	// Previous is the write before this one, or nil.
	Previous *Write
}

// Verb is a kind of write.
type Verb uint8

// The kinds of write. Insert names the element that gives way, and Append a list.
const (
	Set Verb = iota
	Clear
	Insert
	Append
)
