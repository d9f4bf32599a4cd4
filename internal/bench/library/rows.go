package library

// A row is one kind of work, and the least speed-up over a peer that it aims at.
type row struct {
	name, work, peer string
	target           float64 // 0 for none
	firstOnly        bool    // the target is for the first sample, and not for the mean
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
}

var smallRows = []row{
	{name: "small-build", work: "build with the fields in any order, encode", peer: "dynamicpb", target: 1.5, prepare: buildWhole},
	{name: "get-name", work: "read the scalars of a held message, by name", peer: "dynamicpb", target: 0.5, prepare: getByName},
	{name: "get-descriptor", work: "the same by descriptor", peer: "dynamicpb", target: 0.5, prepare: getByDescriptor},
	{name: "get-path", work: "the same by `Path`, nested ones too", peer: "dynamicpb", target: 0.5, prepare: getByPath},
	{name: "get-key", work: "look up four keys that a map has, and two that it lacks", peer: "dynamicpb", target: 0.5, prepare: getByKey},
	{name: "put", work: "put 20 entries, encode", peer: "dynamicpb", target: 1, prepare: putEntries},
	{name: "small-visit", work: "decode, visit every value", peer: "dynamicpb", target: 3, prepare: visitAll},
	{name: "small-to-json", work: "binary to JSON", peer: "dynamicpb, protojson", target: 10, prepare: toJSON},
}

// A suite is rows, and the samples that each of them runs on.
type suite struct {
	title   string
	rows    []row
	samples []Sample
}

var suites = []suite{{"On files", rows, Samples}, {"On small messages", smallRows, smallSamples}}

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
