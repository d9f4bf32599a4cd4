package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/registry"
)

// With this variable set, the test binary is the pipeline.
const asPipeline = "DYNPB_BEAM_PIPELINE"

func TestMain(m *testing.M) {
	if os.Getenv(asPipeline) == "" {
		m.Run()
		return
	}
	main()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// isolated returns a command that runs in a network namespace with only loopback, since
// prism listens on every interface.
func isolated(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "unshare", append([]string{"-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, args...)...)
}

// writeShards writes three shards. The first has a record whose checksum is wrong and one
// that is no message, the second is empty, and the third has an unknown field.
func writeShards(t *testing.T, folder string) (names []string) {
	typ := must(must(registry.Load(t.Context(), "../protos")).Type("SourceFile"))
	for shard, count := range []int{300, 0, 200} {
		var file bytes.Buffer
		records := record.NewWriter(&file, record.TFRecord)
		for i := 1; i <= count; i++ {
			b := typ.NewBuilder().SetFields(map[string]any{"file_path": fmt.Sprintf("f%d.py", i), "host_name": "secret", "lines": make([]string, i%3)})
			if shard == 2 && i == 1 {
				b.SetUnknownFields([]byte{0x78, 1})
			}
			data := must(proto.Marshal(b))
			if shard == 0 && i == 20 {
				data = data[:3]
			}
			must(0, records.Write(record.Record{Data: data}))
			if shard == 0 && i == 10 {
				file.Bytes()[file.Len()-1]++
			}
		}
		names = append(names, fmt.Sprintf("sources.tfrecord-%05d-of-00003", shard))
		must(0, os.WriteFile(filepath.Join(folder, names[shard]), file.Bytes(), 0o644))
	}
	return names
}

func TestThePipelineWritesWhatTheCommandDoes(t *testing.T) {
	if out, err := isolated(t, "true").CombinedOutput(); err != nil {
		t.Skipf("needs a network namespace: %v: %s", err, out)
	}
	in, out, dynpb := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "dynpb")
	if text, err := exec.CommandContext(t.Context(), "go", "build", "-C", "../..", "-o", dynpb, "./cmd/dynpb").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	const where, redacted = "len(lines) > 0", "..host_name"
	names := writeShards(t, in)
	pipeline := isolated(t, must(os.Executable()), "-proto", "../protos", "-type", "SourceFile", "-input", in+"/*", "-output", out, "-where", where, "-clear", redacted)
	pipeline.Env = append(os.Environ(), asPipeline+"=1")
	text, err := pipeline.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	// Two of every three records have lines, and so have both that are damaged and the one with an unknown field.
	if want := "records kept: 331\n"; !strings.Contains(string(text), want) {
		t.Errorf("the counters are not as expected:\n%s", text)
	}

	for i, name := range names {
		common := []string{"-p", "../protos", "-t", "SourceFile", "--framing", "tfrecord", "--to", "binary"}
		condition := where
		if i == 2 {
			condition += ` && file_path != "f1.py"` // the record with an unknown field, which edit would refuse
		}
		convert := exec.CommandContext(t.Context(), dynpb, append([]string{"convert", "--skip-damaged", "--where", condition, filepath.Join(in, name)}, common...)...)
		convert.Stderr = t.Output()
		// Its status is 2 where it has skipped damage, and 1 where no record meets the condition.
		chosen, err := convert.Output()
		if convert.ProcessState.ExitCode() != []int{2, 1, 0}[i] {
			t.Fatalf("convert of %s: %v", name, err)
		}
		edit := exec.CommandContext(t.Context(), dynpb, append([]string{"edit", "--allow-no-match", "--clear", redacted}, common...)...)
		edit.Stdin, edit.Stderr = bytes.NewReader(chosen), t.Output()
		want := must(edit.Output())
		if got := must(os.ReadFile(filepath.Join(out, name))); !bytes.Equal(got, want) || bytes.Contains(got, []byte("secret")) {
			t.Errorf("%s has %d bytes, and the command writes %d", name, len(got), len(want))
		}
	}

	var damaged []string
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(out, "damaged.jsonl")))) {
		var d struct {
			Shard  string
			Record int
			Data   []byte
		}
		must(0, json.Unmarshal(line, &d))
		damaged = append(damaged, fmt.Sprint(d.Shard, " ", d.Record, " ", len(d.Data) > 0))
	}
	slices.Sort(damaged)
	if want := []string{names[0] + " 10 true", names[0] + " 20 true", names[2] + " 1 true"}; !slices.Equal(damaged, want) {
		t.Errorf("the damaged records are %q, want %q", damaged, want)
	}
}
