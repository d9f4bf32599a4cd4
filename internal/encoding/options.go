// Package encoding holds what the readers and writers of JSON and text format share.
package encoding

// MaxSize is the default limit on one document.
const MaxSize = 256 << 20

// ReadOptions are those of package dynamic, which documents them.
type ReadOptions struct {
	DiscardUnknown bool
	Hex            []string
}

// WriteOptions are those of package dynamic, which documents them.
type WriteOptions struct {
	Pretty, ProtoNames, EmitDefaults, EnumNumbers, Int64Numbers bool
	DiscardUnknown, EmitUnknown                                 bool
	Hex                                                         []string
}
