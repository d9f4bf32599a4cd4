package compiled

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"strings"
	"testing"
)

// descriptor is a.proto, of package p with a message M, in proto2: nothing marks its end.
const descriptor = "\x0a\x07a.proto\x12\x01p\x22\x03\x0a\x01M"

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func zipped(name, content string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, _ := w.Create(name)
	_, _ = member.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

func utf8Constant(text string) string {
	return "\x01" + string(binary.BigEndian.AppendUint16(nil, uint16(len(text)))) + text
}

var (
	class = classMagic + "\x00\x00\x00\x34\x00\x06" + "\x05longlong" + "\x08\x00\x04" + utf8Constant(descriptor) + utf8Constant("internalBuildGeneratedFileFrom")

	specimens = map[string]string{
		"followed by a zero":          "\x7fELF" + descriptor + "\x00",
		"followed by other strings":   "\x7fELF see b.proto\n" + descriptor + "b\x03badPx",
		"followed by a bad message":   "\x7fELF" + descriptor + "\x22\x02\x0a\x00",
		"followed by a bad index":     "\x7fELF" + descriptor + "Point",
		"followed by a name":          "\x7fELF" + descriptor + "\x0a\x07b.proto",
		"gzipped":                     "MZ" + gzipped("no descriptor") + gzipped(descriptor) + "rest",
		"A.class":                     class,
		"a jar in a jar":              zipped("BOOT-INF/lib/a.jar", zipped("A.class", class)),
		"executable.jar":              "#!/bin/sh\nexec java -jar $0\n" + zipped("A.class", class),
		"new_pb2.py":                  `D = pool.AddSerializedFile(b'\n\x07\x61.proto\x12\x01p\"\x03\n\x01M')`,
		"formatted_pb2.py":            "D = pool.AddSerializedFile(\r\n  b\"\\n\\7a.proto\"\r\n  b'\\x12\\x01p\"\\x03\\n\\x01M'\r\n)",
		"old_pb2.py":                  `FileDescriptor(name='a.proto', serialized_pb=_b('\n\007a.proto\022\001p\"\003\n\001M'))`,
		"a wheel with Python modules": zipped("p/a_pb2.py", `AddSerializedFile(b'\n\x07a.proto\x12\x01p"\x03\n\x01M')`),
	}
)

func search(name, data string) ([][]byte, error) {
	var found Scanner
	if err := found.Search(name, []byte(data)); err != nil {
		return nil, err
	}
	return found.Descriptors()
}

func TestFindsTheDescriptorAndNoMore(t *testing.T) {
	for name, data := range specimens {
		if got, err := search(name, data); len(got) != 1 || string(got[0]) != descriptor {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestKeepsFilesThatShareOnlyAName(t *testing.T) {
	other := strings.Replace(descriptor, "\x01p", "\x02qq", 1)
	got, err := search("a.so", "\x7fELF"+other+"\x00"+descriptor+"\x00"+other)
	if len(got) != 2 || string(got[0]) != descriptor || string(got[1]) != other {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAJarOfSourcesIsNamed(t *testing.T) {
	if _, err := search("a.jar", zipped("p/a.proto", "")); !errors.Is(err, errOnlySources) {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	var huge bytes.Buffer
	w := zip.NewWriter(&huge)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "A.class", Method: zip.Deflate, UncompressedSize64: MaxSize + 1})
	_ = w.Close()
	if _, err := search("a.jar", huge.String()); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a member beyond the limit: %v", err)
	}

	nested := class
	for range maxNesting + 1 {
		nested = zipped("a.jar", nested)
	}
	if _, err := search("a.jar", nested); err == nil || !strings.Contains(err.Error(), "nested deeper") {
		t.Errorf("archives in archives: %v", err)
	}

	// Each name is followed by a message that takes in all the later ones, and is no message.
	starts := strings.Repeat("\x0a\x07a.proto\x22\xff\xff\x03", 1<<13)
	if _, err := search("a.so", starts); !errors.Is(err, errEffort) {
		t.Errorf("false starts: %v", err)
	}
	if _, err := search("A.class", class[:len(class)-1]); err == nil {
		t.Error("a class that is cut short gave no error")
	}
}

// FuzzSearch checks that whatever is found in any bytes is a whole descriptor.
func FuzzSearch(f *testing.F) {
	for name, data := range specimens {
		f.Add([]byte(data), IsPython(name))
	}
	f.Fuzz(func(t *testing.T, data []byte, isPython bool) {
		found, _ := search(map[bool]string{true: "a_pb2.py"}[isPython], string(data))
		for _, file := range found {
			if _, ok := wholeDescriptor(file); !ok {
				t.Errorf("found %q", file)
			}
		}
	})
}
