// Package encoding holds what the readers and writers of JSON and text format share.
package encoding

// MaxSize is the default limit on one document.
const MaxSize = 256 << 20

// ReadOptions are those of package dynamic, which documents them.
type ReadOptions struct {
	DiscardUnknown, SkipReserved, AllowRounding, AllowUnresolved, KeepLayout, AllErrors bool
	LooseEnums                                                                          bool
	Hex                                                                                 []string
	// KeepZeros gives a zero its record in a field without presence too, for a merge. It
	// does not apply inside an Any, which a merge replaces whole.
	KeepZeros bool
	// ExactFloats makes JSON refuse a number that a float or a double would round.
	ExactFloats bool
}

// WriteOptions are those of package dynamic, which documents them.
type WriteOptions struct {
	Pretty, ProtoNames, EmitDefaults, EmitNulls, EnumNumbers, Int64Numbers bool
	DiscardUnknown, EmitUnknown, AllowUnresolved                           bool
	// Mask makes text hide what is or may be secret. It goes with EmitUnknown.
	Mask bool
	// WholeDigits writes all the digits of a float that is a whole number, and not just enough to give it back.
	WholeDigits bool
	// EmitKept writes each member that KeepLayout has kept, as it was written.
	EmitKept bool
	Hex      []string
}
