package documents

import (
	_ "embed" // for the source of the judge
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

//go:embed testdata/judge.py
var judgeSource string

// Python is a process that reads documents with Google's protobuf for Python. It is
// not safe for concurrent use.
type Python struct {
	t        testing.TB
	requests *json.Encoder
	answers  *json.Decoder
}

// request is a line of the judge's input: a schema, or a document of the latest schema.
type request struct {
	Schema   []byte `json:"schema,omitempty"`
	Type     string `json:"type"`
	JSON     bool   `json:"json"`
	Document string `json:"document"`
}

// StartPython starts the process, which ends with the test. It needs python-protobuf,
// a Python that has the package protobuf.
func StartPython(t testing.TB) *Python {
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "python-protobuf"), "-c", judgeSource)
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	return &Python{t, json.NewEncoder(in), json.NewDecoder(out)}
}

// Load replaces the schema. Each file must come after its imports.
func (p *Python) Load(files *descriptorpb.FileDescriptorSet) {
	if _, err := p.ask(request{Schema: must(proto.Marshal(files))}); err != nil {
		p.t.Fatal(err)
	}
}

// Read returns the message that Python makes of a document, or its refusal.
func (p *Python) Read(typ *dynamic.Type, format dynamic.Format, document []byte) (*dynamic.Message, error) {
	data, err := p.ask(request{Type: string(typ.Descriptor().FullName()), JSON: format == dynamic.JSON, Document: string(document)})
	if err != nil {
		return nil, err
	}
	return typ.Decode(dynamic.Binary, data, dynamic.AllowPartial())
}

func (p *Python) ask(r request) ([]byte, error) {
	var answer struct {
		Binary  []byte
		Refusal string
	}
	if err := errors.Join(p.requests.Encode(r), p.answers.Decode(&answer)); err != nil {
		p.t.Fatalf("Python has ended: %v", err)
	}
	if answer.Refusal != "" {
		return nil, errors.New(answer.Refusal)
	}
	return answer.Binary, nil
}
