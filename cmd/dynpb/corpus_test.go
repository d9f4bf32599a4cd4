package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

// corpusFile runs dynpb with the schema and type of one file of the manifest.
type corpusFile struct {
	*testing.T
	testenv.File
	protos, flags []string
}

func corpus(t *testing.T, name string) corpusFile {
	for _, file := range testenv.Manifest(t) {
		if file.Name != name {
			continue
		}
		c := corpusFile{T: t, File: file, flags: []string{"-t", file.Type}}
		for _, entry := range file.Entries {
			c.protos = append(c.protos, "-p", entry)
		}
		if file.Format == "json" && (strings.Contains(file.Type, ".trace.") || strings.Contains(file.Type, ".logs.")) {
			c.flags = append(c.flags, "--hex", "trace_id,span_id")
			if strings.Contains(file.Type, ".trace.") {
				c.flags = append(c.flags, "--hex", "parent_span_id")
			}
		}
		return c
	}
	t.Fatalf("%s is not in the manifest", name)
	return corpusFile{}
}

// as swaps the schema for one file of the corpus.
func (c corpusFile) as(proto, typ string) corpusFile {
	c.protos, c.flags = []string{"-p", testenv.Corpus(c.T, proto)}, []string{"-t", typ}
	return c
}

func (c corpusFile) run(args ...string) []byte {
	c.Helper()
	return c.pipe(nil, append(args, c.Path)...)
}

func (c corpusFile) pipe(stdin []byte, args ...string) []byte {
	c.Helper()
	return dynpb(c.T, stdin, slices.Concat(args, c.protos, c.flags)...)
}

func (c corpusFile) content() []byte {
	data, err := os.ReadFile(c.Path)
	must(c.T, err)
	if c.Compression == "gzip" {
		zr, err := gzip.NewReader(bytes.NewReader(data))
		must(c.T, err)
		data, err = io.ReadAll(zr)
		must(c.T, err)
	}
	return data
}

// get returns each line that get prints, as a JSON value.
func (c corpusFile) get(args ...string) []any {
	c.Helper()
	var values []any
	for line := range bytes.Lines(c.run(append([]string{"get"}, args...)...)) {
		var value any
		must(c.T, json.Unmarshal(line, &value))
		values = append(values, value)
	}
	return values
}

func (c corpusFile) count(args ...string) any {
	c.Helper()
	// The count is printed even when it is a plain no.
	out, _ := release(c.T, slices.Concat([]string{"get", "--count"}, args, []string{c.Path}, c.protos, c.flags)...).Output()
	var n float64
	must(c.T, json.Unmarshal(out, &n))
	return n
}

// unknown returns what check counts of each unknown field, as "Message#number".
func (c corpusFile) unknown() any {
	out, _ := release(c.T, slices.Concat([]string{"check", c.Path}, c.protos, c.flags)...).Output()
	counts := map[string]any{}
	for line := range strings.Lines(string(out)) {
		var name string
		number, count := 0, 1.0
		if n, _ := fmt.Sscanf(line, "  unknown field %d in %s (%g times", &number, &name, &count); n >= 2 {
			counts[fmt.Sprintf("%s#%d", name[strings.LastIndex(name, ".")+1:], number)] = count
		}
	}
	return counts
}

func TestCorpusRoundTrips(t *testing.T) {
	for _, row := range testenv.Table(t, "CHECKS.tsv") {
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			c, records := corpus(t, row[0]), row[2]
			// Compiling the schema again for each run would only cost time.
			set := filepath.Join(t.TempDir(), "schema.binpb")
			dynpb(t, nil, slices.Concat([]string{"compile", "--discard-comments", "-o", set}, c.protos)...)
			c.protos = []string{"-p", set}
			if got := fmt.Sprint(c.count(".")); got != records {
				t.Errorf("%s records, want %s", got, records)
			}
			if c.Format == "binary" && !bytes.Equal(c.run("convert", "--compress", "none"), c.content()) {
				t.Error("the bytes have changed")
			}
			canonical := []string{"convert", "--canonical", "--compress", "none", "--to-framing", "tfrecord"}
			want := c.run(canonical...)
			for _, format := range []string{"json", "text"} {
				if format == "text" && records != "1" {
					continue
				}
				// This file has an Any of a type that the corpus lacks, which JSON cannot hold.
				if format == "json" && strings.HasSuffix(row[0], "session_bundle_export.meta") {
					said, _ := release(t, slices.Concat([]string{"convert", c.Path, "--to", "json"}, c.protos, c.flags)...).CombinedOutput()
					if !strings.Contains(string(said), "tensorflow.serving.AssetFile\", which the schema does not define") {
						t.Errorf("to JSON: %.300s", said)
					}
					continue
				}
				if got := c.pipe(c.run("convert", "--to", format, "--discard-comments"), append(canonical, "--from", format)...); !bytes.Equal(got, want) {
					t.Errorf("the message has changed on its way through %s", format)
				}
			}
		})
	}
}

