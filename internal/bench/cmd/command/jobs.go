package main

import "io"

// A job is one piece of work for dynpb and a peer. In its command lines, $FILE is the
// input, $CORPUS the corpus, $DYNPB the program and $SCRATCH the folder of the Python code.
type job struct {
	name, work, file string
	ours             []string
	peerName         string
	peer             []string

	// then is a shell pipeline that takes dynpb's output, and is timed with it.
	then string

	// witness gives the right answer where the peer does not do the work itself.
	witness []string
	// digest reduces an output to what must be the same on both sides. If there is a
	// parser, the output goes through that program first.
	digest reducer
	parser []string
	// counts is whether the output is a number that grows with the input.
	counts bool

	// prints is all the check there is of a job that no peer can do: a text that the start of its
	// output holds. It must also succeed, which diff does only if it finds no difference.
	prints *string

	target  float64 // the least of the peer's time over dynpb's, or 0 for no target
	maxHeap int64   // 0 for no target

	// scale is how many times larger grow makes the input, or 0 for no such run.
	scale int
	grow  func(w io.Writer, data []byte, times int) error
}

const smallHeap = 50e6

// A wide write aims at three times its file.
const nodesHeap, floatsHeap = 3 * 21e6, 3 * 4 * floats

func onTensor(args ...string) []string {
	return append(args, "$FILE", "-p", "$CORPUS/onnx/proto", "-t", "onnx.TensorProto")
}

func onModel(args ...string) []string {
	return append(args, "$FILE", "-p", "$CORPUS/onnx/proto", "-t", "onnx.ModelProto")
}

func onExamples(args ...string) []string {
	return append(args, "$FILE", "-p", "$CORPUS/tensorflow/proto/tensorflow/core/example/example.proto", "-t", "tensorflow.Example")
}

func bufConvert(schema, typ string) []string {
	return []string{"buf", "convert", schema, "--type", typ, "--from", "$FILE#format=binpb", "--to", "-#format=json"}
}

func protoc(verb string) []string {
	return []string{"protoc", "-I$CORPUS/onnx/proto", verb + "=onnx.ModelProto", "onnx/onnx-ml.proto"}
}

func python(work string) []string { return []string{"python3", "$SCRATCH/peer.py", work, "$FILE"} }

