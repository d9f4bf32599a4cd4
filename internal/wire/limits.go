package wire

import (
	"math"

	"github.com/dynpb/dynpb/internal/errs"
)

const (
	// MaxSize is the most bytes that protobuf allows one binary message.
	MaxSize = math.MaxInt32
	// DefaultDepth is the limit on nesting that C++ and Java have too.
	DefaultDepth = 100
	// MaxDepth is the highest limit on nesting that a caller may ask for.
	MaxDepth = 10000
)

// Depth is the nesting level of a message, and the limit on that level. The outermost message is at level 0. A
// map's entry and a payload each count as a level.
type Depth struct {
	Level, Limit int16
	// Secret is set in and below a secret field. It is kept here because every read passes
	// a Depth down, so a value always knows whether it came from inside a secret.
	Secret bool
}

// Top is the depth of an outermost message under the default limit.
var Top = Depth{Limit: DefaultDepth}

// Below returns the depth one level down.
func (d Depth) Below() Depth { return Depth{d.Level + 1, d.Limit, d.Secret} }

// In returns the depth of a value of the field f, whose message is at d.
func (d Depth) In(f *Field) Depth {
	if f.Key != nil {
		d.Level++
	}
	if f.Element().Class == Message {
		d.Level++
	}
	d.Secret = d.Secret || f.secret
	return d
}

// Opening returns the depth of what as( ) reads in a value of the bytes f. The payload of an Any is then not read
// as its URL says, so there is no telling which part of it is secret.
func (d Depth) Opening(f *Field) Depth {
	d.Secret = d.Secret || f.IsPayload()
	return d
}

// Err returns an error if d is past the limit.
func (d Depth) Err() error {
	if d.Level <= d.Limit {
		return nil
	}
	return d.Exceeded()
}

// Exceeded returns the error for nesting past the limit.
func (d Depth) Exceeded() *errs.Error {
	return errs.New(errs.ErrLimit, "nesting is deeper than the limit of %d levels", d.Limit).Lifted("MaxDepth")
}

// CheckSize returns an error if a binary message of the size is too large.
func CheckSize(size int64) error {
	if size > MaxSize {
		return errs.New(errs.ErrLimit, "%d bytes is over the size limit of a binary message, 2 GiB - 1", size)
	}
	return nil
}
