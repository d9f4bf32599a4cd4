package compiled

import (
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/strs"
)

const pythonEnding = "_pb2.py"

// IsPython reports whether a file is Python source.
func IsPython(name string) bool { return strings.HasSuffix(name, ".py") }

// PythonModule returns the path of the module that protoc generates from a file.
func PythonModule(file string) string {
	return strings.NewReplacer("-", "_", ".", "/").Replace(strings.TrimSuffix(file, ".proto")) + pythonEnding
}

// pythonLiterals yields the strings that a module hands to the runtime as its descriptor,
// in the words of any version of the generator, and however a formatter has laid them out.
func pythonLiterals(module []byte) iter.Seq[[]byte] {
	opener := regexp.MustCompile(`(AddSerializedFile\(|serialized_pb\s*=)(\s|\(|_b\b)*`)
	return func(yield func([]byte) bool) {
		for text := strs.UnsafeString(module); ; {
			at := opener.FindStringIndex(text)
			if at == nil {
				return
			}
			var value []byte
			value, text = adjacentLiterals(text[at[1]:])
			if !yield(value) {
				return
			}
		}
	}
}

// adjacentLiterals reads the literals that text starts with as one.
func adjacentLiterals(text string) (value []byte, rest string) {
	for {
		rest = strings.TrimLeft(text, " \t\r\n\\")
		rest = strings.TrimPrefix(rest, "b")
		if rest == "" || !strings.ContainsAny(rest[:1], `'"`) {
			return value, text
		}
		quote := rest[0]
		for rest = rest[1:]; rest != "" && rest[0] != quote; {
			var c byte
			c, rest = nextByte(rest)
			value = append(value, c)
		}
		text = strings.TrimPrefix(rest, string(quote))
	}
}

// nextByte reads one byte of a literal. Python keeps a backslash that starts no escape.
func nextByte(text string) (c byte, rest string) {
	if text[0] != '\\' || len(text) == 1 {
		return text[0], text[1:]
	}
	if text[1] == '\'' || text[1] == '"' {
		return text[1], text[2:]
	}
	digits := text[1:min(4, len(text))]
	digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
	if digits != "" {
		n, _ := strconv.ParseUint(digits, 8, 16)
		return byte(n), text[1+len(digits):]
	}
	if r, multibyte, rest, err := strconv.UnquoteChar(text, 0); err == nil && !multibyte {
		return byte(r), rest
	}
	return text[0], text[1:]
}