var jobs = []job{
	{
		name: "json", work: "`nodes.onnx` to JSON", file: "$INPUTS/nodes.onnx",
		ours:     onModel("convert", "--to", "json"),
		peerName: "`buf convert`", peer: bufConvert("$CORPUS/onnx/proto", "onnx.ModelProto"),
		digest: jsonDigest, target: 10, maxHeap: smallHeap, scale: 10, grow: growModel,
	},
	{
		name: "text", work: "`nodes.onnx` to text", file: "$INPUTS/nodes.onnx",
		ours:     onModel("convert", "--to", "text"),
		peerName: "`protoc --decode`", peer: protoc("--decode"), parser: protoc("--encode"),
		digest: exactDigest, target: 3, maxHeap: smallHeap, scale: 10, grow: growModel,
	},
	{
		name: "get", work: "every `op_type` in `weights.onnx`", file: "$INPUTS/weights.onnx",
		ours:     onModel("get", "graph.node[*].op_type"),
		peerName: "Python", peer: python("op_types"),
		digest: exactDigest, target: 10, maxHeap: smallHeap, scale: 3, grow: growModel,
	},
	{
		name: "edit", work: "set the opset version in `weights.onnx`", file: "$INPUTS/weights.onnx",
		ours:     onModel("edit", "--set", "opset_import[0].version=19"),
		peerName: "`cat`", peer: []string{"cat", "$FILE"}, witness: python("set_opset"),
		digest: exactDigest, target: 1 / 1.5, maxHeap: smallHeap, scale: 3, grow: growModel,
	},
	{
		name: "dry-run", work: "the same with `--dry-run`", file: "$INPUTS/weights.onnx",
		ours:     onModel("edit", "--dry-run", "--set", "opset_import[0].version=19"),
		peerName: "`cat`", peer: []string{"cat", "$FILE"},
		digest: exactDigest, prints: new("opset_import[0].version"), maxHeap: smallHeap,
	},
	{
		name: "set-all", work: "set every float in `floats.pb`", file: "$INPUTS/floats.pb",
		ours:     onTensor("edit", "--set", "float_data[*]=0"),
		peerName: "Python", peer: python("zero_all"),
		digest: exactDigest, maxHeap: floatsHeap,
	},
	{
		name: "set-some", work: "set the half of them that a filter finds", file: "$INPUTS/floats.pb",
		ours:     onTensor("edit", "--set", "float_data[@ < 0]=0"),
		peerName: "Python", peer: python("zero_negative"),
		digest: exactDigest, target: 2, maxHeap: floatsHeap,
	},
	{
		name: "clear", work: "clear `..name` in `nodes.onnx`", file: "$INPUTS/nodes.onnx",
		ours:     onModel("edit", "--clear", "..name"),
		peerName: "Python", peer: python("clear_names"),
		digest: exactDigest, maxHeap: nodesHeap,
	},
	{
		name: "diff", work: "compare that result with `nodes.onnx`, ignoring `..name`", file: "$INPUTS/nodes.onnx",
		ours:     onModel("diff", "--ignore", "..name", "$INPUTS/nameless.onnx"),
		peerName: "`cat`", peer: []string{"cat", "$FILE", "$INPUTS/nameless.onnx"},
		digest: exactDigest, prints: new(""), maxHeap: nodesHeap,
	},
	{
		name: "count", work: "count the cash payments in `examples.tfrecord`", file: "$INPUTS/examples.tfrecord",
		ours: []string{
			"get", ".", "$FILE", "--count", "--where", `features.feature["payment_type"].bytes_list.value[0] == "Cash"`,
			"-p", "$CORPUS/tensorflow/proto/tensorflow/core/example/example.proto", "-t", "tensorflow.Example",
		},
		peerName: "Python", peer: python("count_cash"),
		digest: exactDigest, counts: true, target: 5, maxHeap: smallHeap, scale: 10, grow: repeat,
	},
	{
		name: "stats", work: "`stats` of `examples.tfrecord`", file: "$INPUTS/examples.tfrecord",
		ours: []string{
			"stats", "$FILE", "--to", "json",
			"-p", "$CORPUS/tensorflow/proto/tensorflow/core/example/example.proto", "-t", "tensorflow.Example",
		},
		peerName: "Python", peer: python("stats"),
		digest: statsDigest, target: 5, maxHeap: 150e6,
	},
	{
		name: "update", work: "add to every node's name in `nodes.onnx` with jq", file: "$INPUTS/nodes.onnx",
		ours:     onModel("edit", "--update", `graph.node[*]=.name += "x"`),
		peerName: "Python", peer: python("rename_nodes"),
		digest: exactDigest, target: 0.5,
	},
	{
		name: "operators", work: "count the nodes of each operator in `nodes.onnx`", file: "$INPUTS/nodes.onnx",
		ours: onModel("get", "-r", "graph.node[*].op_type"), then: "sort | uniq -c",
		peerName: "Python", peer: python("list_operators"),
		digest: exactDigest, target: 2,
	},
	{
		name: "group", work: "the same with jq's `group_by`", file: "$INPUTS/nodes.onnx",
		ours:     onModel("get", "graph.node[*].op_type", "--slurp", "--jq", "group_by(.) | map({(.[0]): length}) | add"),
		peerName: "Python", peer: python("count_operators"),
		digest: jsonDigest,
	},
	{
		name: "range", work: "the least and greatest fare in `examples.tfrecord`", file: "$INPUTS/examples.tfrecord",
		ours:     onExamples("get", `features.feature["fare"].float_list.value[*]`, "--slurp", "-r", "--jq", "[min, max] | @csv"),
		peerName: "Python", peer: python("fare_range"),
		digest: csvDigest, target: 2,
	},
	{
		name: "table", work: "a column of CSV for each feature in `examples.tfrecord`", file: "$INPUTS/examples.tfrecord",
		ours:     onExamples("get", ".", "-r", "--column", "*=features.feature[*]..value[0]"),
		peerName: "Python", peer: python("feature_table"),
		digest: csvDigest, target: 2,
	},
	{
		name: "check", work: "check `nodes.onnx`", file: "$INPUTS/nodes.onnx",
		ours:     onModel("check"),
		peerName: "dynpb to JSON", peer: onModel("$DYNPB", "convert", "--to", "json"),
		digest: exactDigest, prints: new(": ok"), target: 1, maxHeap: smallHeap,
	},
	{
		name: "compile", work: "a small SavedModel to JSON, compiling TensorFlow's folder",
		file:     "$CORPUS/tensorflow/data/half_plus_two.saved_model.pb",
		ours:     []string{"convert", "--to", "json", "$FILE", "-p", "$CORPUS/tensorflow/proto", "-t", "tensorflow.SavedModel"},
		peerName: "`buf convert`", peer: bufConvert("$CORPUS/tensorflow/proto", "tensorflow.SavedModel"),
		digest: jsonDigest, target: 1,
	},
}
