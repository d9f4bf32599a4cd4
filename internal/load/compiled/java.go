package compiled

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// The constant pool of a class: https://docs.oracle.com/javase/specs/jvms/se21/html/jvms-4.html#jvms-4.4
const (
	poolCountAt = 8
	tagUTF8     = 1
	tagLong     = 5
	tagDouble   = 6
	tagString   = 8

	// partSize is where protoc splits a descriptor, since a constant holds at most 64 KiB.
	partSize = 16000
)

// constantSizes has the bytes that follow each tag, before any text.
var constantSizes = map[byte]int{
	tagUTF8: 2, 3: 4, 4: 4, tagLong: 8, tagDouble: 8, 7: 2, tagString: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2,
}

var (
	errClass        = errors.New("the class file is damaged or cut short")
	errMessageClass = errors.New("the class of a message holds no descriptor. The outer class of its .proto file does: name that, its folder or the jar")
)

// isClass tells a class from a Mach-O file, which has the same magic number. The next four bytes
// hold the version of a class, which is 45 or more, or the few processors of a Mach-O file.
func isClass(data []byte) bool {
	return startsWith(data, classMagic) && (len(data) < poolCountAt || binary.BigEndian.Uint32(data[4:]) >= 45)
}

// searchClass finds the descriptor in a file's outer class: one string constant, or several in a row.
func (s *Scanner) searchClass(data []byte) error {
	if bytes.Contains(data, []byte("/GeneratedMessageLite")) {
		s.why = errLite
	} else if !errors.Is(s.why, errLite) && bytes.Contains(data, []byte("protobuf/GeneratedMessage")) {
		s.why = errMessageClass
	}
	if !bytes.Contains(data, []byte("internalBuildGeneratedFileFrom")) {
		return nil
	}
	parts, err := stringConstants(data)
	for i := 0; i < len(parts); i++ {
		if _, size := fileName(parts[i]); size == 0 {
			continue
		}
		first := i
		for len(parts[i]) == partSize && i+1 < len(parts) {
			i++
		}
		// If the last part is full too, the constant after it is something else.
		s.keepWhole(slices.Concat(parts[first:i]...))
		s.keepWhole(slices.Concat(parts[first : i+1]...))
	}
	return err
}

// stringConstants returns a class's string literals in order, with a byte for each character.
func stringConstants(class []byte) ([][]byte, error) {
	if len(class) < poolCountAt+2 {
		return nil, errClass
	}
	texts := make([][]byte, binary.BigEndian.Uint16(class[poolCountAt:]))
	var literals []int
	for i, rest := 1, class[poolCountAt+2:]; i < len(texts); i++ {
		if len(rest) < 3 {
			return nil, errClass
		}
		tag, first := rest[0], int(binary.BigEndian.Uint16(rest[1:]))
		size := 1 + constantSizes[tag]
		if tag == tagUTF8 {
			size += first
		}
		if size == 1 || size > len(rest) {
			return nil, errClass
		}
		switch tag {
		case tagUTF8:
			texts[i] = rest[3:size]
		case tagString:
			literals = append(literals, first)
		case tagLong, tagDouble:
			i++ // it takes two places
		}
		rest = rest[size:]
	}
	var parts [][]byte
	for _, i := range literals {
		if i >= len(texts) {
			return nil, errClass
		}
		parts = append(parts, latin1(texts[i]))
		texts[i] = nil // so that two literals cannot return the same text
	}
	return parts, nil
}

// latin1 decodes Java's UTF-8, in which a zero takes two bytes. It gives nil if a character is above 255.
func latin1(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c < 0x80:
			out = append(out, c)
		case c&^3 == 0xc0 && i+1 < len(text):
			i++
			out = append(out, c<<6|text[i]&0x3f)
		default:
			return nil
		}
	}
	return out
}
