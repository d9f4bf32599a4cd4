package library

import (
	"iter"
	"slices"
)

// A row is one kind of work, and the least speed-up over a peer that it aims at.
type row struct {
	name, work, peer string
	target           float64 // 0 for none
	firstOnly        bool    // the target is for the first sample, and not for the mean
	everywhere       bool    // the target is for each sample
	prepare          func(*input) (contest, error)
}

var rows = []row{
	{name: "read", work: "decode, read one field of every element", peer: "hyperpb", target: 1.5, prepare: readEach},
	{name: "set", work: "decode, set one field, encode", peer: "vtprotobuf", target: 5, prepare: setOneVT},
	{name: "set-dynamicpb", work: "decode, set one field, encode", peer: "dynamicpb", target: 20, firstOnly: true, prepare: setOneDynamic},
	{name: "set-all", work: "decode, set a field in every element, encode", peer: "generated code", target: 1.5, prepare: setAll},
	{name: "set-each", work: "decode, give each element its own value in a loop, encode", peer: "generated code", target: 1, prepare: setEach},
	{name: "update", work: "the same by `Update`", peer: "generated code", target: 2, prepare: updateEach},
	{name: "to-json", work: "binary to JSON", peer: "generated code, protojson", target: 12, prepare: toJSON},
	{name: "visit", work: "decode, visit every value", peer: "dynamicpb", target: 3, prepare: visitAll},
	{name: "build", work: "build a small message, encode", peer: "dynamicpb, deterministic", target: 1, prepare: buildSmall},
	{name: "from-json", work: "JSON to binary", peer: "dynamicpb, protojson", target: 7, prepare: fromJSON},
	{name: "convert", work: "`Convert` to a version with other field numbers", peer: "a copy between dynamicpb messages", target: 5, prepare: convertByName},
	held("required", "`MissingRequired`, once decoded", 0, missingRequired),
	{name: "from-value", work: "`DecodeValue` of parsed JSON", peer: "`json.Marshal` and `Decode`", target: 2, prepare: fromValue},
	{name: "to-value", work: "`EncodeValue`", peer: "`Encode` and `json.Unmarshal`", target: 2, prepare: toValue},
}

const byHand = "protoreflect by hand"

var smallRows = []row{
	{name: "small-build", work: "build with the fields in any order, encode", peer: "dynamicpb", target: 5, prepare: buildWhole},
	{name: "build-generated", work: "build from variables, encode", peer: "generated code", target: 1, everywhere: true, prepare: buildGenerated},
	{name: "build-vt", work: "the same", peer: "vtprotobuf", prepare: buildVT},
	{name: "request", work: "decode, read 5 fields, set 3, append 1, encode", peer: "generated code", target: 1, everywhere: true, prepare: serveGenerated},
	{name: "request-lazy", work: "the same", peer: "opaque API, lazy", prepare: serveLazy},
	{name: "request-vt", work: "the same", peer: "vtprotobuf", prepare: serveVT},
	{name: "edit", work: "a nested `SetField` under `Edit`, on generated code", peer: byHand, target: 0.5, everywhere: true, prepare: editAgain},
	{name: "edit-once", work: "the same with the call of `Edit`", peer: byHand, prepare: editOnce},
	{name: "edit-each", work: "`Edit` and `SetField` with `[*]`", peer: byHand, prepare: editEach},
	{name: "edit-anywhere", work: "`Edit` and `ClearField` of `..name`", peer: byHand, prepare: editAnywhere},
	{name: "edit-secrets", work: "the same of `..option(debug_redact)`", peer: byHand, target: 1, everywhere: true, prepare: editSecrets},
	{name: "log", work: "log a generated message with its secrets masked", peer: byHand, target: 1, everywhere: true, prepare: logLine},
	{name: "from", work: "`Type.From` of generated code", peer: "`proto.Marshal` and `Decode`", target: 1, everywhere: true, prepare: fromGenerated},
	{name: "of", work: "`Of` of generated code", peer: "`proto.Clone`", prepare: ofGenerated},
	{name: "from-struct", work: "build from a Go struct, encode", peer: "a call for each field", target: 0.5, everywhere: true, prepare: fromStruct},
	{name: "get-key", work: "look up four keys that a map has, and two that it lacks", peer: "dynamicpb", target: 1, prepare: getByKey},
	{name: "put", work: "put 20 entries, encode", peer: "dynamicpb", target: 1, prepare: putEntries},
	{name: "small-visit", work: "decode, visit every value", peer: "dynamicpb", target: 3, prepare: visitAll},
	{name: "small-to-json", work: "binary to JSON", peer: "dynamicpb, protojson", target: 10, prepare: toJSONDynamic},
	{name: "small-from-value", work: "`DecodeValue` of parsed JSON", peer: "`json.Marshal` and `Decode`", target: 2, prepare: fromValue},
	{name: "small-to-value", work: "`EncodeValue`", peer: "`Encode` and `json.Unmarshal`", target: 2, prepare: toValue},
}