func sum(values []any) (total float64) {
	for _, value := range values {
		total += value.(float64)
	}
	return total
}

func zip(a, b []any) (pairs []any) {
	for i := range a {
		pairs = append(pairs, []any{a[i], b[i]})
	}
	return pairs
}

const conds = `collection_def["cond_context"].bytes_list.value`

// opsets uses columns, in which an unset domain reads as its default.
func opsets(c corpusFile) any {
	var pairs []any
	for line := range strings.Lines(string(c.run("get", "opset_import[*]", "--column", "domain", "--column", "version"))) {
		domain, version, _ := strings.Cut(strings.TrimSpace(line), ",")
		if number, err := strconv.ParseFloat(version, 64); err == nil {
			pairs = append(pairs, []any{domain, number})
		}
	}
	return pairs
}

// answers holds, by the start of its question, how to answer each row of facts.tsv.
var answers = map[string]func(c corpusFile) any{
	"How many bin_summary": func(c corpusFile) any { return c.count("bin_summary[*]") },
	"Sum of bin_summary":   func(c corpusFile) any { return sum(c.get("bin_summary[*].total_bytes_in_use")) },
	"[bin, total_bytes_in_bin]": func(c corpusFile) any {
		return slices.MaxFunc(zip(c.get("bin_summary[*].bin"), c.get("bin_summary[*].total_bytes_in_bin")),
			func(a, b any) int { return int(a.([]any)[1].(float64) - b.([]any)[1].(float64)) })
	},
	"source_file.file_path": func(c corpusFile) any { return c.get("source_file.file_path") },
	"source_file.lines[0]":  func(c corpusFile) any { return c.get("source_file.lines[0]")[1] },
	"Read as org.platanios": func(c corpusFile) any {
		c = c.as("tensorflow/proto-platanios", "org.platanios.tensorflow.proto.DebugEvent")
		return []any{c.get("source_file.host_name")[1], float64(len(c.get("source_file.lines")[1].([]any)))}
	},
	"Decode each collection_def": func(c corpusFile) any {
		return zip(c.get(conds+"[*].as(CondContextDef).context_name"), c.get(conds+"[*].as(CondContextDef).branch"))
	},
	"In " + conds + "[0]": func(c corpusFile) any {
		return c.get(conds + "[0].as(CondContextDef).nested_contexts[*].cond_ctxt.pivot_name")
	},
	"In " + conds + "[1]": func(c corpusFile) any {
		return c.get(conds + "[1].as(CondContextDef).nested_contexts[0].while_ctxt.parallel_iterations")[0]
	},
	"Keys of the map": func(c corpusFile) any {
		var keys []any
		for line := range strings.Lines(string(c.run("get", "--paths", "meta_graphs[0].signature_def[*]"))) {
			keys = append(keys, strings.Split(line, `"`)[1])
		}
		return keys
	},
	"Unpack the Any": func(c corpusFile) any {
		const graph = `collection_def["serving_graph"].any_list.value[0]`
		return []any{c.get(graph + ".type_url")[0], c.count(graph + ".as(GraphDef).node[*]")}
	},
	"[number of node,": func(c corpusFile) any { return []any{c.count("node[*]"), c.count(`node[op == "Const"]`)} },
	"Number of node":   func(c corpusFile) any { return c.count("node[*]") },
	"[number of records,": func(c corpusFile) any {
		return []any{c.count("."), c.count(`summary.value[tag == "loss"]`)}
	},
	"Number of records whose": func(c corpusFile) any {
		return c.count(".", "--where", `features.feature["payment_type"].bytes_list.value[0] == "Cash"`)
	},
	"[domain, version]":         opsets,
	"Read with the 2018 schema": func(c corpusFile) any { return c.as("onnx/proto-2018", "ModelProto").unknown() },
	"[number of graph.node, number with": func(c corpusFile) any {
		return []any{c.count("graph.node[*]"), c.count(`graph.node[op_type == "Conv"]`)}
	},
	"[number of graph.node, number of": func(c corpusFile) any { return []any{c.count("graph.node[*]"), c.count("..node[*]")} },
	"Total length in bytes":            func(c corpusFile) any { return float64(len(c.run("get", "-j", "graph.initializer[*].raw_data"))) },
	"[number of sample,":               func(c corpusFile) any { return []any{c.count("sample[*]"), sum(c.get("sample[*].value[0]"))} },
	"[number of resource_spans": func(c corpusFile) any {
		const spans = "resource_spans[*].scope_spans[*].spans"
		return []any{c.count(spans + "[*]"), c.count(spans + "[status.code == STATUS_CODE_ERROR]")}
	},
	// The command refuses to read those bytes, and says how many they would be.
	"Length in bytes of resource_spans": func(c corpusFile) any {
		said, _ := release(c.T, "get", ".", c.Path, "-p", c.Root, "-t", c.Type).CombinedOutput()
		_, rest, _ := strings.Cut(string(said), "read it as base64 and get ")
		var size float64
		_, err := fmt.Sscan(rest, &size)
		must(c.T, err)
		return size
	},
	"entity[0].trip_update": func(c corpusFile) any { return c.get("entity[0].trip_update.trip.(nyct_trip_descriptor).train_id")[0] },
	"Read with gtfs-realtime.proto alone": func(c corpusFile) any {
		return c.as("gtfs-realtime/proto/gtfs-realtime.proto", "FeedMessage").unknown()
	},
	"In the configs[*] Any": func(c corpusFile) any {
		return c.get("configs[*].as(ListenersConfigDump).dynamic_listeners[*].active_state.listener.as(envoy.config.listener.v3.Listener).name")
	},
}

