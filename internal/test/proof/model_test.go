package proof

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// TestModelAgreesWithProtobufGo checks the model on what Java cannot judge, such
// as a oneof that returns to a message. protobuf-go is right only for open enums,
// and panics on some odd map entries, so those are left to Java.
func TestModelAgreesWithProtobufGo(t *testing.T) {
	t.Parallel()
	desc := allDesc("proto3")
	for seed := range rounds(1000) {
		maker := sample.Seeded(seed)
		maker.Quirks = slices.DeleteFunc(sample.Quirks(), func(q sample.Quirk) bool { return q == sample.OddEntry })
		data := maker.Bytes(maker.Message(desc, 2))
		theirs := dynamicpb.NewMessage(desc)
		check(t, proto.Unmarshal(data, theirs))
		got, want := must(model.Decode(desc, data)), must(model.Decode(desc, must(proto.Marshal(theirs))))
		if got.String() != want.String() {
			t.Fatalf("seed %d: %x\n got %s\nwant %s", seed, data, got, want)
		}
	}
}

func TestSamplesHaveEveryIrregularity(t *testing.T) {
	t.Parallel()
	alone := map[sample.Quirk]int{}
	for _, syntax := range syntaxes {
		for seed := range irregularSamples {
			maker := sample.Seeded(seed)
			maker.Bytes(maker.Message(allDesc(syntax), 2))
			if len(maker.Quirks) == 1 && maker.Used[maker.Quirks[0]] > 0 {
				alone[maker.Quirks[0]]++
			}
		}
	}
	for _, q := range sample.Quirks() {
		if alone[q] < 3 {
			t.Errorf("irregularity %d stands alone in only %d samples", q, alone[q])
		}
	}
}
