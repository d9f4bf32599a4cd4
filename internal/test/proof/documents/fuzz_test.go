package documents

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

func FuzzJSON(f *testing.F) { fuzzReader(f, dynamic.JSON) }

func FuzzText(f *testing.F) { fuzzReader(f, dynamic.Text) }

// maxSeed keeps the seeds short, since a mutation of a long one seldom lands where it matters.
const maxSeed = 400

// forTypedSeeds calls add with documents of each type.
func forTypedSeeds(format dynamic.Format, add func(which uint8, document []byte)) {
	add(wellKnown, must(must(typeAt(wellKnown).Decode(dynamic.JSON, []byte(KnownJSON))).Encode(format)))
	for i := range 120 {
		which := uint8(i % wellKnown)
		if y := typeSpecimen(sample.Seeded(i), typeAt(which), format); y != nil && y.out.Len() <= maxSeed {
			add(which, []byte(y.out.String()))
		}
	}
}

func fuzzReader(f *testing.F, format dynamic.Format) {
	forTypedSeeds(format, func(which uint8, document []byte) { f.Add(which, document) })
	f.Fuzz(func(t *testing.T, which uint8, document []byte) {
		typ := typeAt(which)
		m, err := readsAsProtobufGo(typ, format, document)
		check(t, err)
		if m == nil {
			_, err := typ.Decode(format, document, dynamic.DiscardUnknown())
			check(t, tidy(err))
			return
		}
		data := encode(m)
		if got := must(model.Decode(typ.Descriptor(), data)); got.HasUnknown() || !decode(typ, data).Equal(m) {
			t.Fatalf("reads as %s", got)
		}
		check(t, PrintsAndReadsBack(m))
	})
}

var inPayload = regexp.MustCompile(`\.as\(|\.value$`)

// FuzzLayout turns any document that can be read into any other of its type.
func FuzzLayout(f *testing.F) {
	for _, format := range documentFormats {
		forTypedSeeds(format, func(which uint8, document []byte) { f.Add(which, format == dynamic.JSON, string(document), uint64(0)) })
	}
	f.Add(uint8(wellKnown), true, `{"gone": [1], "any": {"@type": "x/absent.Type", "a": 1}, "all": {"oneColor": "PINK", "pickGrade": "POOR", "oneLeaf": null}}`, uint64(0))
	f.Add(uint8(wellKnown), false, `gone: [1] any { [x/absent.Type] { a: 1 } } all { one_color: PINK map_int32_color [{ key: 1 }, { key: 1 value: RED }] }`, uint64(0))
	f.Fuzz(func(t *testing.T, which uint8, isJSON bool, document string, seed uint64) {
		typ, format := typeAt(which), dynamic.Text
		if isJSON {
			format = dynamic.JSON
		}
		kept, err := typ.Decode(format, []byte(document), dynamic.AllowPartial(), dynamic.KeepLayout())
		if err != nil {
			return
		}
		b, random := kept.ToBuilder(), rand.New(rand.NewPCG(seed, 0))
		var places []dynamic.Match
		for match, err := range kept.Select("..*") {
			if err == nil {
				places = append(places, match)
			}
		}
		for range min(len(places), 4) {
			to, from := places[random.IntN(len(places))], places[random.IntN(len(places))]
			list := listOf(to.Path())
			for _, edit := range []func(*dynamic.Builder) *dynamic.Builder{
				func(b *dynamic.Builder) *dynamic.Builder { return b.SetField(to.Path(), from.Value) },
				func(b *dynamic.Builder) *dynamic.Builder {
					return b.InsertRepeatedField(list, random.IntN(2), to.Value)
				},
				func(b *dynamic.Builder) *dynamic.Builder { return b.ClearField(to.Path()) },
			}[random.IntN(3):] {
				if trial := edit(b.Clone()); trial.Err() == nil {
					b = trial
					break
				}
			}
		}
		edited := snapshot(b)
		out, err := edited.Encode(format)
		// The payload of an Any cannot take unread text if it is spelt as bytes, nor unknown fields if it is spelt out.
		// The error's advice must then work.
		if e, ok := errors.AsType[*dynamic.Error](err); ok && errors.Is(e, dynamic.ErrUnknownField) && inPayload.MatchString(e.Path) {
			edited = snapshot(b.DiscardUnknownFields())
			out, err = edited.Encode(format)
		}
		if _, unfit := edited.Encode(format, dynamic.Canonical(), dynamic.DiscardUnknown()); err != nil && unfit != nil || refusesForComments(document, err) {
			return
		}
		check(t, err)
		if back := must(typ.Decode(format, out, dynamic.AllowPartial(), dynamic.KeepLayout())); !WithoutUnknown(back).Equal(WithoutUnknown(edited)) {
			t.Fatalf("becomes\n%s\nwhich is not\n%s", out, edited)
		}
	})
}