func TestCorpusFacts(t *testing.T) {
	for _, row := range testenv.Table(t, "facts.tsv") {
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			var want any
			must(t, json.Unmarshal([]byte(row[2]), &want))
			for start, answer := range answers {
				if strings.HasPrefix(row[1], start) {
					if diff := cmp.Diff(want, answer(corpus(t, row[0]))); diff != "" {
						t.Errorf("%s (-want +got):\n%s", row[1], diff)
					}
					return
				}
			}
			t.Errorf("nothing answers %q", row[1])
		})
	}
}

func TestCorpusWithAFolderForASchema(t *testing.T) {
	t.Parallel()
	got := corpus(t, "tensorflow/data/nested_cond.meta").as("tensorflow/proto", "MetaGraphDef").
		run("get", conds+"[*].as(CondContextDef).context_name")
	if want := "\"outer/cond_text\"\n\"outer/cond_text_1\"\n"; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	got = corpus(t, "tensorflow/data/tfdbg_events.source_files").as("tensorflow/proto", "DebugEvent").
		run("get", "-r", "source_file.lines[*]")
	if want := "\n# Fit y = 3x + 2 with gradient descent (learning rate η = 0.1).\n"; !strings.Contains(string(got), want) {
		t.Errorf("got %s, want %s in it", got, want)
	}
}

func TestEditUnderAnOldSchemaChangesOneByte(t *testing.T) {
	t.Parallel()
	c := corpus(t, "onnx/data/llama_forward_functions.onnx").as("onnx/proto-2018", "ModelProto")
	before, after := c.content(), c.run("edit", "--set", `opset_import[domain == ""].version=19`)
	var changes []string
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			changes = append(changes, fmt.Sprint(before[i], " to ", after[i]))
		}
	}
	if len(before) != len(after) || !slices.Equal(changes, []string{"18 to 19"}) {
		t.Errorf("%d bytes became %d, with %d changed", len(before), len(after), len(changes))
	}
}

// protoc's reading of the edited model differs from that of the old in just the edits.
func TestEditDenseNet(t *testing.T) {
	t.Parallel()
	c := corpus(t, "onnx/data/light_densenet121.onnx")
	decode := func(model []byte) string {
		protoc := exec.Command(testenv.Program(t, "protoc"), "-I", c.Root, "--decode", c.Type, c.Entries[0])
		protoc.Stdin = bytes.NewReader(model)
		text, err := protoc.Output()
		must(t, err)
		return string(text)
	}
	got := decode(c.run("edit",
		"--set", `graph.input[name == "data_0"].type.tensor_type.shape.dim[0].dim_param=N`,
		"--add", `metadata_props={key: "a" value: "b"}`))
	before, input, _ := strings.Cut(decode(c.content()), "input {\n    name: \"data_0\"")
	want := before + "input {\n    name: \"data_0\"" + strings.Replace(input, "dim_value: 1\n", "dim_param: \"N\"\n", 1) +
		"metadata_props {\n  key: \"a\"\n  value: \"b\"\n}\n"
	if got != want {
		t.Error(cmp.Diff(want, got))
	}
}
