package load

import (
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
)

// A SchemaID names a schema of a registry in one of three ways, or none if it is zero.
// It is the value of --schema-id.
type SchemaID struct {
	Number  uint32
	GUID    [16]byte
	Subject string // which stands for its latest version
}

// Given reports whether id names a schema.
func (id SchemaID) Given() bool { return id != SchemaID{} }

// Set reads a number or a GUID.
func (id *SchemaID) Set(text string) error {
	if guid, err := hex.DecodeString(strings.ReplaceAll(text, "-", "")); err == nil && len(guid) == len(id.GUID) {
		id.Number, id.GUID = 0, [16]byte(guid)
		return nil
	}
	number, err := strconv.ParseUint(text, 0, 32)
	if err != nil {
		return errors.New("a schema's id is a number or a GUID")
	}
	id.Number, id.GUID = uint32(number), [16]byte{}
	return nil
}

// String gives the flag's default, which is nothing.
func (*SchemaID) String() string { return "" }

// Type names the kind of the flag's value.
func (*SchemaID) Type() string { return "string" }
