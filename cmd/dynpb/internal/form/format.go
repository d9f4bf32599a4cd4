package form

import (
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/yaml"
	"github.com/dynpb/dynpb/dynamic"
)

// Format is how one message is written down.
//
// A new format needs a constant and a row in the table below. If a file may hold several of
// its documents, it also needs a case in input's newFramer, which cuts them apart.
type Format int

// The formats.
const (
	Binary Format = iota
	JSON
	Text
	YAML
)

// formats has all that the pipe needs to know of each format.
var formats = [...]struct {
	name    string
	endings []string
	// library is the format in which package dynamic reads and writes it. YAML goes through JSON.
	library dynamic.Format
	// holdsSeveral is whether messages may follow one another with no framing, and
	// terminator is what is written after each.
	holdsSeveral bool
	terminator   string
}{
	Binary: {
		name: "binary", library: dynamic.Binary,
		endings: []string{".binpb", ".binarypb", ".pb", ".bin", ".onnx", ".pftrace", ".perfetto-trace", ".protoset"},
	},
	JSON: {
		name: "json", library: dynamic.JSON, holdsSeveral: true, terminator: "\n",
		endings: []string{".json", ".jsonl", ".ndjson"},
	},
	Text: {
		name: "text", library: dynamic.Text,
		endings: []string{".txtpb", ".textpb", ".textproto", ".pbtxt", ".pbtext", ".prototxt", ".prototext", ".asciipb", ".pb_text", ".pb.txt", ".proto.txt"},
	},
	YAML: {name: "yaml", library: dynamic.JSON, holdsSeveral: true, endings: []string{".yaml", ".yml"}},
}

// Formats are the values that --from and --to take.
var Formats = func() (all []Format) {
	for f := range formats {
		all = append(all, Format(f))
	}
	return all
}()

// String returns the name that a flag gives the format.
func (f Format) String() string { return formats[f].name }

// Library returns the format as package dynamic names it.
func (f Format) Library() dynamic.Format { return formats[f].library }

// FollowsJSON reports whether the format has protobuf's JSON mapping, and so takes its options.
func (f Format) FollowsJSON() bool { return f.Library() == dynamic.JSON }

// HoldsComments reports whether a document in the format may have comments.
func (f Format) HoldsComments() bool { return f == Text || f == YAML }

// Terminator returns what is written after each message.
func (f Format) Terminator() string { return formats[f].terminator }

// EncodeTo writes one message that has no frame around it.
func (f Format) EncodeTo(w io.Writer, message *dynamic.Message, options ...dynamic.Option) error {
	if f != YAML {
		return message.EncodeTo(w, f.Library(), options...)
	}
	text, err := message.Encode(dynamic.JSON, options...)
	if err != nil {
		return err
	}
	return yaml.Write(w, text)
}