// heldRows are single operations. Their peer is dynamicpb, which is handed descriptors that were found beforehand.
var heldRows = []row{
	held("set-field", "`SetField` of a number in a variable", 2, setField),
	held("set-boxed", "the same of a number that is an `any` already", 2, setBoxed),
	held("clear-field", "`SetField` and then `ClearField`", 2, clearField),
	held("set-nested", "`SetField` in a nested message", 1, setNested),
	held("set-element", "`SetField` in an element", 1, setElement),
	held("set-child", "`FieldBuilder` and `SetField`", 1, setChild),
	held("set-repeated", "`SetRepeatedField`", 1, setRepeated),
	held("add-repeated", "`AddRepeatedField`, 100 times", 1.5, addRepeated),
	held("add-child", "`AddFieldBuilder`, 100 times", 2, addChild),
	held("insert-remove", "`InsertRepeatedField` and `ClearField` of that element", 0, insertAndRemove),
	held("insert-before", "the same by `Select` and `InsertBefore`", 0, insertBefore),
	held("set-build", "`SetField` and `Build`; the peer clones", 0, setAndBuild),
	held("set-fields", "`SetFields`", 0, setFields),
	held("merge", "`ToBuilder` and `MergeFrom` of one field; the peer clones", 0, mergeOne),
	held("apply-mask", "`ApplyMask` of one field", 0, applyMask),
	held("get-name", "`Get` of each scalar, by name", 1, getByName),
	held("get-number", "the same by number", 1, getByNumber),
	held("get-descriptor", "the same by descriptor", 1, getByDescriptor),
	held("get-path", "the same by `Path`, nested ones too", 1, getByPath),
	held("get-builder", "`Get` from a builder that has been written", 1, getFromBuilder),
	held("get-text", "`Type.Path` and `GetField`; the peer looks each name up", 0, readByText),
	held("get-option", "`GetOption`; the peer calls a generated getter", 0, readOption),
	held("find-type", "`Resolver.Type`", 0, findType),
	held("match-path", "`Match.Path` of a field of each element; the peer uses `fmt.Sprintf`", 0, matchPaths),
	held("has-len", "`HasField` and `Len`", 0, hasAndLen),
	held("fields", "a loop over `Fields`", 0, loopFields),
	held("loop-select", "a field of each element, by `Select`", 0.7, loopSelect),
	held("loop-all", "the same by `All`", 0.7, loopAll),
	held("loop-at", "the same by `At`", 0.7, loopAt),
	held("equal", "`Equal` where one field differs", 1, equalButOne),
	held("changed-mask", "`ChangedMask` of the same", 1, changedMask),
	held("as-map", "`AsMap`", 1, asMap),
	held("size", "`Size` after one write", 0, sizeAfterWrite),
	held("count", "`Count` of a field of each element", 0, countElements),
	held("filter", "`Filter.Match` of one comparison", 0, matchFilter),
	held("encode", "`Encode` as binary", 0, encodeWhole),
	held("canonical", "the same with `Canonical`", 0, encodeCanonical),
	held("to-text", "`Encode` as text", 0, encodeText),
	held("encode-to", "`EncodeTo` as JSON; the peer uses protojson", 0, encodeTo),
	held("encode-element", "`Value.Encode` of one element as JSON", 0, encodeElement),
	held("clear", "`Clear` and `SetField`", 0, clearWhole),
	held("merge-unknown", "`SetUnknownFields` and `MergeUnknownFields`", 0, mergeUnknown),
	held("clone", "`Clone` and `Build`", 0, cloneWhole),
	held("proto", "`Proto`; the peer clones", 0, toDynamic),
	held("project", "`Project` to one field", 0, projectOne),
	held("merge-bytes", "`MergeBytes` of one field", 0, mergeBytes),
	held("discard", "`SetUnknownFields` and `DiscardUnknownFields`", 0, discardUnknown),
	held("check", "`inspect.Check`", 0, checkWhole),
	held("hash", "`Hash`; the peer hashes a deterministic encoding", 0, hashTwo),
	held("diff", "`inspect.Diff` where one field differs; the peer uses go-cmp", 0, diffOne),
	held("diff-streams", "`inspect.DiffStreams` where one record of ten differs", 0, diffStreams),
	held("records", "read and write ten delimited records; the peer uses protodelim", 0, copyDelimited),
	held("tfrecords", "the same in TFRecords; the peer uses hash/crc32", 0, copyTFRecords),
	held("grpc-frames", "the same in gRPC's frames; the peer uses encoding/binary", 0, copyGRPC),
	held("kafka", "`Decode` and `Encode` of a Confluent client; the peer uses franz-go's header", 0, copyKafkaValue),
	held("keep-layout", "set a field of a JSON document under `KeepLayout`; the peer writes it anew", 0, editDocument),
	held("by-number", "`EncodeByNumber`; the peer uses protowire and encoding/json", 0, encodeByNumber),
	held("infer", "`inspect.Infer`; the peer declares each field by its wire type", 0, inferSchema),
	held("example", "`inspect.Example`; the peer gives each field a constant", 0, makeExample),
	held("random-example", "`inspect.RandomExample`; the same", 0, makeRandomExample),
	held("json-schema", "`inspect.JSONSchema`; the peer lists only names and types", 0, describeAsJSONSchema),
	held("redact", "`Encode` with `Redact`; the peer masks a clone", 0, encodeRedacted),
	held("table", "`Table.Rows` with one column", 0, loopTable),
	held("show", "`inspect.Show` with `Full`; the peer uses prototext", 0, showWhole),
	held("sizes", "`inspect.Sizes`; the peer uses protowire", 0, sizeFields),
	held("stats", "`inspect.Stats`; the peer only counts values", 0, countValues),
	held("guess", "`inspect.Guess`; the peer decodes as each type", 0, guessType),
	held("guess-json", "`inspect.GuessDocuments`; the same", 0, guessDocument),
	held("check-type", "`inspect.CheckType`; the peer decodes", 0, checkType),
	held("largest", "`inspect.Largest`; the peer sizes each element", 0, largestElement),
	held("raw", "`inspect.Raw` and `Get`; the peer uses protowire", 0, readRaw),
	held("against", "`inspect.Against` a schema that lacks one field", 0, countLost),
	held("reflect-get", "`Get` of each scalar, through protoreflect", 0.8, reflectGet),
	held("reflect-set", "`Set`, through protoreflect", 0.8, reflectSet),
	held("reflect-loop", "a field of each element, through protoreflect", 0.7, reflectLoop),
}

