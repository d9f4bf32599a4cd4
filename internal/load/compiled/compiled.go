// Package compiled finds the descriptors that protoc's generators leave in
// compiled code. It only reads bytes, and runs nothing.
package compiled

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// MaxSize is the size in bytes of the largest program or archive, and of all that one unpacks to.
	MaxSize = 1 << 30
	// HeadSize is how many bytes Is wants to see.
	HeadSize = 4

	maxNesting = 3 // archives in archives, as the jars in a Spring Boot jar are
)

var (
	// ErrTooLarge refuses more than MaxSize bytes.
	ErrTooLarge = fmt.Errorf("the compiled code is, or unpacks to, more than the limit of %d GiB", MaxSize>>30)

	errNone        = errors.New("this compiled code holds no protobuf descriptors")
	errLite        = errors.New("this code was generated for protobuf's lite runtime, which keeps no descriptors. Only its .proto files have the schema")
	errOnlySources = fmt.Errorf("%w, but it has .proto files. Unpack it with unzip, and name that folder", errNone)
	// A program that uses the full runtime has the lite one's symbols too.
	errLiteOrShared = fmt.Errorf("%w. It uses protobuf's lite runtime, which keeps none, or has them in a shared library that it loads", errNone)
)

const (
	zipMagic   = "PK\x03\x04"
	classMagic = "\xca\xfe\xba\xbe" // also of a Mach-O file for several processors
)

// nativeMagics start ELF, PE, Mach-O, WebAssembly and ar files.
var nativeMagics = []string{"\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\x00asm", "!<ar"}

// Is reports whether a file is compiled code, given its name and its first HeadSize bytes.
func Is(name string, head []byte) bool {
	return IsPython(name) || path.Ext(name) == ".pyc" || isArchive(name, head) || startsWith(head, classMagic) || startsWith(head, nativeMagics...)
}

// isArchive reports whether a file is a zip archive, or a jar that starts with a shell script.
func isArchive(name string, head []byte) bool {
	hasJarName := path.Ext(name) == ".jar" || path.Ext(name) == ".war"
	isExecutableJar := hasJarName && startsWith(head, "#!")
	return isExecutableJar || startsWith(head, zipMagic)
}

// IsModule reports whether a file in a folder or an archive is worth searching.
func IsModule(name string) bool {
	return strings.HasSuffix(name, ".class") || strings.HasSuffix(name, ".jar") || strings.HasSuffix(name, pythonEnding)
}

func startsWith(data []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) })
}

// A Scanner gathers descriptors from pieces of code. The zero value is ready for use.
type Scanner struct {
	files    map[fileID][]byte
	why      error // the likely reason if no descriptor is found, or nil
	unpacked int64
}

// A fileID tells descriptors apart. The libraries in one program often have a file name in common.
type fileID struct{ name, pkg string }

// Search adds the descriptors in a file.
func (s *Scanner) Search(name string, data []byte) error { return s.search(name, data, 0) }

// Descriptors returns each file found as an encoded FileDescriptorProto, sorted by name.
// It returns an error if none was found.
func (s *Scanner) Descriptors() ([][]byte, error) {
	var files [][]byte
	byName := func(a, b fileID) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.pkg, b.pkg)) }
	for _, id := range slices.SortedFunc(maps.Keys(s.files), byName) {
		files = append(files, s.files[id])
	}
	if len(files) == 0 {
		return nil, cmp.Or(s.why, errNone)
	}
	return files, nil
}

func (s *Scanner) search(name string, data []byte, nesting int) error {
	switch {
	case IsPython(name):
		for literal := range pythonLiterals(data) {
			s.keepWhole(literal)
		}
	case isArchive(name, data):
		return s.searchArchive(data, nesting)
	case isClass(data):
		return s.searchClass(data)
	default:
		if bytes.Contains(data, []byte("MessageLite")) {
			s.why = errLiteOrShared
		}
		return s.searchNative(data)
	}
	return nil
}

func (s *Scanner) searchArchive(data []byte, nesting int) error {
	if nesting == maxNesting {
		return fmt.Errorf("archives are nested deeper than the limit of %d", maxNesting)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no path is used
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	for _, member := range archive.File {
		if path.Ext(member.Name) == ".proto" && s.why == nil {
			s.why = errOnlySources
		}
		if !IsModule(member.Name) {
			continue
		}
		content, err := s.unpack(member)
		if err == nil {
			err = s.search(member.Name, content, nesting+1)
		}
		if err != nil {
			return fmt.Errorf("%q: %w", member.Name, err)
		}
	}
	return nil
}

func (s *Scanner) unpack(member *zip.File) ([]byte, error) {
	// Package zip holds a member to the size that it declares.
	if member.UncompressedSize64 > uint64(MaxSize-s.unpacked) {
		return nil, ErrTooLarge
	}
	s.unpacked += int64(member.UncompressedSize64)
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // only read from
	return io.ReadAll(r)
}

// keepWhole keeps data if all of it is one descriptor.
func (s *Scanner) keepWhole(data []byte) {
	if id, ok := wholeDescriptor(data); ok {
		s.keep(id, data)
	}
}

// keep keeps the longest descriptor of each file, since a shorter one may be a fragment.
func (s *Scanner) keep(id fileID, data []byte) {
	if s.files == nil {
		s.files = map[fileID][]byte{}
	}
	if len(data) > len(s.files[id]) {
		s.files[id] = bytes.Clone(data)
	}
}