var oneofRows = []row{
	held("which-oneof", "`WhichOneof`", 0, whichOneof),
	held("clear-oneof", "`SetField` in a member and then `ClearOneof`", 0, clearOneof),
}

func held(name, work string, target float64, prepare func(*pair) (contest, error)) row {
	return row{name: name, work: work, peer: "dynamicpb", target: target, everywhere: true, prepare: func(in *input) (contest, error) {
		p, err := in.hold()
		if err != nil {
			return contest{}, err
		}
		return prepare(p)
	}}
}

// A suite is rows, and the samples that each of them runs on.
type suite struct {
	title   string
	rows    []row
	samples []Sample
}

var suites = []suite{
	{"On files", rows, Samples},
	{"On small messages", smallRows, smallSamples},
	{"On a message that is held", heldRows, heldSamples},
	{"On a oneof of a message that is held", oneofRows, oneofSamples},
}

// AllSamples returns each sample once.
func AllSamples() (all []Sample) {
	for _, s := range suites {
		for _, sample := range s.samples {
			if !slices.ContainsFunc(all, func(other Sample) bool { return other.Name == sample.Name }) {
				all = append(all, sample)
			}
		}
	}
	return all
}

// GeneratedSamples returns a sample for each package of generated code, and whether that needs a lazy twin.
func GeneratedSamples() iter.Seq2[Sample, bool] {
	return func(yield func(Sample, bool) bool) {
		for i, sample := range slices.Concat(Samples, smallSamples[1:]) {
			if !yield(sample, i >= len(Samples)) {
				return
			}
		}
	}
}

// A side does a row's work once. It keeps nothing of the data between calls.
type side func(*answer) error

// A contest is a row's work on one input.
type contest struct {
	ours   side
	theirs []side // the ways to use the peer, of which the fastest counts
	same   judge
}

// check runs every side once, and compares the answers.
func (c contest) check() error {
	ours := &answer{thorough: true}
	if err := c.ours(ours); err != nil {
		return err
	}
	for _, peer := range c.theirs {
		theirs := &answer{thorough: true}
		if err := peer(theirs); err != nil {
			return err
		}
		if err := c.same(ours, theirs); err != nil {
			return err
		}
	}
	return nil
}
